import { fault, inOrder, reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { latch, metric } from "../support/fleet.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { pngOf } from "../support/png.js";
import { until } from "../support/until.js";

const startFleet = await fleetsOnOneRedis();
const LONG = "A rule to follow. ".repeat(500);
const marks = ({ body }) => JSON.stringify(body).match(/cache_control/g)?.length ?? 0;

async function started(options = {}, workers = 1) {
  const fleet = await startFleet(options);
  return { ...fleet, workers: await Promise.all(Array.from({ length: workers }, () => fleet.worker())) };
}

const runAll = ({ run }, count, request) =>
  Promise.all(Array.from({ length: count }, (_, n) => run({ inputs: { n }, task: "Sort", ...request })));

describe.concurrent("the prompt cache", () => {
  test.each([
    ["a system prompt", { system: LONG }],
    ["a task and a schema", { task: LONG, resultSchema: { type: "integer" } }],
  ])("runs that share %s write it once, over the whole fleet", async (_, request) => {
    const first = latch();
    const fleet = await started({ script: inOrder(() => first.opened, undefined) }, 2);
    const running = runAll(fleet, 12, request);
    const waited = async (worker) =>
      metric(await (await worker.get("/metrics")).text(), "runlease_cache_wait_seconds_total");
    await until(async () => (await Promise.all(fleet.workers.map(waited))).some(Boolean));
    await fleet.api.waitFor(() => true);
    expect(fleet.api.requests).toHaveLength(1);
    first.open();
    await running;
    expect(fleet.api.requests.filter(({ usage }) => usage.cacheWrite > 0)).toHaveLength(1);
    expect(fleet.api.requests.filter(({ usage }) => usage.cacheRead > 2000)).toHaveLength(11);
  });

  test("if the first call fails, another takes its place", async () => {
    const fleet = await started({ script: inOrder(fault.http(500), undefined) }, 2);
    await runAll(fleet, 8, { system: LONG });
    expect(fleet.api.requests.filter(({ usage }) => usage?.cacheWrite > 0)).toHaveLength(1);
  });

  test("a first call that hangs holds up the rest only for a while", async () => {
    const fleet = await started({ script: inOrder(fault.noResponse(), undefined) });
    await fleet.client.submit({ task: "Hang", system: LONG });
    await fleet.api.waitFor(() => true);
    expect((await fleet.run({ task: "Go", system: LONG })).state).toBe("completed");
  });

  test("the tail is marked only where another turn may follow", async () => {
    const { run, api } = await started({ tools: { look: {} }, script: "done" });
    await run({ task: LONG, tools: [] });
    await run({ task: LONG, limits: { maxTurns: 1 } });
    await run({ task: `${LONG}!` });
    await run({ task: LONG, tools: [], sessionId: "s" });
    expect(api.requests.map(marks)).toEqual([0, 0, 1, 1]);
  });

  test("the opening goes from most shared to least", async () => {
    const { run, api } = await started();
    const attachments = [{ name: "a", mediaType: "image/png", data: pngOf(1, 1).toString("base64") }];
    await run({ task: LONG, inputs: { n: 1 }, resultSchema: { type: "integer" }, attachments });
    expect(api.requests[0].body.messages[0].content).toMatchObject([
      { text: LONG },
      { text: expect.stringContaining("<result_schema>"), cache_control: { type: "ephemeral" } },
      { text: expect.stringContaining("<inputs>") },
      { type: "image" },
    ]);
  });

  test("an endpoint that refuses the top-level mark gets marks on blocks", async () => {
    const script = ({ body }) =>
      body.cache_control
        ? fault.http(400, { message: "cache_control: Extra inputs are not permitted" })
        : undefined;
    const { run, api } = await started({ tools: { look: {} }, script });
    expect(await run({ task: LONG })).toMatchObject({ state: "completed", attempts: 1 });
    expect(api.requests.map(({ status }) => status)).toEqual([400, 200, 200]);
    expect(api.requests[2].usage.cacheRead).toBeGreaterThan(2000);
  });
});

describe.concurrent("the price is what was billed", () => {
  const usage = { input: 1_000_000, output: 0 };
  test.each([
    ["claude-opus-5-6", {}, 4],
    ["claude-opus-5-6", { inferenceGeo: "us" }, 4.4],
    ["claude-opus-5-6", { model: "claude-sonnet-5-6" }, 2],
    ["claude-opus-5-6", { model: "a-gateway's-name" }, 4],
    ["my-alias", { model: "claude-sonnet-5-6" }, 7],
    ["anthropic/claude-haiku-4.5", {}, 1],
    ["global.anthropic.claude-haiku-4-5-20251001-v1:0", {}, 1],
    ["eu.anthropic.claude-haiku-4-5-20251001-v1:0", { model: "claude-haiku-4-5-20251001" }, 1.1],
  ])("%s, answered with %j, costs $%d", async (model, options, usd) => {
    const { run } = await started({
      script: reply.text("done", { usage, ...options }),
      config: { prices: { "my-alias": { input: 7, output: 7 } } },
    });
    expect((await run({ task: "Hello", model })).usage.estimatedCostUsd).toBeCloseTo(usd, 6);
  });

  test("a budget holds under the surcharge, and under a dearer model once that has been seen", async () => {
    const script = ({ body }) =>
      reply.text("done", {
        inferenceGeo: "us",
        model: "claude-opus-5-6",
        usage: { output: body.max_tokens },
      });
    const { run } = await started({ script });
    await run({ task: "First" });
    const { usage: spent } = await run({ task: "Second", limits: { maxCostUsd: 0.1 } });
    expect(spent.estimatedCostUsd).toBeGreaterThan(0.09);
    expect(spent.estimatedCostUsd).toBeLessThanOrEqual(0.1);
  });
});

describe.concurrent("files by URL under a budget", () => {
  const pdf = { name: "a.pdf", mediaType: "application/pdf" };
  const attachments = [{ ...pdf, url: "https://files.example/a.pdf" }];

  test("a PDF that could never be paid for is refused at submission, and the advice works", async () => {
    const { client, run } = await started();
    await expect(client.submit({ task: "Read", attachments, limits: { maxCostUsd: 2 } })).rejects.toThrow(
      "Send the file as data, or raise limits.maxCostUsd above 2.75",
    );
    await client.spaces.put("capped", { maxCostUsdPerDay: 1 });
    await expect(client.submit({ task: "Read", attachments, space: "capped" })).rejects.toThrow(
      "maxCostUsdPerDay",
    );
    expect((await run({ task: "Read", attachments, limits: { maxCostUsd: 2.76 } })).state).toBe("completed");
    expect(
      (await run({ task: "Read", attachments, model: "claude-haiku-4-5", limits: { maxCostUsd: 0.5 } }))
        .state,
    ).toBe("completed");
  });

  test("an image by URL does not keep a PDF beside it from being counted", async () => {
    const { run } = await started();
    const both = [
      { ...pdf, data: btoa("%PDF-1.4") },
      { name: "b", mediaType: "image/png", url: "https://files.example/b.png" },
    ];
    expect((await run({ task: "Read", attachments: both, limits: { maxCostUsd: 0.1 } })).state).toBe(
      "completed",
    );
  });
});
