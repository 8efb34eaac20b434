import { randomBytes } from "node:crypto";
import { fault, inOrder, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { batchSizes, expectNoBatchKeys, heldBatches, lanesAsked, QUICK_BATCHES } from "../support/batches.js";
import { metric } from "../support/fleet.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { filler, reading, readTool, sentText, sonnetUsd } from "../support/long-runs.js";
import { until } from "../support/until.js";

const startFleet = await fleetsOnOneRedis();
const lane = "batch" as const;

async function start({ config = {} as any, ...options } = {}) {
  const fleet = await startFleet({
    ...options,
    config: { ...config, batch: { ...QUICK_BATCHES, ...config.batch } },
  });
  return { ...fleet, first: await fleet.worker() };
}

const total = async ({ client }) => (await client.usage()).rows[0];

test("runs with tools share a batch a turn, get their own replies, and cost half", async () => {
  const fleet = await start({
    tools: { look: { execute: ({ task }) => `${task} seen` } },
    script: [({ task }) => reply.toolCall("look", { task }), ({ toolResults }) => toolResults[0].text],
    config: { batch: { gatherMs: 60_000, maxRequests: 5 } },
  });
  const { api, client, first } = fleet;
  const tasks = ["a", "b", "c\u2028", "d", "e"];
  const runs = await Promise.all(tasks.map((task) => fleet.run({ task, lane })));

  expect(runs).toMatchObject(
    tasks.map((task) => ({ result: `${task} seen`, lane, attempts: 1, modelTurns: 2 })),
  );
  expect(batchSizes(fleet)).toEqual([5, 5]);
  const { batch: _, ...atLivePrices } = api.bill();
  const usd = runs.reduce((sum, run) => sum + run.usage.estimatedCostUsd, 0);
  expect(usd).toBeCloseTo(sonnetUsd(atLivePrices) / 2, 9);
  const [row] = (await client.usage({ groupBy: "lane" })).rows;
  expect(row).toMatchObject({
    lane,
    estimatedCostUsd: expect.closeTo(usd, 9),
    savedByBatchUsd: expect.closeTo(usd, 9),
  });

  await expectNoBatchKeys(fleet);
  expect(api.batches.map(({ isDeleted }) => isDeleted)).toEqual([true, true]);
  const metrics = await (await first.get("/metrics")).text();
  expect(metric(metrics, 'runlease_batches_total{event="collected"}')).toBe(2);
});

test("a run that waits for a batch has no slot, and any worker of the pool collects for it", async () => {
  const held = heldBatches();
  const fleet = await start({ script: "Done.", batch: held });
  const { client, api, first } = fleet;
  const { runRef } = await client.submit({ task: "Go", lane });
  expect(await fleet.waitingFor(runRef, "batch")).toMatchObject({ state: "queued" });
  await until(() => api.batches.length === 1);
  await first.close();

  // With no worker left, the batch that is due to be looked at is the only demand.
  await expect.poll(() => client.scale()).toEqual({ demand: 1 });
  await held.end();
  await fleet.worker();
  expect(await client.wait(runRef)).toMatchObject({ result: "Done.", attempts: 1 });
  await expectNoBatchKeys(fleet);
  expect(await client.scale()).toEqual({ demand: 0 });
});

test("approvals, children and repairs all stay in the lane", async () => {
  const scripts = {
    root: [reply.toolCall("spawn_agent", { task: "child" }), "no JSON", reply.json({ isPaid: true })],
    child: [reply.toolCalls([{ name: "refund", id: "toolu_1" }]), "paid"],
  };
  const fleet = await start({
    tools: { refund: { needsApproval: true } },
    script: ({ task, turn }) => scripts[task][turn - 1],
  });
  const { client, api, effects } = fleet;
  const resultSchema = { type: "object", required: ["isPaid"] };
  const { runRef } = await client.submit({
    task: "root",
    tools: ["spawn_agent", "refund"],
    resultSchema,
    lane,
  });
  const asked = await until(async () => (await client.approvals()).approvals[0]);
  await client.decide(asked.runRef, "toolu_1", { decision: "approve" });

  const done = await client.wait(runRef);
  expect(done).toMatchObject({ result: { isPaid: true }, modelTurns: 3 });
  expect(await client.get(asked.runRef)).toMatchObject({ lane, result: "paid" });
  expect(lanesAsked(fleet)).toEqual(Array(5).fill("batch"));
  expect(effects).toHaveLength(1);
  expect(done.usage.estimatedCostUsd).toBeCloseTo(sonnetUsd(api.bill()), 9);
});

test("a long run is compacted in the lane, and learns its window from an item's refusal", async () => {
  const fleet = await start({
    contextTokens: 12_000,
    tools: { read: readTool(10) },
    script: reading(7, { talkTokens: 2500, summary: () => "THE-GIST" }),
  });
  const done = await fleet.run({ task: "Read", lane });
  expect(done).toMatchObject({ result: "Done.", modelTurns: 8, attempts: 1 });
  expect(done.compactions).toBeGreaterThan(0);
  expect(sentText(fleet.api.requests.at(-1))).toContain("THE-GIST");
  expect(lanesAsked(fleet)).not.toContain("live");
  expect(done.usage.estimatedCostUsd).toBeCloseTo(sonnetUsd(fleet.api.bill()), 9);
});

test("what runs share is cached for an hour, and a conversation goes on across lanes", async () => {
  const fleet = await start({ script: "Yes." });
  const request = { system: filler("RULES", 3000), sessionId: "s" };
  await fleet.run({ ...request, task: "One", lane });
  await fleet.run({ ...request, task: "Two", lane });
  const [first, second] = fleet.api.requests.map(({ usage }) => usage);
  expect(first.cacheWrite1h).toBeGreaterThan(2900);
  expect(second.cacheRead).toBeGreaterThan(2900);
  await fleet.run({ ...request, task: "Three" });
  expect(sentText(fleet.api.requests[2])).toMatch(/One.*Two.*Three/);
  expect((await total(fleet)).estimatedCostUsd).toBeCloseTo(sonnetUsd(fleet.api.bill()), 9);
});

test("a budget is reserved at the lane's prices", async () => {
  const fleet = await start({ script: "Done." });
  const request = { limits: { maxCostUsd: 0.05 } };
  await fleet.run({ ...request, task: "live" });
  await fleet.run({ ...request, task: "batch", lane });
  const [live, batch] = fleet.api.requests.map(({ body }) => body.max_tokens);
  expect(live).toBeLessThan(5000);
  expect(batch).toBeGreaterThan(2 * live);
  expect(batch).toBeLessThan(10_000);
});

test("steering that comes during a batch follows that batch's reply", async () => {
  const held = heldBatches();
  const fleet = await start({ script: ["In English.", "Auf Deutsch."], batch: held });
  const { runRef } = await fleet.client.submit({ task: "Go", lane });
  await until(() => fleet.api.batches.length === 1);
  await fleet.client.steer(runRef, { messages: ["German, please"] });
  held.endAll();
  expect(await fleet.client.wait(runRef)).toMatchObject({ result: "Auf Deutsch." });
  expect(sentText(fleet.api.requests[1])).toMatch(/In English.*German, please/);
});

test("a run that is cancelled before its batch is sent costs nothing", async () => {
  const fleet = await start({ script: "Done.", config: { batch: { gatherMs: 60_000, maxRequests: 2 } } });
  const { runRef } = await fleet.client.submit({ task: "gone", lane });
  await fleet.waitingFor(runRef, "batch");
  await fleet.client.cancel(runRef);
  await Promise.all(["a", "b"].map((task) => fleet.run({ task, lane })));
  expect(fleet.api.requests.map(({ task }) => task).sort()).toEqual(["a", "b"]);
  expect((await fleet.client.get(runRef)).usage?.unmeteredCalls).toBeUndefined();
  await expectNoBatchKeys(fleet);
});

test("cancelling one run leaves the batch to the others, and its late reply corrects the ledger alone", async () => {
  const held = heldBatches();
  const fleet = await start({
    script: "Done.",
    batch: held,
    config: { batch: { gatherMs: 60_000, maxRequests: 2 } },
  });
  const { client, api } = fleet;
  const [gone, kept] = await Promise.all(
    ["gone", "kept"].map((task) => client.submit({ task, lane, group: "g" })),
  );
  await until(() => api.batches.length === 1);
  await client.cancel(gone.runRef);
  const cancelled = await client.wait(gone.runRef);
  expect(cancelled.usage).toMatchObject({ unmeteredCalls: 1 });
  expect(await total(fleet)).toMatchObject({ unmeteredCalls: 1, estimatedCostUsd: 0 });

  held.endAll();
  await client.wait(kept.runRef);
  await expectNoBatchKeys(fleet);
  expect(api.batches[0].cancelledAtMs).toBeUndefined();
  expect(await client.get(gone.runRef)).toEqual(cancelled);
  const usd = sonnetUsd(api.bill());
  expect(await total(fleet)).toMatchObject({
    ...{ unmeteredCalls: 0, unmeteredMaxUsd: 0 },
    estimatedCostUsd: expect.closeTo(usd, 9),
    wastedUsd: expect.closeTo(usd / 2, 9),
  });
  expect((await client.groups.get("g")).usage.estimatedCostUsd).toBeCloseTo(usd, 9);
});

test("a batch that nobody waits for is cancelled, and a retry asks again", async () => {
  const held = heldBatches();
  const fleet = await start({ script: "Done.", batch: held });
  const { client, api } = fleet;
  const { runRef } = await client.submit({ task: "Go", lane });
  await until(() => api.batches.length === 1);
  await client.cancel(runRef);
  await expectNoBatchKeys(fleet);
  expect(api.batches).toMatchObject([{ cancelledAtMs: expect.any(Number), isDeleted: true }]);
  expect((await client.usage()).rows).toEqual([]);

  held.endAll();
  expect(await client.wait((await client.retry(runRef)).runRef)).toMatchObject({ result: "Done.", lane });
});

test("a run goes on live before its deadline, with its children", async () => {
  const held = heldBatches();
  const fleet = await start({
    script: ({ task, turn }) =>
      task === "root" && turn === 1 ? reply.toolCall("spawn_agent", { task: "child" }) : "Done.",
    batch: held,
    config: { batch: { liveBeforeDeadlineMs: 60_000 } },
  });
  const deadline = (inMs: number) => new Date(Date.now() + inMs).toISOString();
  const running = fleet.run({ task: "root", tools: ["spawn_agent"], lane, deadline: deadline(63_000) });
  await held.end();
  const done = await running;
  expect(done).toMatchObject({ state: "completed", attempts: 1 });
  expect(done.lane).toBe("live");
  expect(lanesAsked(fleet).slice(-2)).toEqual(["live", "live"]);
  await expectNoBatchKeys(fleet);

  const made = fleet.api.batches.length;
  await fleet.run({ task: "soon", lane, deadline: deadline(30_000) });
  expect(fleet.api.batches).toHaveLength(made);
});

test("a live request that hits a batch run moves it to the live lane, and not the other way round", async () => {
  const fleet = await start({ script: "Done.", batch: heldBatches() });
  const { runRef } = await fleet.client.submit({ task: "Go", lane });
  await until(() => fleet.api.batches.length === 1);
  expect(await fleet.run({ task: "Go" })).toMatchObject({ runRef, result: "Done." });
  expect(lanesAsked(fleet)).toEqual(["live"]);
  await expectNoBatchKeys(fleet);

  await fleet.first.close();
  await fleet.client.submit({ task: "Now" });
  expect((await fleet.client.submit({ task: "Now", lane })).lane).toBe("live");
});

test("an expired item is sent again at no attempt, and one that failed is retried or fails alone", async () => {
  let expiries = 2;
  const scripts = {
    flaky: inOrder(fault.http(500), "Done."),
    bad: () => fault.http(400, { message: "tools.0: no" }),
  };
  const fleet = await start({
    script: (request) => scripts[request.task]?.(request) ?? "Done.",
    batch: { expires: () => expiries-- > 0 },
  });
  expect(await fleet.run({ task: "slow", lane })).toMatchObject({ result: "Done.", attempts: 1 });
  expect(batchSizes(fleet)).toEqual([1, 1, 1]);
  expect(await Promise.all(["flaky", "bad", "fine"].map((task) => fleet.run({ task, lane })))).toMatchObject([
    { result: "Done.", attempts: 2 },
    { state: "failed", error: expect.stringContaining("tools.0: no") },
    { result: "Done.", attempts: 1 },
  ]);
  expect(await total(fleet)).toMatchObject({
    estimatedCostUsd: expect.closeTo(sonnetUsd(fleet.api.bill()), 9),
    unmeteredCalls: 0,
  });
});

test("a batch keeps within maxBytes, and one that the provider finds too large is split", async () => {
  const rows = (mark) =>
    Array.from({ length: 8 }, (_, at) => ({ task: "Go", inputs: { text: filler(mark + at, 2500) }, lane }));
  const ours = await start({ script: "Done.", config: { batch: { gatherMs: 300, maxBytes: 35_000 } } });
  await Promise.all(rows("a").map(ours.run));
  expect(Math.max(...batchSizes(ours))).toBeLessThanOrEqual(3);

  const theirs = await start({
    script: "Done.",
    batch: { maxBytes: 25_000 },
    config: { batch: { gatherMs: 300 } },
  });
  const runs = await Promise.all(rows("b").map(theirs.run));
  expect(runs).toMatchObject(Array(8).fill({ result: "Done.", attempts: 1 }));
  expect(theirs.api.requests).toHaveLength(8);
  const alone = await theirs.run({ task: "Go", inputs: { text: filler("c", 10_000) }, lane });
  expect(alone).toMatchObject({ state: "failed" });
  await expectNoBatchKeys(theirs);
});

test.each([fault.http(429, { headers: { "retry-after-ms": "20" } }), fault.http(529)])(
  "a batch that is refused for now (%j) is sent again",
  async (refusal) => {
    const fleet = await start({
      script: "Done.",
      batch: { onCreate: (count) => (count < 3 ? refusal : undefined) },
    });
    expect(await fleet.run({ task: "Go", lane })).toMatchObject({ result: "Done.", attempts: 1 });
    expect(batchSizes(fleet)).toEqual([1]);
  },
);

test("a provider without batches fails the run, saying so, and a retry can go live", async () => {
  const fleet = await start({ script: "Done.", batch: { onCreate: () => fault.http(404) } });
  const failed = await fleet.run({ task: "Go", lane });
  expect(failed).toMatchObject({ state: "failed", error: expect.stringContaining("has no Message Batches") });
  const { runRef } = await fleet.client.retry(failed.runRef, { lane: "live" });
  expect(await fleet.client.wait(runRef)).toMatchObject({ result: "Done.", lane: "live" });
  await expectNoBatchKeys(fleet);
});

test("after a lost reply to create, the batch is found, however late it shows, and another program's is not touched", async () => {
  const held = heldBatches();
  const fleet = await start({
    script: "Done.",
    batch: { ...held, hiddenMs: 400, onCreate: (count) => (count === 1 ? "lose-reply" : undefined) },
  });
  const { api, client } = fleet;
  const { runRef } = await client.submit({ task: "ours", lane });
  await until(() => api.batches.length === 1);
  const params = {
    model: "claude-sonnet-5-6",
    max_tokens: 10,
    messages: [{ role: "user", content: "theirs" }],
  };
  await fetch(`${api.url}/v1/messages/batches`, {
    method: "POST",
    headers: {
      "x-api-key": api.apiKey,
      "anthropic-version": "2023-06-01",
      "content-type": "application/json",
    },
    body: JSON.stringify({ requests: [{ custom_id: "theirs", params }] }),
  });
  held.endAll();

  expect(await client.wait(runRef)).toMatchObject({ result: "Done.", attempts: 1 });
  await expectNoBatchKeys(fleet);
  expect(api.batches.map(({ isDeleted, cancelledAtMs }) => [isDeleted, cancelledAtMs])).toEqual([
    [true, undefined],
    [false, undefined],
  ]);
  expect((await total(fleet)).unmeteredCalls).toBe(0);
});

test("it works on several shards, and nothing that waits in Redis is in the clear", async () => {
  const held = heldBatches();
  const encryptionKeys = `k1:${randomBytes(32).toString("base64")}`;
  const fleet = await start({
    script: "CANARY reply",
    batch: held,
    store: { encryptionKeys, shards: 3 },
    config: { batch: { gatherMs: 1000 } },
  });
  const { client, redis, store } = fleet;
  const request = { system: filler("CANARY", 500), task: "CANARY task", lane };
  const runs = await Promise.all([..."abcdef"].map((space) => client.submit({ ...request, space })));
  for (const { runRef } of runs) await fleet.waitingFor(runRef, "batch");
  const read = {
    string: (key) => redis.client.get(key),
    hash: (key) => redis.client.hgetall(key),
    list: (key) => redis.client.lrange(key, 0, -1),
  };
  const keys = await redis.client.keys(`${store.prefix}:*`);
  const values = await Promise.all(keys.map(async (key) => read[await redis.client.type(key)]?.(key)));
  expect(keys.some((key) => key.includes("batch-items"))).toBe(true);
  expect(JSON.stringify(values)).not.toContain("CANARY");

  held.endAll();
  for (const { runRef } of runs) expect((await client.wait(runRef)).result).toBe("CANARY reply");
  expect((await client.usage({ groupBy: "space" })).rows).toHaveLength(6);
  await expectNoBatchKeys(fleet);
});
