import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { startLocalRedis } from "@runlease/library/local";
import { Redis } from "ioredis";
import { expect, test, vi } from "vitest";
import { onCleanup, tempDir } from "../support/cleanup.js";
import { freePort } from "../support/ports.js";
import { isRunning, ROOT, spawnNode } from "../support/process.js";
import { until } from "../support/until.js";

function connect(url: string) {
  const client = new Redis(url, { retryStrategy: () => null }).on("error", () => {});
  onCleanup(() => client.disconnect());
  return client;
}

async function start(dataDir: string, port = 0) {
  const redis = await startLocalRedis({ dataDir, port });
  onCleanup(redis.stop);
  return { ...redis, client: connect(redis.url) };
}

const pidOf = async (client: Redis) => Number(/process_id:(\d+)/.exec(await client.info("server"))?.[1]);

test("keeps its data across a restart, in a directory with spaces and quotes", async () => {
  const dataDir = join(tempDir(), `my "data" $dir`);
  const port = await freePort();
  const first = await start(dataDir, port);
  expect(first.url).toBe(`redis://127.0.0.1:${port}`);
  const settings = { bind: "127.0.0.1", appendfsync: "everysec", "maxmemory-policy": "noeviction" };
  for (const [name, value] of Object.entries(settings)) {
    expect(await first.client.config("GET", name)).toEqual([name, value]);
  }
  await first.client.set("key", "kept");
  const pid = await pidOf(first.client);
  await first.stop();
  expect(await isRunning(pid)).toBe(false);

  expect(await (await start(dataDir)).client.get("key")).toBe("kept");
});

test("moves to a free port without contacting what holds the preferred one", async () => {
  const port = await freePort();
  const onConnection = vi.fn();
  const holder = createServer(onConnection);
  await once(holder.listen(port, "127.0.0.1"), "listening");
  onCleanup(() => holder.close());

  const { url, client } = await start(tempDir(), port);
  expect(url).not.toBe(`redis://127.0.0.1:${port}`);
  expect(await client.ping()).toBe("PONG");
  expect(onConnection).not.toHaveBeenCalled();
});

test("gives a data directory to one of two that ask at once", async () => {
  const dataDir = tempDir();
  const outcomes = await Promise.allSettled([start(dataDir), start(dataDir)]);
  expect(outcomes.filter(({ status }) => status === "rejected")).toMatchObject([
    { reason: { code: "CONFLICT", message: expect.stringContaining(`is using ${dataDir}`) } },
  ]);
});

test("survives Ctrl-C, but not the SIGKILL of its parent", async () => {
  const dataDir = tempDir();
  const script = join(tempDir(), "parent.mts");
  writeFileSync(
    script,
    `import { startLocalRedis } from ${JSON.stringify(join(ROOT, "apps/library/src/local/local-redis.ts"))};
     process.on("SIGINT", () => console.log("interrupted"));
     console.log((await startLocalRedis({ dataDir: process.argv[2], port: 0 })).url);`,
  );
  const parent = spawnNode(["scripts/run-typescript.mjs", script, dataDir]);
  const client = connect((await parent.waitForOutput(/redis:\S+/))[0]);
  const pid = await pidOf(client);

  parent.killGroup("SIGINT");
  await parent.waitForOutput(/interrupted/);
  await client.set("key", "kept");

  parent.kill("SIGKILL");
  await until(async () => !(await isRunning(pid)));
  expect(await (await start(dataDir)).client.get("key")).toBe("kept");
});

test("tells when the server has died", async () => {
  const { client, exited } = await start(tempDir());
  process.kill(await pidOf(client), "SIGKILL");
  expect(await exited).toContain("Ready to accept connections");
});

test("shows the log of a server that cannot start", async () => {
  const dataDir = tempDir();
  mkdirSync(join(dataDir, "redis"));
  writeFileSync(join(dataDir, "redis/appendonly.aof"), "damaged\r\n");
  await expect(start(dataDir)).rejects.toThrow(/did not start.*Bad file format/s);
});

test("names a data directory that cannot be made", async () => {
  const file = join(tempDir(), "file");
  writeFileSync(file, "");
  await expect(start(file)).rejects.toThrow(`Cannot keep data in ${file}`);
});

test("prints the install command when there is no server", async () => {
  vi.stubEnv("PATH", tempDir());
  onCleanup(vi.unstubAllEnvs);
  await expect(start(tempDir())).rejects.toThrow(/(apt-get|brew) install redis/);
});
