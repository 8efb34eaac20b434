import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createClient } from "runlease";
import { expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { startHttpApi } from "../support/http-api.js";
import { runCli } from "../support/process.js";
import { startRedis } from "../support/redis.js";
import { startRedisProxy } from "../support/redis-proxy.js";

const KEYS = `k:${randomBytes(32).toString("base64")}`;
const start = await fleetsOnOneRedis();

function clientOf(options) {
  const client = createClient(options);
  onCleanup(() => client.close());
  return client;
}

async function doctor({ redis, prefix }) {
  const env = {
    REDIS_URL: redis,
    RUNLEASE_PREFIX: prefix,
    RUNLEASE_URL: (await startHttpApi({ redis: (await startRedis()).url })).url,
  };
  const { findings } = JSON.parse((await runCli(["doctor", "--json"], env)).stdout);
  return findings.map(({ level, check, message }) => `${level} ${check}: ${message}`).join("\n");
}

test("a client without keys warns on an encrypted deployment, and doctor reports its runs", async () => {
  const { client, store } = await start({ store: { encryptionKeys: KEYS } });
  await client.submit({ task: "sealed" });
  const warned = once(process, "warning");
  const { runRef } = await clientOf({ ...store, encryptionKeys: undefined }).submit({ task: "open" });
  expect((await warned)[0].message).toMatch("stores content in the clear");
  expect(await doctor(store)).toMatch(
    `warning encryption: 1 of the newest 2 runs are stored in the clear, such as ${runRef}`,
  );
});

test("once encryption is required, no write in the clear is taken until a process starts with false", async () => {
  const fleet = await start();
  const { client: keyless, store, redis } = fleet;
  const { runRef } = await keyless.submit({ task: "from before" });
  await expect(startHttpApi({ ...store, requireEncryption: true })).rejects.toThrow("there are no keys");
  await (await startHttpApi({ ...store, encryptionKeys: KEYS, requireEncryption: true })).close();
  await clientOf({ ...store, encryptionKeys: KEYS }).submit({ task: "sealed" });

  const refused = { code: "CONFLICT", message: expect.stringContaining("RUNLEASE_ENCRYPTION_KEYS") };
  for (const write of [
    () => keyless.submit({ task: "CANARY" }),
    () => keyless.submit({ task: "CANARY".repeat(100_000) }),
    () => keyless.submitBulk([{ task: "CANARY" }]),
    () => keyless.steer(runRef, { messages: ["CANARY"] }),
    () => keyless.sessions.put("s", { messages: [{ role: "user", content: "CANARY" }] }),
    () => keyless.tasks.put("t", { request: { task: "CANARY" } }),
    () => fleet.worker(),
  ]) {
    await expect(write()).rejects.toMatchObject(refused);
  }
  expect(await redis.client.keys(`${store.prefix}:*:[aiu][snp][ibl]*`)).toEqual([]);
  expect((await keyless.cancel(runRef)).state).toBe("cancelled");

  await clientOf({ ...store, encryptionKeys: KEYS, requireEncryption: false }).list();
  expect((await keyless.submit({ task: "open again" })).isEncrypted).toBe(false);
});

test("a database that Redis lacks is refused by name, and nothing goes to database 0", async () => {
  const redis = await startRedis({ args: ["--databases", "1"] });
  const fleet = await startFleet({ redis, store: { redis: `${redis.url}/2` } });
  const named = /names database 2.*out of range/;
  for (const use of [
    () => fleet.client.submit({ task: "t" }),
    () => fleet.worker(),
    () => startHttpApi(fleet.store),
  ]) {
    await expect(use()).rejects.toThrow(named);
  }
  expect(await doctor(fleet.store)).toMatch(/^serious redis: .*names database 2/m);
  expect(await redis.client.dbsize()).toBe(0);
});

test("doctor finds a service that hangs up on a large command", async () => {
  const { redis, store, client } = await start();
  await client.list();
  const proxy = await startRedisProxy(redis, ({ rawArgs }) =>
    rawArgs.some(({ length }) => length > 100_000) ? "drop" : "forward",
  );
  expect(await doctor({ ...store, redis: proxy.url })).toMatch(
    /^warning size: It did not take a command of 512 KiB/m,
  );
});
