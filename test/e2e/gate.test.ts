import { randomUUID } from "node:crypto";
import { fault, inOrder, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { latch, metric, startFleet } from "../support/fleet.js";
import { startRedis } from "../support/redis.js";
import { until } from "../support/until.js";

const MODEL = "claude-sonnet-5-6";
const redis = await startRedis();

// Lets a test line calls up behind a long pause, however slow the machine is.
const END_PAUSE = `
  local gate = cjson.decode(redis.call("GET", KEYS[1]))
  gate.pausedUntil, gate.ramp.from = gate.at, gate.at
  redis.call("SET", KEYS[1], cjson.encode(gate))`;

async function setUp(options = {}) {
  const fleet = await startFleet({ redis, store: { prefix: randomUUID() }, ...options });
  const { client, api } = fleet;
  return {
    ...fleet,
    async submit(count, fields = {}) {
      const requests = Array.from({ length: count }, () => ({
        task: "work",
        dedupeKey: randomUUID(),
        ...fields,
      }));
      return (await client.submitBulk(requests)).results.map(({ runRef }) => runRef);
    },
    finish: (runRefs) => Promise.all(runRefs.map((runRef) => client.wait(runRef))),
    gateWhen: (check) => until(async () => (await client.gates()).gates.find(check), { what: String(check) }),
    endPause: () => redis.client.eval(END_PAUSE, 1, `${fleet.store.prefix}:{global}:gate:${MODEL}`),
    refused: () => api.requests.filter(({ status }) => status !== 200),
  };
}

function expectFirstAttempts(runs) {
  for (const run of runs) expect(run).toMatchObject({ outcome: "completed", attempts: 1 });
}

// Times in this file are only ever checked from below: a slow machine makes calls later, never earlier.
test("a 429 that reaches one worker pauses the model for all, which restart gradually and spend no attempt", async () => {
  const fleet = await setUp();
  const { api, submit, finish, gateWhen } = fleet;
  const pools = ["a", "b", "c"];
  const workers = await Promise.all(pools.map((pool) => fleet.spawnWorker({ pool, leaseMs: 15_000 })));
  // This one has never called the model, so only the stored state can tell it of the pause.
  await fleet.worker({ pool: "newcomer" });
  for (const pool of pools) await finish(await submit(1, { pool }));

  api.script(inOrder(fault.http(429, { retryAfterSeconds: 5 }), "done"));
  const runRefs = await submit(1, { pool: "a", limits: { maxAttempts: 1 } });
  const gate = await gateWhen(({ pausedUntil }) => pausedUntil);
  expect(gate).toMatchObject({ model: MODEL, cause: "throttled" });
  for (const pool of [...pools, "newcomer"]) runRefs.push(...(await submit(7, { pool })));

  expectFirstAttempts(await finish(runRefs));
  const [refused, ...later] = api.requests.slice(pools.length);
  expect(later).toHaveLength(runRefs.length);
  const afterPauseMs = later.map(({ receivedAtMs }) => receivedAtMs - refused.receivedAtMs - 5000);
  expect(Math.min(...afterPauseMs)).toBeGreaterThanOrEqual(0);
  expect(afterPauseMs.filter((ms) => ms < 500).length).toBeLessThanOrEqual(5);
  expect(afterPauseMs.filter((ms) => ms < 1000).length).toBeLessThanOrEqual(17);
  const metrics = await (await workers[0].get("/metrics")).text();
  expect(metric(metrics, `runlease_throttled_seconds_total{model="${MODEL}"}`)).toBeGreaterThan(0);
});

test("a pause holds neither another model nor the backlog, and a waiting run can be cancelled", async () => {
  const { client, api, worker, submit, finish, gateWhen } = await setUp({
    script: ({ body }) => (body.model === MODEL ? fault.http(429, { retryAfterSeconds: 600 }) : "done"),
  });
  await worker({ concurrency: 3 });
  const [first] = await submit(1);
  await gateWhen(({ pausedUntil }) => pausedUntil);
  expectFirstAttempts(await finish(await submit(1, { model: "claude-haiku-5-5" })));

  await submit(10);
  await gateWhen(({ waiting }) => waiting === 3);
  const { runs } = await client.list({ state: "queued" });
  expect(runs.map(({ attempts }) => attempts)).toEqual(Array(8).fill(0));
  await client.cancel(first);
  expect(await client.wait(first)).toMatchObject({ outcome: "cancelled" });
  expect(api.requests).toHaveLength(2);
});

test.each([
  { requestsPerMinute: 1800 },
  { inputTokensPerMinute: 1800 * 500 },
  { outputTokensPerMinute: 1800 * 200 },
])("learns %o from the headers, and keeps inside a bucket that holds one second of it", async (limits) => {
  const { client, worker, submit, finish, refused } = await setUp({
    quota: { ...limits, burstSeconds: 1 },
    script: reply.text("done", { usage: { input: 500, output: 200 } }),
  });
  await Promise.all([worker(), worker()]);
  expectFirstAttempts(await finish(await submit(80, { task: "word ".repeat(400) })));
  expect(refused().length).toBeLessThanOrEqual(1);
  expect((await client.gates()).gates).toEqual([{ model: MODEL, waiting: 0, limits }]);
});

test("high-priority calls pass before older ones in another worker", async () => {
  const { api, worker, submit, finish, gateWhen, endPause } = await setUp({
    script: inOrder(fault.http(429, { retryAfterSeconds: 600 }), "done"),
  });
  await Promise.all([worker(), worker({ pool: "other" })]);
  const low = await submit(1);
  await gateWhen(({ pausedUntil }) => pausedUntil);
  low.push(...(await submit(3)), ...(await submit(2, { pool: "other" })));
  const high = await submit(3, { task: "urgent", priority: "high", pool: "other" });
  await gateWhen(({ waiting }) => waiting === 9);
  await endPause();
  await finish([...low, ...high]);
  expect(api.requests.slice(1, 4).map(({ task }) => task)).toEqual(["urgent", "urgent", "urgent"]);
});

test("a worker that dies at the head of the line holds nobody up", async () => {
  const fleet = await setUp({ script: inOrder(fault.http(429, { retryAfterSeconds: 600 }), "done") });
  const [doomed] = await Promise.all([fleet.spawnWorker({ pool: "doomed" }), fleet.worker()]);
  await fleet.submit(1, { priority: "high", pool: "doomed" });
  await fleet.gateWhen(({ pausedUntil, waiting }) => pausedUntil && waiting);
  doomed.kill("SIGKILL");
  await fleet.endPause();
  expectFirstAttempts(await fleet.finish(await fleet.submit(2)));
  await fleet.gateWhen(({ waiting }) => waiting === 0);
});

test.each([
  [529, "overloaded"],
  [429, "throttled"],
])(
  "a %i with no retry-after backs off for longer each time, and spends no attempt",
  async (status, cause) => {
    const { api, worker, submit, finish, gateWhen } = await setUp({
      script: inOrder(fault.http(status), fault.http(status), "done"),
    });
    await worker();
    const runRefs = await submit(1, { limits: { maxAttempts: 1 } });
    await gateWhen((gate) => gate.cause === cause);
    expectFirstAttempts(await finish(runRefs));
    const [first, second, third] = api.requests.map(({ receivedAtMs }) => receivedAtMs);
    expect(second - first).toBeGreaterThanOrEqual(500);
    expect(third - second).toBeGreaterThanOrEqual(1000);
  },
);

test("under an endless 529 a run waits until its deadline", async () => {
  const { worker, run, refused } = await setUp({ script: fault.http(529) });
  await worker();
  const deadline = new Date(Date.now() + 2000).toISOString();
  const ended = await run({ task: "work", deadline, limits: { maxAttempts: 1 } });
  expect(ended).toMatchObject({ errorCode: "LIMIT_REACHED", error: expect.stringContaining("deadline") });
  expect(refused().length).toBeLessThanOrEqual(4);
});

test("a stray 529 among replies delays only its own call", async () => {
  const retry = latch();
  const { api, client, worker, submit, finish } = await setUp();
  await worker();
  await finish(await submit(10));
  api.script(inOrder(fault.http(529), reply.text("done", { hold: retry.opened })));
  const runRefs = await submit(1);
  await until(async () => {
    const [gate] = (await client.gates()).gates;
    if (gate.cause) retry.open(gate.cause);
    return gate.cause || api.requests.length === 12;
  });
  retry.open("no pause");
  expect(await retry.opened).toBe("no pause");
  expectFirstAttempts(await finish(runRefs));
});
