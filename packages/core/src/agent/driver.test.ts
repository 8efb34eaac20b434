import { effectiveLimits } from "@runlease/contract";
import { asPromptBody, checkRules, rulesOf } from "@runlease/simulator/rules";
import fc from "fast-check";
import { expect, test } from "vitest";
import { replay } from "../journal/state.js";
import { parseRequest } from "../request/parse-request.js";
import { findFaults } from "../schema/validate.js";
import { PriceList } from "../usage/price-list.js";
import { drive } from "./driver.js";

const MODEL = "claude-sonnet-5-6";
const stored = (value) => JSON.parse(JSON.stringify(value));

/** The driver with its ports in memory. A write is taken as the scripts take it, with no budget. */
async function runOn(replies, request, { journal = [] } = {}) {
  const seen = { journal: [...journal], prompts: [], executions: [], writes: 0 };
  const signal = new AbortController().signal;
  const lease = {
    ...{ signal, windDown: signal, isLive: () => true, abort() {} },
    async commit({ entries, step }) {
      if (++seen.writes > 1000) throw new Error("The driver loops");
      seen.journal.push(...stored([...entries, ...(step?.entries ?? [])]));
      const verdicts = {
        call: ["reserved", 1000, "maxOutputTokens"],
        finish: ["ended"],
        park: ["parked"],
        release: ["released"],
      };
      return { verdict: verdicts[step?.type] ?? ["ok"], readInbox: () => [] };
    },
  };
  const tool = {
    ...{ definition: { name: "pay", input_schema: { type: "object" } }, onCrash: "report", label: [] },
    check: async (args) =>
      args.isWrong ? { ok: false, problem: "Wrong" } : { ok: true, needsApproval: false },
    async run(args, { idempotencyKey }) {
      seen.executions.push({ args, idempotencyKey });
      return { kind: "result", content: "Paid", isError: false };
    },
  };
  const host = {
    model: {
      async call(prompt) {
        const turn = seen.prompts.push(stored(prompt));
        const reply = stored(replies[(turn - 1) % replies.length]);
        // Marks each call, so that running it twice shows.
        for (const [at, { input }] of reply.content.entries()) if (input?.mark) input.mark = `${turn}.${at}`;
        return { kind: "reply", model: MODEL, counts: { input: 1, output: 1 }, simulated: true, ...reply };
      },
    },
    gate: { enter: async () => ({ onQuota() {}, leave() {} }) },
    ...{
      tools: new Map([["pay", tool]]),
      defaultTools: ["pay"],
      defaultModel: MODEL,
      prices: new PriceList(),
    },
    checker: { check: async (schema, value) => findFaults(schema, value) },
    setupFor: () => ({ system: "", tools: [tool.definition] }),
    options: {},
    onMend() {},
  };
  const valid = parseRequest({ task: "Pay", ...request });
  const run = {
    ...{ runRef: "run_1", form: 2, request: valid, limits: effectiveLimits(valid) },
    ...{ attachments: [], journal, inbox: [], depth: 0, workedMs: 0, failures: 0, refusals: 0 },
  };
  return { ...seen, exit: await drive(run, lease, {}, host) };
}

const text = fc.constantFrom("", " ", "Done", '{"ok":', "true}", '{"ok":true}', "\ud83d");
const call = fc.record({
  type: fc.constant("tool_use"),
  id: fc.constantFrom(
    "call_0",
    "call_0",
    "call_1",
    "",
    undefined,
    null,
    7,
    "functions.pay:0",
    "call_run_1_1_1",
  ),
  name: fc.constantFrom("pay", "pay", "pay", "other", "", undefined),
  input: fc.constantFrom(
    { mark: 1 },
    { mark: 1 },
    { mark: 1, "\ud83d": "\ud83d" },
    { isWrong: true },
    [],
    "text",
  ),
});
const block = fc.oneof(
  { weight: 4, arbitrary: call },
  { weight: 3, arbitrary: fc.record({ type: fc.constant("text"), text }) },
  {
    weight: 1,
    arbitrary: fc.constantFrom(
      { type: "thinking", thinking: "", signature: "s" },
      { type: "text" },
      { type: "hologram" },
    ),
  },
);
const stopReason = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom("tool_use", "end_turn") },
  {
    weight: 1,
    arbitrary: fc.constantFrom(
      "pause_turn",
      "stop_sequence",
      "schema_enforcement_failed",
      "max_tokens",
      "refusal",
      "",
      "odd",
    ),
  },
);
const replies = fc.array(fc.record({ content: fc.array(block, { maxLength: 4 }), stopReason }), {
  minLength: 1,
  maxLength: 8,
});
const request = fc.record({
  limits: fc.record({
    maxTurns: fc.integer({ min: 1, max: 12 }),
    maxToolCalls: fc.integer({ min: 0, max: 15 }),
  }),
  resultSchema: fc.constantFrom({ type: "string" }, { type: "object" }),
});

test("whatever the replies, a run ends within its limits, runs no call twice, and sends only valid requests", async () => {
  const reached = { completed: 0, executions: 0 };
  const holds = async (script, asked) => {
    const { exit, journal, prompts, executions } = await runOn(script, asked);
    expect(exit).toEqual({ kind: "ended" });
    expect(journal.at(-1).error ?? "").not.toMatch("changed nothing");
    expect(prompts.length).toBeLessThanOrEqual(asked.limits.maxTurns);
    expect(executions.length).toBeLessThanOrEqual(replay(journal).toolCalls);
    expect(replay(journal).toolCalls).toBeLessThanOrEqual(asked.limits.maxToolCalls);
    expect(new Set(executions.map(({ args }) => args.mark)).size).toBe(executions.length);
    expect(new Set(executions.map(({ idempotencyKey }) => idempotencyKey)).size).toBe(executions.length);
    for (const { model, tools, messages } of prompts) {
      checkRules(asPromptBody({ model, tools, messages }), rulesOf(model));
      expect(JSON.stringify(messages)).not.toMatch(/\\ud[89a-f]/);
    }
    reached.executions += executions.length;
    if (!journal.at(-1).error) reached.completed++;
  };
  await fc.assert(fc.asyncProperty(replies, request, holds), { seed: 11, numRuns: 1500 });
  expect(reached.completed).toBeGreaterThan(100);
  expect(reached.executions).toBeGreaterThan(500);
});

const pay = (id) => ({ type: "tool_use", id, name: "pay", input: {} });

test("two equal ids that an older release journalled end the run, and nothing runs", async () => {
  const turn = {
    type: "turn",
    model: MODEL,
    content: [pay("a"), pay("a")],
    stopReason: "tool_use",
    counts: {},
  };
  const { journal, executions } = await runOn([], {}, { journal: [{ type: "start", model: MODEL }, turn] });
  expect(executions).toEqual([]);
  expect(journal.at(-1).error).toMatch("two tool calls the same id");
});

test("steps that change nothing end the run", async () => {
  // An inbox that turns every step back and yields no item is a fault that no reply can cause.
  const signal = new AbortController().signal;
  const steps = [];
  const lease = {
    ...{ signal, windDown: signal, isLive: () => true },
    async commit({ step }) {
      steps.push(step);
      return { verdict: [step?.type === "finish" ? "ended" : "inbox"], readInbox: () => [] };
    },
  };
  const valid = parseRequest({ task: "Pay" });
  const run = {
    runRef: "run_1",
    request: valid,
    limits: effectiveLimits(valid),
    attachments: [],
    journal: [],
    inbox: [],
    workedMs: 0,
  };
  const host = {
    ...{
      options: {},
      defaultTools: [],
      defaultModel: MODEL,
      prices: new PriceList(),
      setupFor: () => ({ system: "", tools: [] }),
    },
    gate: { enter: async () => ({ leave() {} }) },
  };
  expect(await drive(run, lease, {}, host)).toEqual({ kind: "ended" });
  expect(steps.at(-1).entries[0].error).toMatch("3 steps in a row changed nothing");
});
