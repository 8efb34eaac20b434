import { fault, inOrder, reply, serverTool } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { latch, metric } from "../support/fleet.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { filler, sentText, sonnetUsd } from "../support/long-runs.js";

const startFleet = await fleetsOnOneRedis();
const SEARCH = { type: "web_search_20260318", name: "web_search", max_uses: 2 };
const FETCH = { type: "web_fetch_20260318", name: "web_fetch" };
const CODE = { type: "code_execution_20260521", name: "code_execution" };
const FIND = { type: "tool_search_tool_bm25_20251119", name: "tool_search_tool_bm25" };
const PAGE = { url: "https://example.com/valves", title: "Valves", text: "The valve is rated for 9 bar." };
const ASK = { task: "What is the valve rated for?", tools: ["web_search"] };

const say = (text) => ({ type: "text", text });
const openSearch = { type: "server_tool_use", name: "web_search", input: { query: "valve" } };
const offered = ({ body }) => body.tools?.map(({ name }) => name) ?? [];

async function fleetWith({ serverTools = [SEARCH, FETCH, CODE, FIND], config, ...options }) {
  const fleet = await startFleet({ config: { serverTools, ...config }, ...options });
  const worker = await fleet.worker();
  const refusals = () => fleet.api.requests.flatMap(({ error }) => error ?? []);
  return { ...fleet, refusals, metrics: async () => (await worker.get("/metrics")).text() };
}

test("a search is offered only by name, and the record has its fee, its citations and the whole answer", async () => {
  const script = reply.blocks([
    say("Let me look."),
    ...serverTool.search("valve", [PAGE]),
    say("It takes "),
    serverTool.cite("9 bar", PAGE),
    say("."),
  ]);
  const { api, client, run, metrics } = await fleetWith({ script, tools: { lookup: {} } });
  const done = await run(ASK);

  expect(api.requests[0].body.tools).toEqual([SEARCH]);
  expect(done).toMatchObject({
    result: "It takes 9 bar.",
    modelTurns: 1,
    toolCalls: 0,
    usage: { webSearches: 1 },
  });
  expect(done.citations).toEqual([
    { type: "web_search_result_location", url: PAGE.url, title: PAGE.title, cited_text: PAGE.text },
  ]);
  expect(done.usage.estimatedCostUsd).toBeGreaterThan(0.01);
  expect(done.usage.estimatedCostUsd).toBeCloseTo(sonnetUsd(api.bill()), 9);
  expect(metric(await metrics(), 'runlease_server_tool_calls_total{tool="web_search"}')).toBe(1);
  const calls = [];
  for await (const { event } of client.events(done.runRef))
    if (event.kind === "ToolCall") calls.push(event.name);
  expect(calls).toEqual(["web_search"]);

  api.script("Hello.");
  await run({ task: "Say hello" });
  expect(offered(api.requests.at(-1))).toEqual(["lookup"]);
});

test("a paused turn goes back unchanged as often as it makes progress, and steering waits for its end", async () => {
  const steered = latch();
  const script = async ({ turn }) => {
    if (turn === 1) await steered.opened;
    return turn <= 8 ? reply.blocks([openSearch]) : turn === 9 ? "Found." : "Trouvé.";
  };
  const { api, client, refusals } = await fleetWith({ script });
  const { runRef } = await client.submit(ASK);
  await api.waitFor(() => true);
  await client.steer(runRef, { messages: ["In French."] });
  steered.open();

  expect(await client.wait(runRef)).toMatchObject({ result: "Trouvé.", usage: { webSearches: 8 } });
  expect(refusals()).toEqual([]);
  expect(api.requests.map(({ body }) => body.messages.at(-1).role)).toEqual([
    "user",
    ...Array(8).fill("assistant"),
    "user",
  ]);
  expect(api.requests.at(-1).body.messages.at(-1).content).toEqual([say("In French.")]);
});

test("beside a call of ours a search stays open through an approval, and only the result is sent", async () => {
  const script = [reply.blocks([openSearch, { type: "tool_use", name: "order" }]), "Ordered.", "Commandé."];
  const { api, client, waitingFor, refusals } = await fleetWith({
    script,
    tools: { order: { needsApproval: true } },
  });
  const { runRef } = await client.submit({ ...ASK, tools: ["web_search", "order"] });
  const [call] = (await waitingFor(runRef, "approval")).waitingFor.calls;
  await client.steer(runRef, { messages: ["In French."] });
  await client.decide(runRef, call.callId, { decision: "approve" });

  expect(await client.wait(runRef)).toMatchObject({
    result: "Commandé.",
    toolCalls: 1,
    usage: { webSearches: 1 },
  });
  expect(api.requests[1].body.messages.at(-1).content.map(({ type }) => type)).toEqual(["tool_result"]);
  expect(refusals()).toEqual([]);
});

test("a run that ends with a search open can be retried, and does not break its conversation", async () => {
  const script = ({ task, exchangeTurn }) =>
    task === ASK.task && exchangeTurn === 1 ? reply.blocks([say("Looking."), openSearch]) : "Done.";
  const { client, run, refusals } = await fleetWith({ script });
  const stopped = await run({ ...ASK, limits: { maxTurns: 1 } });
  const retried = await client.wait((await client.retry(stopped.runRef, { limits: { maxTurns: 2 } })).runRef);
  expect(retried).toMatchObject({ state: "completed", usage: { webSearches: 1 } });

  await run({ ...ASK, sessionId: "s", limits: { maxTurns: 1 } });
  expect(await run({ task: "Never mind", sessionId: "s" })).toMatchObject({ state: "completed" });
  expect(refusals()).toEqual([]);
});

test("a container is passed back, also to the conversation's next run, until the provider refuses it", async () => {
  const script = [
    reply.blocks([...serverTool.run("touch a"), { type: "tool_use", name: "note" }]),
    "Done.",
    "Again.",
  ];
  const { api, run } = await fleetWith({ script, tools: { note: {} } });
  const request = { tools: ["code_execution", "note"], sessionId: "s" };
  await run({ ...request, task: "One" });
  await run({ ...request, task: "Two" });
  api.script(inOrder(fault.http(404, { message: "Container not found: it has expired." }), "Fresh."));
  expect(await run({ ...request, task: "Three" })).toMatchObject({ result: "Fresh." });
  const containers = api.requests.map(({ body }) => body.container);
  const id = containers[1];
  expect(id).toMatch(/^container_/);
  expect(containers).toEqual([undefined, id, id, id, undefined]);
});

test("with a tool search, the run's own tools are deferred, and run once they are found", async () => {
  const script = [
    reply.blocks([...serverTool.findTools("rates", ["rate"]), { type: "tool_use", name: "rate" }]),
    "1.1",
  ];
  const { api, run, refusals } = await fleetWith({ script, tools: { rate: {}, other: {} } });
  expect(await run({ task: "Rate?", tools: [FIND.name, "rate", "other"] })).toMatchObject({
    result: "1.1",
    toolCalls: 1,
  });
  expect(api.requests[0].body.tools.map((tool) => tool.defer_loading)).toEqual([true, true, undefined]);
  expect(refusals()).toEqual([]);
});

test("old search results are shed within one long paused turn, and earlier citations stay in the record", async () => {
  const pageAt = (turn) => ({
    url: `https://example.com/${turn}`,
    title: `Page ${turn}`,
    text: filler("TEXT", 2000),
  });
  const script = ({ turn }) => {
    const found = [
      ...serverTool.search(`q${turn}`, [pageAt(turn)]),
      serverTool.cite(`Fact ${turn}.`, pageAt(turn)),
    ];
    return turn < 14 ? reply.blocks([...found, openSearch]) : "Done.";
  };
  const { run, refusals } = await fleetWith({ script, contextTokens: 20_000 });
  const done = await run(ASK);
  expect(done).toMatchObject({ state: "completed", result: "Done." });
  expect(done.compactions).toBeGreaterThan(0);
  expect(done.citations).toHaveLength(13);
  expect(refusals()).toEqual([expect.stringContaining("prompt is too long")]);
});

test("a run goes to the worker whose config has its server tool, and an agent's own needs none", async () => {
  const agents = [{ name: "finder", task: "Find", tools: ["web_fetch"], serverTools: [FETCH] }];
  const { api, client, run, worker, waitingFor } = await fleetWith({
    script: "Done.",
    serverTools: [],
    config: { agents },
  });
  expect((await run({ agent: "finder" })).state).toBe("completed");
  expect(offered(api.requests[0])).toEqual(["web_fetch"]);

  const { runRef } = await client.submit(ASK);
  expect((await waitingFor(runRef, "worker")).waitingFor.tools).toEqual(["web_search"]);
  await worker({ config: { serverTools: [SEARCH] } });
  expect((await client.wait(runRef)).state).toBe("completed");
});

describe("confidentiality", () => {
  const labelled = { ...ASK, inputs: { name: "Ada" }, inputLabels: { name: ["hr"] } };

  test("a run with a label is offered only the tools whose maxConfidentiality admits it", async () => {
    const serverTools = [SEARCH, { ...CODE, maxConfidentiality: ["hr"] }];
    const { api, client, run } = await fleetWith({ script: "Done.", serverTools });
    const done = await run({ ...labelled, tools: ["web_search", "code_execution"] });
    expect(api.requests[0].body.tools).toEqual([CODE]);
    expect((await client.journal(done.runRef)).entries[1]).toMatchObject({ withdraws: ["web_search"] });
  });

  test("what one of them brings in cannot leave by another", async () => {
    const { api, run } = await fleetWith({
      script: "Done.",
      serverTools: [SEARCH, { ...CODE, label: ["hr"] }],
    });
    await run({ ...ASK, tools: ["web_search", "code_execution"] });
    expect(api.requests[0].body.tools).toEqual([CODE]);
  });

  test("they are withdrawn before the model sees a labelled result, with the search that was still open", async () => {
    const script = [reply.blocks([openSearch, { type: "tool_use", name: "salary" }]), "Done."];
    const { api, run, refusals } = await fleetWith({ script, tools: { salary: { label: ["hr"] } } });
    const done = await run({ ...ASK, tools: ["web_search", "salary"] });
    expect(done).toMatchObject({ state: "completed", resultLabel: ["hr"] });
    expect(api.requests.map(offered)).toEqual([["salary", "web_search"], ["salary"]]);
    expect(sentText(api.requests[1])).not.toContain("server_tool_use");
    expect(refusals()).toEqual([]);
  });

  test("what they bring in has their label, and a run whose ceiling lacks it is not offered them", async () => {
    const script = ({ body, turn }) => (body.tools && turn < 3 ? reply.blocks([openSearch]) : "Done.");
    const { api, run } = await fleetWith({ script, serverTools: [{ ...SEARCH, label: ["web"] }] });
    expect(await run(ASK)).toMatchObject({ resultLabel: ["web"], usage: { webSearches: 2 } });
    expect((await run({ ...ASK, maxConfidentiality: [] })).resultLabel).toBeUndefined();
    expect(offered(api.requests.at(-1))).toEqual([]);
  });
});

describe("budgets", () => {
  const searching = reply.blocks([...serverTool.search("a"), ...serverTool.search("b"), say("Done.")]);

  test.each([
    [
      "a cap below the bound",
      { ...ASK, limits: { maxCostUsd: 1 } },
      /over \$8\.\d+, which maxCostUsd does not leave.*allowOvershoot/,
    ],
    [
      "a cap on tokens",
      { ...ASK, limits: { maxTotalTokens: 100_000 } },
      /tokens, which maxTotalTokens does not leave/,
    ],
    [
      "a tool without max_uses",
      { ...ASK, tools: ["web_fetch", "code_execution"], limits: { maxCostUsd: 1000 } },
      /maxCostUsd could not be kept: code_execution, web_fetch/,
    ],
  ])("%s fails the run before any call, saying why", async (_, request, error) => {
    const { api, run } = await fleetWith({ script: searching });
    expect(await run(request)).toMatchObject({
      errorCode: "LIMIT_REACHED",
      error: expect.stringMatching(error),
    });
    expect(api.requests).toEqual([]);
  });

  test("a cap that holds the bound lets it run, and two runs that a day's cap cannot hold at once take turns", async () => {
    const held = latch();
    const { api, client, run, when } = await fleetWith({ script: searching });
    expect(await run({ ...ASK, limits: { maxCostUsd: 10 } })).toMatchObject({ state: "completed" });

    api.script({ ...searching, hold: held.opened });
    await client.spaces.put("capped", { maxCostUsdPerDay: 12 });
    const first = await client.submit({ ...ASK, space: "capped" });
    await api.waitFor(() => api.requests.length === 2);
    const second = await client.submit({ ...ASK, space: "capped", dedupeKey: "2" });
    await when(second.runRef, ({ waitingFor }) => waitingFor?.kind === "budget");
    held.open();
    for (const { runRef } of [first, second]) expect((await client.wait(runRef)).state).toBe("completed");
  });

  test("a reply that needs more inner calls than were reserved is broken off", async () => {
    const blocks = ["a", "b", "c", "d", "e"].flatMap((query) => serverTool.search(query));
    const { api, run } = await fleetWith({
      script: reply.blocks([...blocks, say("Done.")], { hold: new Promise(() => {}) }),
    });
    const failed = await run({ ...ASK, limits: { maxCostUsd: 10 } });
    expect(failed).toMatchObject({
      errorCode: "LIMIT_REACHED",
      error: expect.stringContaining("broken off"),
    });
    await api.waitFor(({ clientClosed }) => clientClosed);
  });

  test("allowOvershoot checks a run's own cap between calls, and neither a space's cap nor a worker's maximum", async () => {
    const limits = { maxCostUsd: 0.05, allowOvershoot: true };
    const script = reply.blocks([...serverTool.search("a"), openSearch], { usage: { input: 40_000 } });
    const { api, client, run, worker } = await fleetWith({ script });
    const passed = await run({ ...ASK, limits });
    expect(passed).toMatchObject({ errorCode: "LIMIT_REACHED", modelTurns: 1 });
    expect(passed.usage.estimatedCostUsd).toBeGreaterThan(0.05);

    await client.spaces.put("capped", { maxCostUsdPerDay: 1 });
    expect((await run({ ...ASK, limits, space: "capped" })).error).toContain(
      "maxCostUsdPerDay does not leave",
    );
    await worker({ pool: "strict", config: { maxLimits: { maxCostUsd: 1 } } });
    expect((await run({ ...ASK, limits, pool: "strict", dedupeKey: "3" })).error).toContain(
      "maxCostUsd does not leave",
    );
    expect(api.requests).toHaveLength(1);
  });

  test("a worker's default of allowOvershoot does not loosen a parent's cap", async () => {
    const script = ({ task, turn }) =>
      task === "Lead" ? [reply.toolCall("spawn_agent", { agent: "finder" }), "Done."][turn - 1] : searching;
    const agents = [
      {
        name: "lead",
        task: "Lead",
        subAgents: ["finder"],
        limits: { maxCostUsd: 0.5, allowOvershoot: false },
      },
      { name: "finder", task: "Find", tools: ["web_search"] },
    ];
    const { api, run } = await fleetWith({ script, config: { agents, limits: { allowOvershoot: true } } });
    await run({ agent: "lead" });
    expect(api.requests.map(({ task }) => task)).toEqual(["Lead", "Lead"]);
  });

  test("a broken stream is charged its whole reservation", async () => {
    const { api, run } = await fleetWith({ script: inOrder(fault.earlyEnd(searching), searching) });
    expect(await run({ ...ASK, limits: { maxCostUsd: 10 } })).toMatchObject({ errorCode: "LIMIT_REACHED" });
    expect(api.requests).toHaveLength(1);
  });
});
