import fc from "fast-check";
import { reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { latch, startFleet, untilAborted } from "../support/fleet.js";
import { until } from "../support/until.js";

const endless = reply.toolCall("step", {});
const reached = (name) => ({
  state: "failed",
  errorCode: "LIMIT_REACHED",
  error: expect.stringContaining(name),
});

async function startEndless(options = {}) {
  const fleet = await startFleet({ tools: { step: {} }, script: endless, ...options });
  await fleet.worker();
  return fleet;
}

describe.concurrent("a run stops at", () => {
  test("maxTurns, 25 by default, and a retry with more goes on", async () => {
    const fleet = await startEndless();
    const run = await fleet.run({ task: "Loop" });
    expect(run).toMatchObject({ ...reached("maxTurns (25)"), modelTurns: 25, toolCalls: 24 });
    const { runRef } = await fleet.client.retry(run.runRef, { limits: { maxTurns: 27 } });
    expect((await fleet.client.wait(runRef)).modelTurns).toBe(27);
    expect(fleet.api.requests).toHaveLength(27);
  });

  test("maxToolCalls, before any call of a turn that would pass it", async () => {
    const call = { name: "step", input: {} };
    const fleet = await startEndless({ script: reply.toolCalls([call, call]) });
    expect(await fleet.run({ task: "Loop", limits: { maxToolCalls: 3 } })).toMatchObject(
      reached("maxToolCalls"),
    );
    expect(fleet.effects).toHaveLength(2);
  });

  test("maxOutputTokens, which is each call's max_tokens", async () => {
    const fleet = await startEndless({ script: reply.text("word ".repeat(200)) });
    const run = await fleet.run({ task: "Talk", limits: { maxOutputTokens: 50 } });
    expect(run).toMatchObject(reached("maxOutputTokens"));
    expect((await fleet.run({ task: "Talk on" })).state).toBe("completed");
    expect(fleet.api.requests.map(({ body }) => body.max_tokens)).toEqual([50, 16_000]);
  });

  test.for([
    ["a model call", { script: reply.text("Long", { hold: latch().opened }) }],
    ["a tool", { tools: { step: { execute: untilAborted } } }],
  ])("maxWorkingMs, in %s", async ([, options]) => {
    const fleet = await startEndless(options);
    expect(await fleet.run({ task: "Go", limits: { maxWorkingMs: 300 } })).toMatchObject(
      reached("maxWorkingMs"),
    );
  });

  test.for([
    ["queued", { pool: "empty" }],
    ["parked", { tools: ["ask"] }],
    ["working", { tools: ["step"] }],
  ])("its deadline, while %s", async ([state, request]) => {
    const tools = { step: { execute: untilAborted }, ask: { needsApproval: true } };
    const fleet = await startEndless({ tools, script: undefined });
    const deadline = new Date(Date.now() + 600_000).toISOString();
    const { runRef } = await fleet.client.submit({ task: "Go", deadline, ...(request as object) });
    if (state === "parked") await fleet.waitingFor(runRef, "approval");
    if (state === "working") await until(() => fleet.effects.length);
    // Redis's clock cannot be set, so the deadline is made due instead.
    const due = ["runlease:{s0}:due", `deadline:${runRef}`] as const;
    expect(Number(await fleet.redis.client.zscore(...due))).toBe(Date.parse(deadline));
    await fleet.redis.client.zadd(due[0], 0, due[1]);
    expect(await fleet.client.wait(runRef)).toMatchObject(reached("deadline"));
  });

  test("a deadline that has passed, before any call", async () => {
    const fleet = await startEndless();
    expect(await fleet.run({ task: "Go", deadline: "2020-01-01T00:00:00Z" })).toMatchObject(
      reached("deadline"),
    );
    expect(fleet.api.requests).toEqual([]);
  });

  test("the worker's default, or its maximum whatever the request says", async () => {
    const fleet = await startEndless({ config: { limits: { maxTurns: 2 }, maxLimits: { maxTurns: 4 } } });
    expect((await fleet.run({ task: "Default" })).modelTurns).toBe(2);
    expect((await fleet.run({ task: "Greedy", limits: { maxTurns: 99 } })).modelTurns).toBe(4);
  });
});

describe.concurrent("a budget", () => {
  const workloads = fc.record({
    tokens: fc.integer({ min: 20_000, max: 60_000 }),
    output: fc.integer({ min: 200, max: 6000 }),
    resultBytes: fc.integer({ min: 10, max: 3000 }),
  });

  test.for(["maxTotalTokens", "maxCostUsd"])("%s is never passed, and most of it is usable", async (name) => {
    const fleet = await startEndless({
      deltas: 1,
      tools: { step: { execute: ({ bytes }) => "r".repeat(bytes as number) } },
      script: ({ inputs }) =>
        reply.toolCall("step", { bytes: inputs.resultBytes }, { usage: { output: Number(inputs.output) } }),
    });
    const property = fc.asyncProperty(workloads, async (inputs) => {
      const budget = name === "maxCostUsd" ? inputs.tokens / 200_000 : inputs.tokens;
      const before = fleet.api.bill();
      const run = await fleet.run({
        task: "Spend",
        inputs,
        reuse: "live",
        limits: { [name]: budget, maxTurns: 500 },
      });
      const after = fleet.api.bill();
      const prices = { input: 2e-6, cacheRead: 1e-7, cacheWrite: 2.5e-6, output: 1e-5 };
      const spent = Object.entries(prices).reduce(
        (sum, [type, price]) => sum + (after[type] - before[type]) * (name === "maxCostUsd" ? price : 1),
        0,
      );
      expect(run).toMatchObject(reached(name));
      expect(spent).toBeLessThanOrEqual(budget);
      expect(spent / budget).toBeGreaterThan(0.6);
    });
    await fc.assert(property, { seed: 3, numRuns: 8, endOnFailure: true });
  });

  test("that is small still lets a small run through", async () => {
    const fleet = await startEndless({ script: [endless, "done"] });
    const run = await fleet.run({ task: "Go", limits: { maxTotalTokens: 1000, maxCostUsd: 0.003 } });
    expect(run.state).toBe("completed");
  });

  test("that cannot pay for the prompt makes no call", async () => {
    const fleet = await startEndless();
    const run = await fleet.run({ task: "word ".repeat(2000), limits: { maxTotalTokens: 1000 } });
    expect(run).toMatchObject(reached("maxTotalTokens"));
    expect(fleet.api.requests).toEqual([]);
  });

  test("in dollars bars a model without a price", async () => {
    const fleet = await startEndless();
    const run = await fleet.run({ task: "Go", model: "mystery", limits: { maxCostUsd: 1 } });
    expect(run).toMatchObject({ errorCode: "INVALID_INPUT", error: expect.stringContaining("no price") });
    expect(fleet.api.requests).toEqual([]);
  });
});
