import { reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { latch, startFleet } from "../support/fleet.js";
import { until } from "../support/until.js";

const batch = (count, request = {}) =>
  Array.from({ length: count }, (_, n) => ({ task: `Run ${n}`, ...request }));
const waitAll = ({ client }, { results }) =>
  Promise.all<any>(results.map(({ runRef }) => client.wait(runRef)));

/** A fleet whose model answers nothing until `gate` opens. */
async function startHeld() {
  const gate = latch();
  const fleet = await startFleet({ script: () => gate.opened.then(() => "done") });
  return { ...fleet, gate };
}

describe.concurrent("maxConcurrent", () => {
  test("holds over all workers, and a change reaches waiting runs at once", async () => {
    const fleet = await startHeld();
    const { client, api } = fleet;
    await client.spaces.put("acme", { maxConcurrent: 2 });
    await Promise.all([fleet.worker(), fleet.worker()]);
    const submitted = await client.submitBulk(batch(10, { space: "acme" }));
    const waiting = async () =>
      (await client.list()).runs.filter(({ waitingFor }) => waitingFor?.kind === "space").length;

    await until(async () => (await waiting()) === 8 && api.requests.length === 2);
    expect(await client.scale()).toEqual({ demand: 2 });
    await client.spaces.put("acme", { maxConcurrent: 5 });
    expect(await waiting()).toBe(5);
    await until(() => api.requests.length === 5);

    fleet.gate.open();
    await waitAll(fleet, submitted);
    expect(await client.spaces.get("acme")).toMatchObject({ running: 0, queued: 0 });
  });

  test("is not used up by a run whose pool has no worker", async () => {
    const fleet = await startHeld();
    await fleet.client.spaces.put("default", { maxConcurrent: 1 });
    await fleet.worker();
    await fleet.client.submit({ task: "First" });
    await until(() => fleet.api.requests.length);
    await fleet.client.submitBulk(batch(150, { pool: "retired", priority: "high" }));
    const { runRef } = await fleet.client.submit({ task: "Last" });
    fleet.gate.open();
    expect((await fleet.client.wait(runRef)).state).toBe("completed");
  });

  test("loses no permit to a dead worker", async () => {
    const fleet = await startHeld();
    await fleet.client.spaces.put("default", { maxConcurrent: 1 });
    const doomed = await fleet.spawnWorker();
    const submitted = await fleet.client.submitBulk(batch(3));
    await until(() => fleet.api.requests.length);
    doomed.kill("SIGKILL");
    await doomed.exited;
    fleet.gate.open();
    await fleet.worker({ leaseMs: 4000 });
    expect((await waitAll(fleet, submitted)).map(({ attempts }) => attempts)).toEqual([2, 1, 1]);
    expect((await fleet.client.spaces.get("default")).running).toBe(0);
  });
});

test.concurrent("maxQueued refuses new runs beyond it, and still finds equal ones", async () => {
  const { client } = await startFleet();
  await client.spaces.put("default", { maxQueued: 2 });
  const { results } = await client.submitBulk([
    ...batch(3),
    { task: "Run 0" },
    { task: "Run 2", space: "b" },
  ]);
  expect(results).toMatchObject([
    { deduplicated: false },
    { deduplicated: false },
    { error: { code: "LIMIT_REACHED" } },
    { deduplicated: true },
    { deduplicated: false },
  ]);
});

test.concurrent("a paused space starts nothing, even runs queued before, until it is resumed", async () => {
  const fleet = await startFleet();
  const submitted = await fleet.client.submitBulk(batch(250, { space: "acme" }));
  await fleet.client.spaces.put("acme", { paused: true });
  await fleet.worker();
  await until(async () => (await fleet.client.scale()).demand === 0);
  expect(fleet.api.requests).toEqual([]);
  await fleet.client.spaces.put("acme", {});
  await waitAll(fleet, submitted);
  expect(fleet.api.requests).toHaveLength(250);
});

test.concurrent("maxCostUsdPerDay is never passed, is mostly usable, and can be raised", async () => {
  const fleet = await startFleet({ script: reply.text("done", { usage: { output: 1000 } }) });
  const { client, api } = fleet;
  const billedUsd = () => (api.bill().input * 2 + api.bill().output * 10) / 1e6;
  await client.spaces.put("default", { maxCostUsdPerDay: 0.2 });
  await Promise.all([fleet.worker(), fleet.worker()]);
  const submitted = await client.submitBulk(batch(40, { limits: { maxOutputTokens: 2000 } }));

  const waiting = await until(async () => {
    const live = (await client.list()).runs.filter(({ outcome }) => !outcome);
    return live.every(({ waitingFor }) => waitingFor?.kind === "budget" && waitingFor.until) && live;
  });
  expect(waiting[0].waitingFor!.until).toMatch(/T00:00:00\.000Z$/);
  expect(billedUsd()).toBeLessThanOrEqual(0.2);
  expect(billedUsd()).toBeGreaterThan(0.18);
  expect((await client.spaces.get("default")).spentTodayUsd).toBeCloseTo(billedUsd(), 9);

  await client.spaces.put("default", { maxCostUsdPerDay: 1 });
  for (const run of await waitAll(fleet, submitted))
    expect(run).toMatchObject({ result: "done", attempts: 1 });
});

test.concurrent("a new day gives a space its budget back", async () => {
  const fleet = await startFleet({ script: reply.text("done", { usage: { output: 1000 } }) });
  const { client, redis } = fleet;
  await client.spaces.put("default", { maxCostUsdPerDay: 0.012 });
  await fleet.worker();
  await fleet.run({ task: "Today" });
  const { runRef } = await client.submit({ task: "Tomorrow" });
  const { waitingFor } = await fleet.waitingFor(runRef, "budget");
  expect(Number(await redis.client.zscore("runlease:{s0}:due", "budget:default"))).toBe(
    Date.parse(waitingFor!.until!),
  );
  // Redis's clock cannot be set, so the stored times go back by a day.
  await redis.client.hincrby("runlease:{s0}:space:default", "day", -1);
  await redis.client.zincrby("runlease:{s0}:due", -86_400_000, "budget:default");
  expect((await client.wait(runRef)).state).toBe("completed");
});

describe.concurrent("the next free slot goes", () => {
  test("to high, then normal, then low", async () => {
    const fleet = await startFleet();
    const requests = ["low", "normal", "high"].map((priority) => ({ task: priority, priority }));
    const submitted = await fleet.client.submitBulk(requests as any);
    await fleet.worker({ concurrency: 1 });
    await waitAll(fleet, submitted);
    expect(fleet.api.requests.map(({ task }) => task)).toEqual(["high", "normal", "low"]);
  });

  test("to each space in turn, whatever its backlog", async () => {
    const fleet = await startFleet();
    await fleet.client.submitBulk(batch(500, { space: "big" }));
    const small = await fleet.client.submitBulk(["a", "b", "c"].map((task) => ({ task, space: "small" })));
    await fleet.worker({ concurrency: 1 });
    await waitAll(fleet, small);
    const order = fleet.api.requests.slice(0, 6).map(({ task }) => task);
    expect(order).toEqual(["Run 0", "a", "Run 1", "b", "Run 2", "c"]);
  });
});
