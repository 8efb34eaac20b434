import { randomUUID } from "node:crypto";
import { readGates } from "@runlease/core/features";
import { Store } from "@runlease/core/redis";
import { FleetGate } from "@runlease/worker";
import { expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { startRedis } from "../support/redis.js";
import { startRedisProxy } from "../support/redis-proxy.js";
import { until } from "../support/until.js";

const redis = await startRedis();
const REPLY = { kind: "reply", counts: { input: 100, output: 100 } };
const throttled = (retryAfterMs) => ({ kind: "fault", fault: "throttled", retryAfterMs, mayBeBilled: false });

function openGate(prefix, url = redis.url) {
  const store = new Store({ redis: url, prefix });
  const ending = new AbortController();
  onCleanup(() => {
    ending.abort();
    return store.close();
  });
  const waited = { seconds: 0 };
  const gate = new FleetGate({
    store,
    runner: randomUUID(),
    mostHeld: 100,
    onWaited(_, seconds) {
      waited.seconds += seconds;
    },
  });
  /** Each call is that of another run. */
  const enter = (model = "model") =>
    gate.enter(
      { model, priority: "normal", inputTokens: 100, maxTokens: 1000 },
      AbortSignal.any([ending.signal]),
    );
  async function call(outcome = REPLY, { model = undefined, quota = undefined } = {}) {
    const pass = await enter(model);
    if (quota) pass?.onQuota?.(quota);
    pass?.leave?.(outcome);
    return pass;
  }
  const gateWhen = (check) =>
    until(async () => (await readGates(store)).find(check), { what: String(check) });
  return { store, enter, call, waited, gateWhen };
}

const far = { limit: 1_000_000, remaining: 900_000 };

test.each([
  ["known", undefined],
  ["near", { requests: far, inputTokens: far, outputTokens: far }],
])("while no limit is %s, calls do not ask Redis", async (_, quota) => {
  const proxy = await startRedisProxy(redis);
  const { call, waited } = openGate(randomUUID(), proxy.url);
  let asks = 0;
  proxy.onCommand(({ name, args }) => {
    if (name.startsWith("eval") && args.join().includes('"rank"')) asks++;
  });
  for (let count = 0; count < 500; count++) await call(REPLY, { quota });
  // The first call asks, as do those that follow it, its answer and the subscription.
  expect(asks).toBeGreaterThan(0);
  expect(asks).toBeLessThan(10);
  expect(waited.seconds).toBe(0);
});

test("a busy worker that gets no push still learns of a pause, and turns calls away for its length", async () => {
  const prefix = randomUUID();
  const proxy = await startRedisProxy(redis, ({ name }) => (name === "subscribe" ? "hold" : "forward"));
  const deaf = openGate(prefix, proxy.url);
  await deaf.call();
  await deaf.call();
  await openGate(prefix).call(throttled(600_000));
  await until(async () => (await deaf.call()).forMs > 500_000);
  expect(deaf.waited.seconds).toBeGreaterThan(0);
});

test("a shorter retry-after does not cut a longer pause short", async () => {
  const { enter, gateWhen } = openGate(randomUUID());
  const [first, second] = await Promise.all([enter(), enter()]);
  first.leave(throttled(600_000));
  const { pausedUntil } = await gateWhen((gate) => gate.pausedUntil);
  second.onQuota({ requests: far });
  second.leave(throttled(1000));
  expect(await gateWhen(({ limits }) => limits.requestsPerMinute)).toMatchObject({ pausedUntil });
});

test("without Redis a pause still holds and calls then pass, and the fleet hears of it afterwards", async () => {
  const own = await startRedis();
  const { call, gateWhen } = openGate("outage", own.url);
  await call();
  await own.kill();
  await call(throttled(2000));
  const refusedMs = performance.now();
  await call(throttled(600_000));
  expect(performance.now() - refusedMs).toBeGreaterThan(1900);
  const held = call();
  await own.start();
  await gateWhen(({ pausedUntil }) => pausedUntil);
  expect((await held).forMs).toBeGreaterThan(500_000);
});

test("any number of model names leaves at most 100 gates, which expire", async () => {
  const prefix = randomUUID();
  const { call, store } = openGate(prefix);
  for (let count = 0; count < 250; count++) await call(REPLY, { model: `model-${count}` });
  expect(await readGates(store)).toHaveLength(100);
  const keys = await redis.client.keys(`${prefix}:{global}:gate*`);
  expect(keys).toHaveLength(101);
  for (const key of keys) expect(await redis.client.pttl(key)).not.toBe(-1);
});
