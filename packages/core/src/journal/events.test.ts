import { decodeRunEventLine, encodeRunEventLine } from "@runlease/contract";
import fc from "fast-check";
import { expect, test } from "vitest";
import { EventProjection } from "./events.js";
import { replay } from "./state.js";

const count = fc.option(fc.nat(1000), { nil: undefined });
const counts = fc.record({
  input: count,
  output: count,
  cacheRead: count,
  cacheWrite: count,
  reasoning: count,
});
const stopReason = fc.constantFrom(
  "end_turn",
  "max_tokens",
  "refusal",
  "pause_turn",
  "schema_enforcement_failed",
);
const fate = fc.constantFrom("run", "crash", "approve", "deny", "spawn");
const call = fc.record({ fate, input: fc.jsonValue({ maxDepth: 2, stringUnit: "binary" }) });

const step = fc.oneof(
  fc.record({ type: fc.constant("calls"), calls: fc.array(call, { minLength: 1, maxLength: 3 }), counts }),
  fc.record({ type: fc.constant("turn"), stopReason, counts, hasCall: fc.boolean() }),
  fc.record({
    type: fc.constant("fault"),
    model: fc.constant("m"),
    counts: fc.option(counts, { nil: undefined }),
  }),
  fc.constantFrom(
    { type: "lost" },
    { type: "repair", text: "r" },
    { type: "steer", texts: ["s"] },
    { type: "retry" },
  ),
);

function afterCall(fate, callId) {
  const [intent, result] = [
    { type: "intent", callId, idempotencyKey: callId },
    { type: "result", callId, content: "ok" },
  ];
  const ask = (kind) => ({ type: "ask", calls: [{ callId, name: "tool", kind }] });
  const decide = (decision) => ({ type: "decision", callId, decision });
  return {
    run: [intent, result],
    crash: [intent, { type: "lost" }, ask("tool-outcome"), decide("resolve")],
    approve: [ask("approval"), decide("approve"), intent, result],
    deny: [ask("approval"), decide("deny")],
    spawn: [
      { type: "spawn", callId, childRef: callId },
      { ...result, childRef: callId },
    ],
  }[fate];
}

function entriesOf(step, at) {
  const use = (index, input) => ({ type: "tool_use", id: `${at}.${index}`, name: "tool", input });
  if (step.type === "turn") return [{ ...step, model: "m", content: step.hasCall ? [use(0, {})] : [] }];
  if (step.type !== "calls") return [step];
  const content = step.calls.map(({ input }, index) => use(index, input));
  const turn = { type: "turn", model: "m", stopReason: "tool_use", counts: step.counts, content };
  return [turn, ...step.calls.flatMap(({ fate }, index) => afterCall(fate, `${at}.${index}`))];
}

/** A journal that is cut anywhere, as a cancel cuts it. */
const journal = fc
  .tuple(fc.array(step, { maxLength: 8 }), fc.nat(4))
  .map(([steps, cut]) =>
    [{ type: "start", model: "m" }, ...steps.flatMap(entriesOf)].slice(0, -cut || undefined),
  );

const ENDINGS = [
  [undefined, undefined, 0, "Completed"],
  ["LIMIT_REACHED", undefined, 3, "StepBudget"],
  ["LIMIT_REACHED", "deadline", 3, "StepBudget"],
  ["REFUSED", undefined, 3, "Refused"],
  ["INVALID_INPUT", "unrouted", 3, "NoLocalExecutor"],
  ["REFUSED", "expired", 4, "ApprovalRequired"],
  ["INVALID_INPUT", undefined, 1],
  ["PROVIDER_FAILURE", "attempts", 1],
  ["RUNNER_LOST", "lost", 1],
  ["CANCELLED", "parent", 1],
];

function holds(rule) {
  const property = fc.property(journal, fc.constantFrom(...ENDINGS), (entries, ending) => {
    const [errorCode, cause] = ending;
    const projection = new EventProjection({});
    const record = { errorCode, error: errorCode && "why", toolCalls: replay(entries).toolCalls };
    const events = [...entries.flatMap((entry) => projection.add(entry)), ...projection.end(record, cause)];
    const of = (kind) => events.filter((event) => event.kind === kind);
    rule({ events, of, ending, stored: (type) => entries.filter((entry) => entry.type === type) });
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
}

test("one Route opens, one Terminal closes, and each turn is its Turn, its ToolCalls and its Usage", () =>
  holds(({ events }) => {
    const word = ({ kind, final_usage, turn_stop }) =>
      final_usage === false ? "Partial" : turn_stop === "ToolCalls" ? "Calling" : kind;
    const grammar = /^Route( Turn Usage| Calling( ToolCall)+ Usage| Partial| Approval| Child)* Terminal$/;
    expect(events.map(word).join(" ")).toMatch(grammar);
  }));

test("turns count from 1, and an interrupted call has the number of the turn that it would have been", () =>
  holds(({ events }) => {
    let turns = 0;
    for (const event of events.filter((each) => "turn" in each)) {
      if (event.kind === "Turn") turns++;
      expect(event.turn).toBe(event.final_usage === false ? turns + 1 : turns);
    }
  }));

test("each park, child and reported count is there once", () =>
  holds(({ of, stored }) => {
    const childRefs = (items) => items.map(({ childRef }) => childRef);
    expect(of("Approval")).toHaveLength(stored("ask").length);
    expect(childRefs(of("Child"))).toEqual(childRefs(stored("spawn")));
    const sum = (items, name) => items.reduce((total, item) => total + (item?.[name] ?? 0), 0);
    const reported = [...stored("turn"), ...stored("fault")].map((entry) => entry.counts);
    expect(sum(of("Usage"), "output_tokens")).toBe(sum(reported, "output"));
    const whole = reported.filter((each) => each?.input !== undefined);
    expect(sum(of("Usage"), "input_tokens")).toBe(
      sum(whole, "input") + sum(whole, "cacheRead") + sum(whole, "cacheWrite"),
    );
  }));

test("the Terminal has the ending's status, and either a stop reason or an error", () =>
  holds(({ events, ending: [, , status, reason] }) => {
    const { exit_status, stop_reason, error } = events.at(-1);
    expect([exit_status, stop_reason, error]).toEqual([status, reason, reason ? undefined : "why"]);
  }));

test("a line is flat and sorted, has no null, and decodes to its event", () =>
  holds(({ events }) => {
    for (const event of events.filter(({ kind }) => kind !== "Child")) {
      const line = encodeRunEventLine({ schema_version: 1, event });
      const flat = JSON.parse(line);
      expect(flat).toEqual({ ...event, schema_version: 1 });
      expect(Object.keys(flat)).toEqual(Object.keys(flat).sort());
      expect(line).not.toContain("\n");
      expect(decodeRunEventLine(line)).toEqual({ schema_version: 1, event });
    }
  }));

test("a task's run names the task and its version", () => {
  const events = new EventProjection({ taskId: "report", taskVersion: 2 }).end({ toolCalls: 0 }, undefined);
  expect(events.map(({ protocol }) => protocol)).toEqual(["report@2", "report@2"]);
});

test("the decoder ignores new fields, and names what it cannot read", () => {
  const decode = (change) =>
    decodeRunEventLine(JSON.stringify({ kind: "Approval", actions: [], schema_version: 1, ...change }));
  expect(decode({ later: true }).event).toEqual({ kind: "Approval", actions: [] });
  expect(() => decode({ schema_version: 2 })).toThrow("schema_version");
  expect(() => decode({ kind: "Other" })).toThrow("kind");
  expect(() => decode({ actions: null })).toThrow("actions");
  expect(() => decodeRunEventLine("{")).toThrow("not JSON");
});
