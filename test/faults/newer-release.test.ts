import { expect, test } from "vitest";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { startHttpApi } from "../support/http-api.js";

const start = await fleetsOnOneRedis();
const NEWER = /journal entry of the type "compacted", which a newer release wrote/;

async function addUnknownEntry({ redis, store }, runRef) {
  const key = (kind) => `${store.prefix}:{s0}:${kind}:${runRef}`;
  const entries = await redis.client.rpush(key("journal"), `${Date.now()} {"type":"compacted"}`);
  await redis.client.hset(key("run"), "entries", entries);
}

test("a finished run with an unknown entry is refused by name, and the list shows the rest", async () => {
  const fleet = await start();
  const { client } = fleet;
  const [odd, plain] = [await client.submit({ task: "odd" }), await client.submit({ task: "plain" })];
  await addUnknownEntry(fleet, odd.runRef);
  await fleet.redis.client.hset(`${fleet.store.prefix}:{s0}:run:${odd.runRef}`, "state", "completed");

  await expect(client.get(odd.runRef)).rejects.toThrow(NEWER);
  await expect(client.journal(odd.runRef)).rejects.toThrow(NEWER);
  expect((await client.list()).runs).toMatchObject([
    { runRef: plain.runRef },
    { runRef: odd.runRef, error: expect.stringMatching(NEWER) },
  ]);
});

test("a worker leaves a run with an unknown entry for a newer one, and runs the others", async () => {
  const fleet = await start();
  const { runRef } = await fleet.client.submit({ task: "odd" });
  await addUnknownEntry(fleet, runRef);
  const { logs } = await fleet.worker({ concurrency: 1 });
  expect((await fleet.run({ task: "plain" })).state).toBe("completed");
  const fields = () =>
    fleet.redis.client.hmget(`${fleet.store.prefix}:{s0}:run:${runRef}`, "state", "failures");
  await expect.poll(fields).toEqual(["queued", null]);
  expect(logs.join()).toMatch(/which a newer release wrote/);
  expect(fleet.api.requests.map(({ task }) => task)).toEqual(["plain"]);
});

test("once the stored format is raised, connected processes write nothing more, and stop", async () => {
  const fleet = await start();
  const { client, redis, store } = fleet;
  const [worker, producer, child] = [
    await fleet.worker(),
    await startHttpApi(store),
    await fleet.spawnWorker(),
  ];
  await fleet.run({ task: "before" });
  await redis.client.hset(`${store.prefix}:{global}:settings`, "format", 99);

  const refusal = /Redis holds format 99.*Upgrade/;
  await expect(client.submit({ task: "after" })).rejects.toThrow(refusal);
  await expect(worker.stopped).rejects.toThrow(refusal);
  await expect(producer.stopped).rejects.toThrow(refusal);
  expect((await child.exited).code).not.toBe(0);
  expect(child.stderr()).toMatch(refusal);
  expect(await redis.client.zcard(`${store.prefix}:{s0}:index:all`)).toBe(1);
});
