import fc from "fast-check";
import { expect, test } from "vitest";
import { emptyState } from "./agent-state.js";
import { apply, replay } from "./state.js";
import { repeatedKey, unresolvedCalls } from "./unresolved.js";

const turn = (...ids) => ({
  type: "turn",
  stopReason: ids.length > 0 ? "tool_use" : "end_turn",
  counts: { input: 1, output: 1 },
  content: [
    { type: "text", text: "So." },
    ...ids.map((id) => ({ type: "tool_use", id, name: "pay", input: { id } })),
  ],
});
const intent = (callId) => ({ type: "intent", callId, idempotencyKey: `key-${callId}` });
const result = (callId) => ({ type: "result", callId, content: `Paid ${callId}` });
const decision = (callId, what) => ({ type: "decision", callId, decision: what });

function frozen(value) {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

const callId = fc.constantFrom("a", "b", "c");
const anyEntry = fc.oneof(
  fc.subarray(["a", "b", "c"]).map((ids) => turn(...ids)),
  callId.map(intent),
  callId.map(result),
  callId.map((id) => ({ ...result(id), isError: true, notice: true, unresolved: true })),
  callId.map((id) => ({ type: "ask", calls: [{ callId: id, kind: "approval" }] })),
  callId.map((id) => ({ type: "spawn", callId: id, childRef: `run_${id}` })),
  fc.tuple(callId, fc.constantFrom("approve", "deny", "resolve")).map(([id, what]) => decision(id, what)),
  fc.constantFrom({ type: "steer", texts: ["Also this."] }, { type: "lost" }, { type: "retry" }),
);

/** Calls `check` with the states before and after each entry. The driver journals no turn while calls are open. */
function forEveryStep(check) {
  const property = fc.property(fc.array(anyEntry, { maxLength: 60, size: "max" }), (entries) => {
    let state = emptyState;
    for (const entry of entries) {
      if (entry.type === "turn" && state.calls.length > 0) continue;
      const next = apply(frozen(state), frozen(entry));
      check(state, next, entry);
      state = next;
    }
  });
  fc.assert(property, { seed: 12, numRuns: 200 });
}

test("messages are only ever added, and counts only rise", () => {
  forEveryStep((before, after) => {
    expect(before.messages.every((message, at) => after.messages[at] === message)).toBe(true);
    expect(after.turns >= before.turns && after.toolCalls >= before.toolCalls).toBe(true);
  });
});

test("the message after a turn's calls begins with one result for each, in their order", () => {
  forEveryStep((before, after) => {
    if (before.calls.length === 0) return;
    const added = after.messages.slice(before.messages.length);
    if (after.calls.length > 0) return expect(added).toEqual([]);
    expect(added[0].content.map((block) => block.tool_use_id ?? block.text)).toEqual([
      ...before.calls.map((call) => call.callId),
      ...before.heldSteering.map(({ text }) => text),
    ]);
  });
});

test("a call's result never changes", () => {
  forEveryStep((before, after) => {
    const results =
      after.calls.length > 0 ? after.calls.map((call) => call.result) : after.messages.at(-1)?.content;
    for (const [at, call] of before.calls.entries()) if (call.result) expect(results[at]).toBe(call.result);
  });
});

test("an approval allows one execution", () => {
  const approved = replay([turn("a"), decision("a", "approve")]);
  expect(approved.calls[0].approved).toBe(true);
  expect(apply(approved, intent("a")).calls[0].approved).toBe(false);
});

test("a call that was started stays unresolved through a denial, until a repeat under its key succeeds", () => {
  const started = replay([turn("a"), intent("a"), { type: "lost" }]);
  expect(unresolvedCalls(started)).toMatchObject([{ callId: "a" }]);
  const askedAgain = [decision("a", "deny"), turn("a")].reduce(apply, started);
  expect(repeatedKey(askedAgain, askedAgain.calls[0])).toBe("key-a");
  expect(unresolvedCalls([intent("a"), result("a")].reduce(apply, askedAgain))).toEqual([]);
});
