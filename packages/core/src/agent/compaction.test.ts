import { effectiveLimits } from "@runlease/contract";
import { asPromptBody, checkRules, rulesOf } from "@runlease/simulator/rules";
import fc from "fast-check";
import { expect, test } from "vitest";
import { replay } from "../journal/state.js";
import { parseRequest } from "../request/parse-request.js";
import { PriceList } from "../usage/price-list.js";
import { drive } from "./driver.js";

const MODEL = "claude-sonnet-5-6";
const SEARCH = { type: "web_search_20260318", name: "web_search" };
const stored = (value) => JSON.parse(JSON.stringify(value));
const text = (bytes) => ({ type: "text", text: "word ".repeat(bytes / 5 + 1) });

/** A provider with a small window and a tokenizer of its own, whose turns follow the plan. */
function providerFor({ turns, window, bytesPerToken, tellsFigures }, seen) {
  return async (prompt, { isAside }) => {
    const { messages, tools, serverTools } = stored(prompt);
    checkRules(asPromptBody({ model: MODEL, tools: [...tools, ...serverTools], messages }), rulesOf(MODEL));
    const tokens = Math.ceil(JSON.stringify(messages).length / bytesPerToken);
    seen.prompts.push(messages);
    if (tokens > window) {
      const size = tellsFigures ? { tokens, window } : undefined;
      return { kind: "fault", fault: "too-long", type: "prompt_too_long", message: "Too long", size };
    }
    const reply = {
      kind: "reply",
      model: MODEL,
      counts: { input: tokens, output: 1 },
      stopReason: "end_turn",
    };
    if (isAside) return { ...reply, content: [text(200)] };
    const at = seen.turns++;
    const { talk, results, search } = turns[at] ?? { talk: 10, results: [] };
    const found = (id) => ({ type: "web_search_tool_result", tool_use_id: id, content: [text(2000)] });
    const searching = { type: "server_tool_use", id: `s${at}`, name: "web_search", input: {} };
    const isOpen = search === "open" || (search && results.length === 0);
    const content = [
      ...(seen.open ? [found(seen.open)] : []),
      text(talk),
      ...(search ? [searching] : []),
      ...(search && !isOpen ? [found(searching.id)] : []),
      ...results.map((bytes, index) => ({
        type: "tool_use",
        id: "call_0",
        name: "read",
        input: { bytes, mark: `${at}.${index}` },
      })),
    ];
    seen.open = isOpen && searching.id;
    return {
      ...reply,
      content,
      stopReason: results.length > 0 ? "tool_use" : isOpen ? "pause_turn" : "end_turn",
    };
  };
}

/** With `resumes`, each call is made by a new claim, which reads the journal from the last compaction on. */
async function runOn(plan, resumes) {
  const seen = { journal: [], prompts: [], marks: [], turns: 0, writes: 0 };
  const tool = {
    ...{ definition: { name: "read", input_schema: { type: "object" } }, onCrash: "report", label: [] },
    check: async () => ({ ok: true }),
    async run({ bytes, mark }) {
      seen.marks.push(mark);
      return { kind: "result", content: text(bytes).text };
    },
  };
  const setup = { system: "", tools: [tool.definition], serverTools: [SEARCH] };
  const host = {
    ...{ model: { call: providerFor(plan, seen) }, gate: { enter: async () => ({ leave() {} }) } },
    ...{ tools: new Map([["read", tool]]), defaultTools: [], defaultModel: MODEL, prices: new PriceList() },
    ...{ options: { compaction: plan.compaction }, setupFor: () => setup, onMend() {}, onCompaction() {} },
  };
  const request = parseRequest({ task: "Read", limits: { maxTurns: 100 } });
  for (let exit; exit?.kind !== "ended"; ) {
    const signal = new AbortController().signal;
    let calls = 0;
    const commit = async ({ entries, step }) => {
      if (++seen.writes > 3000) throw new Error("The driver loops");
      seen.journal.push(...stored([...entries, ...(step?.entries ?? [])]));
      const reserved = resumes && calls > 0 ? ["released"] : ["reserved", 1000];
      if (step?.type === "call") calls++;
      return { verdict: { call: reserved, finish: ["ended"] }[step?.type] ?? ["ok"], readInbox: () => [] };
    };
    const journalFrom = Math.max(
      0,
      seen.journal.findLastIndex(({ type }) => type === "compaction"),
    );
    const run = {
      ...{
        runRef: "run_1",
        form: 2,
        request,
        limits: effectiveLimits(request),
        setup,
        attachments: [],
        inbox: [],
      },
      ...{ journal: seen.journal.slice(journalFrom), journalFrom, workedMs: 0, failures: 0, refusals: 0 },
    };
    exit = await drive(run, { signal, windDown: signal, isLive: () => true, commit }, {}, host);
  }
  return seen;
}

const bytes = (large) =>
  fc.oneof({ weight: 8, arbitrary: fc.nat(3000) }, { weight: 1, arbitrary: fc.nat(large) });
const turn = fc
  .record({
    talk: bytes(6000),
    results: fc.array(bytes(60_000), { maxLength: 3 }),
    search: fc.constantFrom(...Array(4).fill(undefined), "done", "open"),
  })
  .filter(({ results, search }) => results.length > 0 || search);
const plan = fc.record({
  turns: fc.array(turn, { minLength: 5, maxLength: 25, size: "max" }),
  window: fc.integer({ min: 6000, max: 12_000 }),
  bytesPerToken: fc.constantFrom(2.5, 4, 6),
  tellsFigures: fc.boolean(),
  compaction: fc.constantFrom(undefined, { atTokens: 2000 }, { keepToolResults: 0 }, { keepToolResults: 50 }),
});

test("whatever its sizes, a run completes with valid prompts and few calls, and a resume sends the same ones", async () => {
  const kinds = { shed: 0, summary: 0 };
  const holds = async (given) => {
    const [steady, resumed] = [await runOn(given, false), await runOn(given, true)];
    expect(steady.journal.at(-1).error).toBeUndefined();
    expect(JSON.stringify(resumed.prompts) === JSON.stringify(steady.prompts)).toBe(true);
    expect(steady.prompts.length).toBeLessThanOrEqual(2 * given.turns.length + 8);

    const marks = given.turns.flatMap(({ results }, at) => results.map((_, index) => `${at}.${index}`));
    expect(resumed.marks).toEqual(marks);
    const whole = replay(resumed.journal);
    const results = whole.messages.flatMap(({ content }) =>
      content.filter(({ type }) => type === "tool_result"),
    );
    expect(results.map(({ content }) => content)).toEqual(
      given.turns.flatMap((each) => each.results.map((size) => text(size).text)),
    );
    expect([whole.turns, whole.toolCalls]).toEqual([given.turns.length + 1, marks.length]);
    for (const { kind } of steady.journal) if (kind) kinds[kind]++;
  };
  await fc.assert(fc.asyncProperty(plan, holds), { seed: 15, numRuns: 60 });
  expect(Math.min(kinds.shed, kinds.summary)).toBeGreaterThan(50);
});
