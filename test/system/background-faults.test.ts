import { expect, test } from "vitest";
import { latch, startFleet } from "../support/fleet.js";
import { startHttpApi } from "../support/http-api.js";
import { CALLBACKS, startReceiver, WEBHOOK_SECRET } from "../support/receiver.js";
import { startRedis } from "../support/redis.js";
import { until } from "../support/until.js";

test("a callback whose sender is killed in the middle is sent again, with the same id", async () => {
  const fleet = await startFleet({ store: CALLBACKS });
  const receiver = await startReceiver((count) => (count === 1 ? latch().opened : 200));
  const env = { RUNLEASE_CALLBACK_HOSTS: CALLBACKS.callbackHosts, RUNLEASE_WEBHOOK_SECRET: WEBHOOK_SECRET };
  const worker = await fleet.spawnWorker({ env });
  await fleet.run({ task: "t", callbackUrl: receiver.url });
  await receiver.got(1);
  worker.kill("SIGKILL");
  await startHttpApi(fleet.store);
  await until(() => receiver.received.length === 2, { timeoutMs: 60_000 });
  expect(receiver.received[1]).toEqual(receiver.received[0]);
});

test("a receiver that never answers is tried again", async () => {
  const fleet = await startFleet({ store: CALLBACKS });
  const receiver = await startReceiver((count) => (count === 1 ? latch().opened : 200));
  const { logs } = await fleet.worker();
  await fleet.run({ task: "t", callbackUrl: receiver.url });
  await until(() => receiver.received.length === 2, { timeoutMs: 60_000 });
  expect(logs.join()).toMatch(/timeout.*callback failed/i);
});

test("a schedule and its callbacks go on after Redis restarts, with no tick doubled", async () => {
  const redis = await startRedis({ persistent: true });
  const { client, worker, store } = await startFleet({ redis, store: CALLBACKS });
  const receiver = await startReceiver();
  await Promise.all([worker({ leaseMs: 1500 }), startHttpApi(store)]);
  const task = { request: { task: "t", callbackUrl: receiver.url }, overlap: "allow" as const };
  await client.tasks.put("t", { ...task, schedule: { everyMs: 100 } });
  const told = () => new Set(receiver.received.map(({ event }) => event.data.runRef));
  for (const _ of [1, 2, 3]) {
    await redis.kill();
    await redis.start();
    const before = told().size;
    await until(() => told().size > before + 5, { timeoutMs: 60_000 });
  }

  await client.tasks.put("t", task);
  const { runs } = await client.list({ taskId: "t", limit: 1000 });
  expect(new Set(runs.map((run) => run.request.dedupeKey)).size).toBe(runs.length);
  await until(() => runs.every(({ runRef }) => told().has(runRef)), { timeoutMs: 60_000 });
});
