import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.js";
import { CALLBACKS, startReceiver } from "../support/receiver.js";
import { until } from "../support/until.js";

const usedBytes = async ({ client }) => Number(/used_memory:(\d+)/.exec(await client.info("memory"))[1]);

test("a Redis that has filled up keeps its deadlines, frees its expired runs, and takes work again", async () => {
  const fleet = await startFleet({ store: CALLBACKS, script: "done" });
  const { client, redis } = fleet;
  const receiver = await startReceiver();
  await client.spaces.put("default", { retentionMs: 500 });
  const empty = await usedBytes(redis);
  const requests = Array.from({ length: 200 }, (_, at) => ({
    task: `${at}`,
    group: "g",
    context: { rows: "x".repeat(40_000) },
    callbackUrl: receiver.url,
  }));
  await client.submitBulk(requests);
  const late = await client.submit({
    task: "late",
    space: "other",
    pool: "nobody",
    deadline: new Date(Date.now() + 300).toISOString(),
  });
  const waiting = await client.submit({ task: "waiting", space: "other" });
  await redis.client.config("SET", "maxmemory", empty + 6_000_000);
  await expect(redis.client.set("probe", "1")).rejects.toThrow("OOM");
  await until(() =>
    client.submit({ task: "refused", reuse: "live", dedupeKey: `${Math.random()}`, pool: "nobody" }).then(
      () => false,
      ({ status }) => status === 503,
    ),
  );
  expect((await client.groups.cancel("g")).counts.cancelled).toBe(200);

  const worker = await fleet.worker();
  expect((await client.wait(late.runRef)).errorCode).toBe("LIMIT_REACHED");
  expect((await client.wait(waiting.runRef)).result).toBe("done");
  await receiver.got(200);
  expect((await until(() => fleet.run({ task: "new", space: "other" }))).result).toBe("done");
  expect((await worker.get("/readyz")).status).toBe(200);
});

test("everything that brings content stops at 80%, and what is too large stops sooner", async () => {
  const { client, redis } = await startFleet();
  const large = { task: "large", inputs: { rows: "x".repeat(3_000_000) } };
  const { runRef } = await client.submit(large);
  const isFull = { status: 503, message: expect.stringContaining("80% of maxmemory") };
  await redis.client.config("SET", "maxmemory", Math.round(((await usedBytes(redis)) + 2_000_000) / 0.8));
  await expect(client.submit({ ...large, task: "another" })).rejects.toMatchObject(isFull);
  await client.submit({ task: "small" });

  await redis.client.config("SET", "maxmemory", Math.round((await usedBytes(redis)) / 0.9));
  await until(() =>
    client.steer(runRef, { messages: ["hello"] }).then(
      () => false,
      ({ message }) => message.includes("80%"),
    ),
  );
  await expect(
    client.sessions.put("s", { messages: [{ role: "user", content: "hello" }] }),
  ).rejects.toMatchObject(isFull);
  await expect(client.tasks.put("t", { request: { task: "t" } })).rejects.toMatchObject(isFull);
  expect((await client.submit(large)).runRef).toBe(runRef);
});
