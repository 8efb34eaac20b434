import { toolContent } from "runlease";
import { fault, inOrder, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { latch, metric } from "../support/fleet.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { filler, reading, readTool, sentText, sonnetUsd } from "../support/long-runs.js";
import { pngOf } from "../support/png.js";

const startFleet = await fleetsOnOneRedis();
const LONG = { task: "Read every page", limits: { maxTurns: 200 } };

async function fleetWith(options) {
  const fleet = await startFleet({ contextTokens: 20_000, tools: { read: readTool(2000) }, ...options });
  const worker = await fleet.worker();
  const compactions = async (runRef) =>
    (await fleet.client.journal(runRef)).entries.filter(({ type }) => type === "compaction");
  return { ...fleet, compactions, metrics: async () => (await worker.get("/metrics")).text() };
}
const refused = ({ requests }) => requests.filter(({ status }) => status !== 200);
const summaries = ({ requests }) => requests.filter(({ isSummary }) => isSummary);

test("a run that outgrows its window sheds old results, learns the window from one refusal, and keeps its transcript", async () => {
  const { api, client, run, effects, compactions, metrics } = await fleetWith({ script: reading(30) });
  const done = await run(LONG);

  expect(done).toMatchObject({
    state: "completed",
    modelTurns: 31,
    attempts: 1,
    models: ["claude-sonnet-5-6"],
  });
  expect(effects.map(({ args }) => args.page)).toEqual(Array.from({ length: 30 }, (_, at) => at + 1));
  expect(refused(api).map(({ error }) => error)).toEqual([expect.stringContaining("prompt is too long")]);
  expect(summaries(api)).toEqual([]);
  const last = sentText(api.requests.at(-1));
  expect(last).toContain("PAGE-28 ");
  expect(last).not.toContain("PAGE-1 ");
  expect(last).toContain('{"page":1}');
  expect(JSON.stringify(await client.messages(done.runRef)).match(/PAGE-\d+ /g)).toHaveLength(30);

  expect(done.compactions).toBeGreaterThan(2);
  expect(done.compactions).toBeLessThan(8);
  expect(await compactions(done.runRef)).toHaveLength(done.compactions);
  expect(metric(await metrics(), 'runlease_compactions_total{kind="shed"}')).toBe(done.compactions);
  const kinds = [];
  for await (const { event } of client.events(done.runRef))
    if (event.compaction) kinds.push(event.compaction);
  expect(kinds).toEqual(Array(done.compactions).fill("shed"));
});

test("when shedding is not enough the model summarises its cached prompt, which is paid for and is no turn", async () => {
  const script = reading(20, { talkTokens: 2000, summary: () => "THE-GIST" });
  const { api, client, run } = await fleetWith({ script, tools: { read: readTool(10) } });
  const done = await run({ ...LONG, inputs: { shelf: 7 }, limits: { maxTurns: 21 } });

  expect(done).toMatchObject({ state: "completed", modelTurns: 21, compactions: summaries(api).length });
  expect(done.compactions).toBeGreaterThan(1);
  expect(done.usage.estimatedCostUsd).toBeCloseTo(sonnetUsd(api.bill()), 9);
  for (const { usage } of summaries(api))
    expect(usage.cacheRead).toBeGreaterThan(20 * (usage.input + usage.cacheWrite));

  const [first, last] = [api.requests[0], api.requests.at(-1)];
  expect(last.body.messages[0].content.slice(0, 2).map(({ text }) => text)).toEqual(
    first.body.messages[0].content.map(({ text }) => text),
  );
  expect(sentText(last)).toContain("THE-GIST");
  expect(sentText(last)).not.toContain("TALK-1 ");
  for (let page = 1; page <= 20; page++)
    expect(sentText(last).replaceAll("\\", "")).toContain(`{"page":${page}}`);
  expect(JSON.stringify(await client.messages(done.runRef))).not.toContain("THE-GIST");
});

test("steering, a person's answer, the labels and a call of unknown outcome all outlast summaries", async () => {
  const talk = reading(16, { talkTokens: 2500 });
  const script = (request) =>
    (!request.isSummary &&
      [reply.toolCall("refund", { id: 7 }), reply.toolCall("ask_user", { question: "Which shelf?" })][
        request.turn - 1
      ]) ||
    (!request.isSummary && request.turn === 16 ? reply.toolCall("refund", { id: 7 }) : talk(request));
  const refund = { execute: () => new Promise(() => {}), timeoutMs: 20, onCrash: "ask" };
  const fleet = await fleetWith({ script, tools: { refund, read: { ...readTool(10), label: ["hr"] } } });
  const { api, client, waitingFor, effects } = fleet;
  const { runRef } = await client.submit({ ...LONG, tools: ["refund", "read", "ask_user"] });
  const [question] = (await waitingFor(runRef, "answer")).waitingFor.calls;
  const answer = filler("THE-ANSWER", 300).trim();
  await client.steer(runRef, { messages: ["Write in French."] });
  await client.decide(runRef, question.callId, { decision: "resolve", result: answer });

  const asked = await waitingFor(runRef, "approval");
  expect(asked.compactions).toBeGreaterThan(1);
  expect(asked.waitingFor.calls[0].idempotencyKey).toBe(effects[0].idempotencyKey);
  await client.decide(runRef, asked.waitingFor.calls[0].callId, { decision: "deny" });
  expect(await client.wait(runRef)).toMatchObject({ state: "completed", resultLabel: ["hr"] });
  expect(effects.filter(({ name }) => name === "refund")).toHaveLength(1);
  const last = sentText(api.requests.at(-1));
  expect(last.split("Write in French.")).toHaveLength(2);
  expect(last.split(answer)).toHaveLength(2);
});

test.each([
  ["blank", reply.text(" ")],
  ["cut off", reply.text("Half a", { stopReason: "max_tokens" })],
  ["refused", reply.refusal()],
  ["a tool call", reply.toolCall("read", { page: 0 })],
])("a summary that is %s replaces nothing, and a retry goes on", async (_, unusable) => {
  const scriptWith = (summary) => reading(10, { talkTokens: 2500, summary: () => summary });
  const { api, client, run, effects } = await fleetWith({
    script: scriptWith(unusable),
    tools: { read: readTool(10) },
  });
  const failed = await run(LONG);
  expect(failed).toMatchObject({ errorCode: "PROVIDER_FAILURE", compactions: 0 });
  expect(failed.error).toContain("3 summaries of it could not be used");
  expect(summaries(api).map(({ body }) => body.tool_choice?.type)).toEqual([undefined, "none", "none"]);
  expect(failed.usage.estimatedCostUsd).toBeCloseTo(sonnetUsd(api.bill()), 9);

  api.script(scriptWith("Pages were read."));
  const done = await client.wait((await client.retry(failed.runRef)).runRef);
  expect(done).toMatchObject({ state: "completed", modelTurns: 11 });
  expect(sentText(summaries(api)[3])).toContain("TALK-1 ");
  expect(effects).toHaveLength(10);
});

test("with atTokens it starts early, and a prompt that still fits goes on when summaries fail", async () => {
  const script = reading(12, { talkTokens: 1000, summary: () => " " });
  const config = { compaction: { atTokens: 5000 } };
  const { api, run } = await fleetWith({ script, config, tools: { read: readTool(10) } });
  expect(await run(LONG)).toMatchObject({ state: "completed", compactions: 0 });
  expect(refused(api)).toEqual([]);
  expect(summaries(api).length).toBeGreaterThanOrEqual(3);
  expect(summaries(api).length).toBeLessThanOrEqual(9);
});

test("keepToolResults says how many stay whole", async () => {
  const config = { compaction: { atTokens: 17_000, keepToolResults: 5 } };
  const { api, run } = await fleetWith({ script: reading(9), config });
  expect(await run(LONG)).toMatchObject({ state: "completed", compactions: 1 });
  expect(sentText(api.requests.at(-1)).match(/PAGE-\d+/g)).toEqual(
    [5, 6, 7, 8, 9].map((page) => `PAGE-${page}`),
  );
});

test("a run that fits, however narrowly, sends what it would with compaction off", async () => {
  const bodiesWith = async (config) => {
    const script = ({ turn }) =>
      turn > 9 ? "Done." : reply.toolCalls([{ id: `c${turn}`, name: "read", input: { page: turn } }]);
    const { api, run } = await fleetWith({ script, config });
    expect(await run(LONG)).toMatchObject({ state: "completed", compactions: 0 });
    const { usage } = api.requests.at(-1);
    expect(usage.input + usage.cacheRead + usage.cacheWrite).toBeGreaterThan(18_500);
    return api.requests.map(({ body }) => JSON.stringify(body));
  };
  expect(await bodiesWith({})).toEqual(await bodiesWith({ compaction: false }));
});

test("with compaction off, a run that outgrows its window fails", async () => {
  const { run } = await fleetWith({ script: reading(30), config: { compaction: false } });
  const failed = await run(LONG);
  expect(failed).toMatchObject({ errorCode: "LIMIT_REACHED", compactions: 0 });
  expect(failed.error).toContain("too large for the model");
});

test("a result that cannot fit even alone is cut with a mark, and an input that cannot is a clear error", async () => {
  const { api, run } = await fleetWith({ script: reading(1), tools: { read: readTool(24_000) } });
  expect(await run(LONG)).toMatchObject({ state: "completed", compactions: 1 });
  expect(api.requests.at(-1).toolResults[0].text).toMatch(/^PAGE-1 .*\n\[\d+ characters are cut here/);

  const failed = await run({ task: "Read", inputs: { text: filler("INPUT", 30_000) } });
  expect(failed).toMatchObject({ errorCode: "LIMIT_REACHED", compactions: 0 });
  expect(failed.error).toContain("prompt is too long");
  expect([refused(api).length, summaries(api).length]).toEqual([2, 0]);
});

test("old images are shed", async () => {
  const image = { type: "image", mimeType: "image/png", data: pngOf(4, 4).toString("base64") };
  const { api, run } = await fleetWith({
    script: reading(16),
    tools: { read: { execute: () => toolContent([image]) } },
  });
  expect(await run(LONG)).toMatchObject({ state: "completed", compactions: 1 });
  expect(sentText(api.requests.at(-1)).match(/"type":"image"/g).length).toBeLessThan(8);
});

test.each([
  ["without figures", fault.http(400, { message: "Input is too long for requested model." })],
  [
    "as llama.cpp words it",
    fault.http(400, {
      message: "request (17100 tokens) exceeds the available context size (16384 tokens), try increasing it",
    }),
  ],
  ["as a full window", reply.text("Half", { stopReason: "model_context_window_exceeded" })],
])("a refusal %s starts a compaction too", async (_, refusal) => {
  const pages = reading(12);
  const once = inOrder(refusal, pages);
  const { run } = await fleetWith({
    contextTokens: undefined,
    script: (request) => (request.turn === 9 ? once : pages)(request),
  });
  const done = await run(LONG);
  expect(done).toMatchObject({ state: "completed", result: "Done.", attempts: 1 });
  expect(done.compactions).toBeGreaterThan(0);
});

test("a provider that refuses every prompt as too long ends the run, with no loop of summaries", async () => {
  const pages = reading(8, { talkTokens: 500 });
  const script = (request) =>
    request.turn > 6 ? fault.http(400, { message: "Input is too long." }) : pages(request);
  const { api, run } = await fleetWith({ script });
  expect(await run(LONG)).toMatchObject({ errorCode: "LIMIT_REACHED" });
  expect(summaries(api).length).toBeLessThan(8);
});

test("a summary stays within the budget, and is not shown as the run's text", async () => {
  const held = latch();
  const script = reading(40, {
    talkTokens: 2500,
    summary: () => held.opened.then(() => reply.text("THE-GIST", { deltaMs: 5 })),
  });
  const { api, client } = await fleetWith({ script, tools: { read: readTool(10) } });
  const { runRef } = await client.submit({ ...LONG, limits: { maxTurns: 200, maxCostUsd: 0.6 } });
  let shown = "";
  for await (const { event, data } of client.stream(runRef)) {
    held.open();
    if (event === "delta") shown += data.text;
  }
  const ended = await client.get(runRef);
  expect(ended).toMatchObject({ errorCode: "LIMIT_REACHED" });
  expect(ended.compactions).toBeGreaterThan(0);
  expect(sonnetUsd(api.bill())).toBeLessThanOrEqual(0.6);
  expect(shown).not.toContain("GIST");
});

test("ids that a gateway repeats stay unique past a summary", async () => {
  const script = ({ isSummary, turn }) =>
    isSummary || turn > 14
      ? "Done."
      : reply.blocks([
          { type: "text", text: filler("TALK", 3000) },
          { type: "tool_use", id: "call_0", name: "read", input: { page: turn } },
        ]);
  const { client, run } = await fleetWith({ script, tools: { read: readTool(10) } });
  const done = await run(LONG);
  expect(done.compactions).toBeGreaterThan(0);
  const ids = (await client.messages(done.runRef)).messages.flatMap(({ content }) =>
    content.flatMap(({ id }) => id ?? []),
  );
  expect(new Set(ids).size).toBe(14);
});

test("a sub-agent compacts by its agent's setting, and its parent's usage has the summaries", async () => {
  const pages = reading(8, { talkTokens: 1000 });
  const script = (request) =>
    request.task === "Read"
      ? pages(request)
      : [reply.toolCall("spawn_agent", { agent: "reader" }), "Read."][request.turn - 1];
  const agents = [
    { name: "lead", task: "Lead", subAgents: ["reader"] },
    { name: "reader", task: "Read", tools: ["read"], compaction: { atTokens: 4000 } },
  ];
  const { api, client, run } = await fleetWith({ script, config: { agents }, tools: { read: readTool(10) } });
  const done = await run({ agent: "lead" });
  const [child] = (await client.list({ parentRef: done.runRef })).runs;
  expect([done.state, done.compactions, child.state]).toEqual(["completed", 0, "completed"]);
  expect(child.compactions).toBe(summaries(api).length);
  expect(child.compactions).toBeGreaterThan(0);
  expect(done.usage.estimatedCostUsd).toBeCloseTo(sonnetUsd(api.bill()), 9);
});

test("a summary is asked for within the run's output limit, and beside a budget for thinking", async () => {
  const thinking = { type: "enabled", budget_tokens: 10_000 };
  const config = {
    model: "claude-haiku-4-5",
    providerOptions: { thinking },
    compaction: { atTokens: 40_000 },
  };
  const { api, run } = await fleetWith({
    script: reading(50, { talkTokens: 900 }),
    config,
    contextTokens: undefined,
    tools: { read: readTool(10) },
  });
  expect((await run(LONG)).state).toBe("completed");
  expect((await run({ task: "Briefly", limits: { maxTurns: 200, maxOutputTokens: 1024 } })).state).toBe(
    "completed",
  );
  expect(refused(api)).toEqual([]);
  const [roomy, tight] = summaries(api);
  expect(roomy.body).toMatchObject({ thinking, max_tokens: 16_000 });
  expect(sentText(tight)).toContain("at most 256 words");
});

test("turns that are each about as large as atTokens are not compacted one by one", async () => {
  const options = {
    script: reading(20, { talkTokens: 1500 }),
    tools: { read: readTool(8000) },
    contextTokens: undefined,
  };
  const { run } = await fleetWith({ ...options, config: { compaction: { atTokens: 10_000 } } });
  expect((await run(LONG)).compactions).toBeLessThan(8);
});

test("a result that fits alone is not cut", async () => {
  const { api, run } = await fleetWith({ script: reading(2), tools: { read: readTool(12_000) } });
  expect(await run(LONG)).toMatchObject({ state: "completed", compactions: 1 });
  expect(api.requests.at(-1).toolResults[0].text).toBe(filler("PAGE-2", 12_000));
});
