import { getEventListeners, once } from "node:events";
import { ThreadChecker } from "@runlease/core/checking";
import { pino } from "pino";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { checkConfig } from "../config/config.js";
import { openToolbox } from "./toolbox.js";

const caller = { runRef: "run-1", space: "default", context: { tier: "gold" } };
const callWith = (signal = new AbortController().signal) => ({ ...caller, idempotencyKey: "key-1", signal });
const open = (config) =>
  openToolbox(checkConfig(config), {
    log: pino({ level: "silent" }),
    env: {},
    checker: new ThreadChecker(),
    slots: 8,
  });
const toolOf = async (fields) =>
  (await open({ tools: [{ name: "t", execute() {}, ...fields }] })).tools.get("t");
const never = () => new Promise(() => {});

async function settle(promise, ms) {
  await vi.advanceTimersByTimeAsync(ms);
  return promise;
}

beforeEach(() => vi.useFakeTimers());
afterEach(() => {
  expect(vi.getTimerCount()).toBe(0);
  vi.useRealTimers();
});

test("every tool is a default unless the config says otherwise", async () => {
  const tools = ["a", "b"].map((name) => ({ name, execute() {} }));
  const all = await open({ tools });
  expect(all.defaultTools).toEqual(["a", "b"]);
  expect(all.tools.get("a")).toMatchObject({
    onCrash: "ask",
    label: [],
    definition: { input_schema: { type: "object" } },
  });
  expect((await open({ tools, defaultTools: [] })).defaultTools).toEqual([]);
});

test.each([[{ type: "object", properties: { cents: { type: "integer" } } }], [z.object({ cents: z.int() })]])(
  "invalid arguments are named and never executed: %#",
  async (inputSchema) => {
    const execute = vi.fn();
    const tool = await toolOf({ inputSchema, execute });
    expect(await tool.check({ cents: "1" }, caller)).toEqual({
      ok: false,
      problem: expect.stringContaining("cents"),
    });
    expect(await tool.run({ cents: "1" }, callWith())).toMatchObject({ isError: true });
    expect(execute).not.toHaveBeenCalled();
  },
);

test("zod's defaults and transforms reach the rule and the tool", async () => {
  const tool = await toolOf({
    inputSchema: z.object({
      cents: z.string().transform(async (text) => Number(text)),
      unit: z.string().default("usd"),
    }),
    needsApproval: async ({ cents }, { context }) => cents === 500 && context.tier === "gold",
    execute: (args, { idempotencyKey }) => ({ ...args, idempotencyKey }),
  });
  expect(await tool.check({ cents: "500" }, caller)).toEqual({ ok: true, needsApproval: true });
  expect(await tool.check({ cents: "5" }, caller)).toEqual({ ok: true, needsApproval: false });
  const { content } = await tool.run({ cents: "5" }, callWith());
  expect(JSON.parse(content)).toEqual({ cents: 5, unit: "usd", idempotencyKey: "key-1" });
});

test.each([[{ type: "object" }], [z.looseObject({})]])("user code gets copies: %#", async (inputSchema) => {
  const meddle = (args, { context }) => {
    args.list.push(2);
    context.tier = "changed";
    return false;
  };
  const tool = await toolOf({ inputSchema, needsApproval: meddle, execute: meddle });
  const args = { list: [1] };
  expect(await tool.check(args, caller)).toEqual({ ok: true, needsApproval: false });
  expect((await tool.run(args, callWith())).content).toBe("false");
  expect([args, caller.context]).toEqual([{ list: [1] }, { tier: "gold" }]);
});

test.each([[never], [() => JSON.parse("{")]])(
  "a rule that hangs or throws asks a person: %#",
  async (needsApproval) => {
    const tool = await toolOf({ needsApproval });
    expect(await settle(tool.check({}, caller), 10_000)).toEqual({ ok: true, needsApproval: true });
  },
);

test("a timeout fires the signal, and a late rejection is handled", async () => {
  const seen = [];
  const execute = async (_args, { signal }) => {
    await once(signal, "abort");
    seen.push(signal.reason.name);
    throw new Error("late");
  };
  const tool = await toolOf({ execute });
  expect(await settle(tool.run({}, callWith()), 60_000)).toEqual({ kind: "timeout", timeoutMs: 60_000 });
  expect(seen).toEqual(["TimeoutError"]);
});

test.each([
  [
    "returns",
    (resolve) => setTimeout(resolve, 300, "done"),
    { kind: "result", content: "done", isError: false },
  ],
  ["rejects", (_resolve, reject) => reject(new Error("aborted")), { kind: "interrupted" }],
  ["stays silent", () => {}, { kind: "interrupted" }],
])("after an abort, a tool that %s", async (_what, react, outcome) => {
  const run = new AbortController();
  const execute = (_args, { signal }) =>
    new Promise((resolve, reject) => {
      signal.addEventListener("abort", () => react(resolve, reject));
      run.abort();
    });
  const tool = await toolOf({ execute, timeoutMs: 500 });
  expect(await settle(tool.run({}, callWith(run.signal)), 1_000)).toEqual(outcome);
});

test("an abort before the tool's own code starts nothing", async () => {
  const execute = vi.fn();
  const tool = await toolOf({ execute });
  expect(await tool.run({}, callWith(AbortSignal.abort()))).toEqual({ kind: "interrupted" });
  const run = new AbortController();
  const outcome = tool.run({}, callWith(run.signal));
  run.abort();
  expect(await outcome).toEqual({ kind: "interrupted" });
  expect(execute).not.toHaveBeenCalled();
});

test("parallel calls leave no listener on the run's signal", async () => {
  const tool = await toolOf({ execute: () => JSON.parse("{") });
  const context = callWith();
  const outcomes = await Promise.all(Array.from({ length: 30 }, () => tool.run({}, context)));
  expect(outcomes.every(({ isError }) => isError)).toBe(true);
  expect(getEventListeners(context.signal, "abort")).toEqual([]);
});
