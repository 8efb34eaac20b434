import { setTimeout as sleep } from "node:timers/promises";
import { fault, inOrder, reply } from "runlease/testing";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { onCleanup } from "../support/cleanup.js";
import { latch, metric, startFleet, untilAborted } from "../support/fleet.js";
import { until } from "../support/until.js";

const totalSchema = z.strictObject({ total: z.int().min(1) });

describe.concurrent("a run", () => {
  test("calls a tool and gives a validated result", async () => {
    const fleet = await startFleet({
      tools: { get_order: { execute: ({ id }, { context }) => ({ id, cents: 1200, shop: context.shop }) } },
      script: [reply.toolCall("get_order", { id: 7 }), reply.json({ total: 1200 })],
    });
    const { logs } = await fleet.worker();
    const run = await fleet.run({
      task: "Total the order",
      inputs: { order: "seven" },
      context: { shop: "north", secret: "hidden" },
      resultSchema: totalSchema,
    });

    expect(run).toMatchObject({
      state: "completed",
      outcome: "completed",
      result: { total: 1200 },
      attempts: 1,
      modelTurns: 2,
      toolCalls: 1,
      simulated: true,
    });
    expect(run.claim).toBeUndefined();
    const [first, second] = fleet.api.requests;
    expect(first.inputs).toEqual({ order: "seven" });
    expect(first.body).toMatchObject({
      stream: true,
      cache_control: { type: "ephemeral" },
      output_config: { format: { type: "json_schema" } },
    });
    expect(JSON.stringify(second.body)).not.toContain("hidden");
    expect(JSON.parse(second.toolResults[0].text)).toEqual({ id: 7, cents: 1200, shop: "north" });
    expect((await fleet.client.messages(run.runRef)).messages.slice(0, 3)).toEqual(second.body.messages);

    await until(() => logs.join().includes("run ended"));
    expect(logs.join()).toContain(`"runRef":"${run.runRef}"`);
    expect(logs.join()).not.toMatch(/Total the|seven|north|"total"/);
  });

  test("runs the calls of one turn at once, and answers them in order", async () => {
    const both = latch();
    const fleet = await startFleet({
      tools: {
        slow: { execute: () => both.opened },
        quick: { execute: () => both.open("released") ?? "quick" },
      },
      script: [
        reply.toolCalls([
          { name: "slow", input: {} },
          { name: "quick", input: {} },
        ]),
        "done",
      ],
    });
    await fleet.worker();
    await fleet.run({ task: "Both" });
    expect(fleet.api.requests[1].toolResults.map(({ text }) => text)).toEqual(["released", "quick"]);
  });

  test("tells the model of bad arguments, errors, timeouts and tools that it may not use", async () => {
    const names = ["typed", "throws", "hangs", "barred", "invented"];
    const fleet = await startFleet({
      tools: {
        typed: { inputSchema: { type: "object", required: ["id"] } },
        throws: { execute: () => Promise.reject(new Error("no such order")) },
        hangs: { timeoutMs: 50, execute: untilAborted },
        barred: {},
      },
      script: [reply.toolCalls(names.map((name) => ({ name, input: {} }))), "done"],
    });
    await fleet.worker();
    const run = await fleet.run({ task: "Try", tools: ["typed", "throws", "hangs"] });

    expect(fleet.api.requests[1].toolResults).toMatchObject(
      [/Invalid arguments.*id/, /no such order/, /timed out after 50/, /no tool named/, /no tool named/].map(
        (text) => ({ isError: true, text: expect.stringMatching(text) }),
      ),
    );
    expect(fleet.effects.map(({ name }) => name)).toEqual(["throws", "hangs"]);
    expect(run).toMatchObject({ state: "completed", unresolvedCalls: [{ name: "hangs" }] });
  });

  test("keeps its lease while a tool takes five lease periods", async () => {
    const leaseMs = 1500;
    const fleet = await startFleet({
      tools: { slow: { onCrash: "retry", execute: () => sleep(5 * leaseMs, "ok") } },
    });
    await Promise.all([fleet.spawnWorker({ leaseMs }), fleet.spawnWorker({ leaseMs })]);
    expect(await fleet.run({ task: "Wait" })).toMatchObject({ state: "completed", attempts: 1 });
    expect(fleet.effects).toHaveLength(1);
  });

  test.for([1, 2])("cuts a 10 MB result between characters, offset by %i bytes", async (offset) => {
    const fleet = await startFleet({
      tools: { dump: { execute: () => "x".repeat(offset) + "😀".repeat(2_500_000) } },
    });
    await fleet.worker();
    expect((await fleet.run({ task: "Dump" })).state).toBe("completed");
    const { text } = fleet.api.requests[1].toolResults[0];
    expect(fleet.effects).toHaveLength(1);
    expect(Buffer.byteLength(text)).toBeLessThan(100_200);
    expect(text).toMatch(/truncated/i);
    expect(text).not.toContain("\ufffd");
    expect(text.isWellFormed()).toBe(true);
  });
});

describe.concurrent("an invalid result", () => {
  test("gets a repair turn that names the fault", async () => {
    const fleet = await startFleet({ script: [reply.json({ total: 0 }), reply.json({ total: 3 })] });
    await fleet.worker();
    const run = await fleet.run({ task: "Total", resultSchema: totalSchema });
    expect(run).toMatchObject({ result: { total: 3 }, modelTurns: 2 });
    expect(JSON.stringify(fleet.api.requests[1].body.messages.at(-1))).toContain("total");
  });

  test("fails the run after two repair turns, and a retry tries again", async () => {
    const fleet = await startFleet({
      script: ({ turn }) => (turn <= 3 ? reply.text("Twelve, I think") : reply.json({ total: 12 })),
    });
    await fleet.worker();
    const run = await fleet.run({ task: "Total", resultSchema: totalSchema });
    expect(run).toMatchObject({ state: "failed", errorCode: "PROVIDER_FAILURE", modelTurns: 3 });
    expect(run.error).toMatch(/no valid result after 2 repair turns/);
    expect(run).not.toHaveProperty("result");
    const again = await fleet.client.wait((await fleet.client.retry(run.runRef)).runRef);
    expect(again).toMatchObject({ result: { total: 12 }, modelTurns: 4 });
  });

  test("a schema that the provider turns down is enforced here alone", async () => {
    const refusal = fault.http(400, { message: "output_config.format.schema: too complex" });
    const fleet = await startFleet({ script: inOrder(refusal, reply.json({ total: 1 })) });
    await fleet.worker();
    const run = await fleet.run({ task: "Total", resultSchema: totalSchema });
    expect(run).toMatchObject({ result: { total: 1 }, attempts: 1 });
    expect(fleet.api.requests[1].body).not.toHaveProperty("output_config");
  });
});

test("the record, the events and Prometheus all equal the provider's bill", async () => {
  const fleet = await startFleet({
    tools: { read: { execute: () => "word ".repeat(2000) } },
    script: [reply.toolCall("read", {}), reply.toolCall("read", {}), "done"],
  });
  const worker = await fleet.worker();
  const { runRef, usage } = await fleet.run({ task: "Read twice" });
  const { input, cacheRead, cacheWrite, output } = fleet.api.bill();
  const inputTokens = input + cacheRead + cacheWrite;
  const usd = (input * 2 + cacheRead * 0.1 + cacheWrite * 2.5 + output * 10) / 1e6;

  expect(Math.min(input, cacheRead, cacheWrite, output)).toBeGreaterThan(0);
  expect(usage).toMatchObject({
    inputTokens,
    cachedInputTokens: cacheRead,
    cacheWriteTokens: cacheWrite,
    outputTokens: output,
    totalTokens: inputTokens + output,
    estimatedCostUsd: expect.closeTo(usd, 9),
  });

  const reported = { input: 0, output: 0 };
  for await (const { event } of fleet.client.events(runRef)) {
    if (event.kind !== "Usage") continue;
    reported.input += event.input_tokens!;
    reported.output += event.output_tokens!;
  }
  expect(reported).toEqual({ input: inputTokens, output });

  const text = await (await worker.get("/metrics/fleet")).text();
  const tokens = (type) =>
    metric(text, `runlease_tokens_total{model="claude-sonnet-5-6",space="default",type="${type}"}`);
  expect(["input", "cache_read", "cache_write", "output"].map(tokens)).toEqual([
    input,
    cacheRead,
    cacheWrite,
    output,
  ]);
  expect(metric(text, "runlease_cost_usd_total")).toBeCloseTo(usd, 9);
});

test("a model without a price has no estimate, until the config gives one", async () => {
  const fleet = await startFleet({
    script: reply.text("hi", { usage: { input: 1000, output: 100 } }),
    config: { prices: { "in-house": { input: 1, output: 3 } } },
  });
  await fleet.worker();
  const unpriced = await fleet.run({ task: "Hello", model: "mystery" });
  expect(unpriced.usage).toMatchObject({ totalTokens: 1100, estimateWithheldReason: "unknown-model" });
  expect(unpriced.usage).not.toHaveProperty("estimatedCostUsd");
  expect((await fleet.run({ task: "Hello", model: "in-house" })).usage?.estimatedCostUsd).toBe(0.0013);
});

test("twice the turns take about twice the bytes in Redis", async () => {
  const fleet = await startFleet({
    log: false,
    deltas: 1,
    tools: { step: { execute: () => "r".repeat(200) } },
    script: ({ turn, inputs }) => (turn < Number(inputs.turns) ? reply.toolCall("step", { turn }) : "done"),
  });
  await fleet.worker();
  async function bytesOf(turns) {
    const { runRef, modelTurns } = await fleet.run({
      task: "Go",
      inputs: { turns },
      limits: { maxTurns: 200 },
    });
    expect(modelTurns).toBe(turns);
    const keys = await fleet.redis.client.keys(`*${runRef}`);
    const sizes = await Promise.all(keys.map((key) => fleet.redis.client.memory("USAGE", key, "SAMPLES", 0)));
    return sizes.reduce((sum, size) => sum! + size!, 0)!;
  }
  const ratio = (await bytesOf(200)) / (await bytesOf(100));
  expect(ratio).toBeGreaterThan(1.7);
  expect(ratio).toBeLessThan(2.3);
});

test("wait is woken by a push, with no timer to help it", async () => {
  const { client, redis } = await startFleet();
  const { runRef } = await client.submit({ task: "Later" });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onCleanup(() => vi.useRealTimers());
  const waiting = client.wait(runRef);
  const hasLooked = async () => ((await redis.client.client("LIST")) as string).includes("cmd=hget ");
  while (!(await hasLooked()));
  await client.cancel(runRef);
  expect((await waiting).state).toBe("cancelled");
});
