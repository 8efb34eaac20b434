import { fault, inOrder } from "runlease/testing";
import { expect, test } from "vitest";
import {
  batchFleets,
  batchSizes,
  expectNoBatchKeys,
  heldBatches,
  ledgerTotal as total,
} from "../support/batches.js";
import { filler, sonnetUsd } from "../support/long-runs.js";
import { until } from "../support/until.js";

const start = await batchFleets();
const lane = "batch" as const;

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

test("a fallback that cannot answer does not fail a run whose own model is only overloaded", async () => {
  const own = inOrder(fault.http(529), "Done.");
  const fleet = await start({
    script: (request) =>
      request.body.model === "gone" ? fault.http(404, { message: "model: gone" }) : own(request),
    config: { fallbackModels: ["gone"] },
  });
  expect(await fleet.run({ task: "Go", lane })).toMatchObject({ result: "Done.", attempts: 1 });
  expect(fleet.api.requests.map(({ status }) => status)).toEqual([529, 404, 200]);
});

test("a key that the provider quotes is hidden", async () => {
  const refusal = () => fault.http(400, { message: `requests.0.params: no, for ${fleet.api.apiKey}` });
  const fleet = await start({ script: "Done.", batch: { onCreate: refusal } });
  expect((await fleet.run({ task: "Go", lane })).error).toMatch(/no, for \[hidden\]/);
});

test("a worker whose key is refused leaves the batch to another, which is not suspended for it", async () => {
  const fleet = await start({ script: "Done." });
  const { api, client, first } = fleet;
  api.refuseKey(api.apiKey);
  const { runRef } = await client.submit({ task: "Go", lane });
  await until(async () => (await first.get("/readyz")).status === 503);
  const second = await fleet.worker({ provider: { apiKey: "another-dummy-key" } });
  expect(await client.wait(runRef)).toMatchObject({ result: "Done.", attempts: 1 });
  expect(second.logs.join()).not.toContain("refuses this worker");
});
