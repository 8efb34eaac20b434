import { effectiveLimits } from "@runlease/contract";
import fc from "fast-check";
import { expect, test } from "vitest";
import { emptyState } from "../journal/agent-state.js";
import { apply, replay } from "../journal/state.js";
import { findFaults } from "../schema/validate.js";
import { judgeAnswer } from "./judge.js";
import { nextStep } from "./next-step.js";

const resultSchema = { type: "object", required: ["ok"] };
const runOf = (limits = {}, form = 2) => ({
  form,
  request: { resultSchema },
  limits: effectiveLimits({ limits }),
});
const turn = (stopReason, ...content) => ({ type: "turn", stopReason, content, counts: {} });
const text = (words) => ({ type: "text", text: words });
const call = (id) => ({ type: "tool_use", id, name: "pay", input: { id } });
const calls = turn("tool_use", call("a"), call("b"));
const intent = { type: "intent", callId: "a", idempotencyKey: "key" };
const split = turn("end_turn", text('{"ok":'), text("true}"));

async function stepOf(state, run) {
  const step = nextStep(state, run);
  if (step.type !== "judge") return step;
  return nextStep(
    state,
    run,
    await judgeAnswer(state, run, async (schema, value) => findFaults(schema, value)),
  );
}

test.each([
  ["a new run calls the model", [], runOf(), { type: "call" }],
  ["a valid answer completes", [turn("end_turn", text('{"ok":1}'))], runOf(), { type: "complete" }],
  ["an invalid one is repaired", [turn("end_turn", text("{}"))], runOf(), { type: "repair" }],
  ["an answer in pieces is joined", [split], runOf(), { type: "complete", answer: "whole" }],
  ["but not in form 1", [split], runOf({}, 1), { type: "repair" }],
  ["a paused turn goes on", [turn("pause_turn", text("So"))], runOf(), { type: "call" }],
  ["a refusal ends the run", [turn("refusal")], runOf(), { errorCode: "REFUSED" }],
  ["a cut reply runs no tool", [turn("max_tokens", call("a"))], runOf(), { errorCode: "LIMIT_REACHED" }],
  ["calls are run", [calls], runOf({ maxToolCalls: 2 }), { type: "tools" }],
  ["unless they pass maxToolCalls", [calls], runOf({ maxToolCalls: 1 }), { errorCode: "LIMIT_REACHED" }],
  [
    "or no turn is left to read their results",
    [calls],
    runOf({ maxTurns: 1 }),
    { errorCode: "LIMIT_REACHED" },
  ],
  ["a call that was started is seen through", [calls, intent], runOf({ maxTurns: 1 }), { type: "tools" }],
])("%s", async (_, entries, run, step) => {
  expect(await stepOf(replay(entries), run)).toMatchObject(step);
});

test("whatever the model replies, following the steps ends the run within its limits", async () => {
  const block = fc.oneof(
    fc.constantFrom("", "{}", '{"ok":1}').map(text),
    fc.constantFrom("a", "b").map(call),
  );
  const stopReason = fc.constantFrom(
    "tool_use",
    "tool_use",
    "end_turn",
    "pause_turn",
    "max_tokens",
    "unheard_of",
  );
  const replies = fc.array(fc.tuple(stopReason, fc.array(block, { maxLength: 3 })), { minLength: 1 });
  const limits = fc.record({
    maxTurns: fc.integer({ min: 1, max: 8 }),
    maxToolCalls: fc.integer({ min: 1, max: 8 }),
  });

  const property = fc.asyncProperty(replies, limits, async (script, given) => {
    let state = emptyState;
    for (let steps = 0; steps <= 2 * given.maxTurns; steps++) {
      const step = await stepOf(state, runOf(given));
      if (step.type === "complete" || step.type === "fail") return;
      const [reason, content] = script[state.turns % script.length];
      const entries = {
        call: [turn(reason, ...content)],
        tools: state.calls.map(({ callId }) => ({ type: "result", callId, content: "Paid" })),
        repair: [step],
      };
      state = entries[step.type].reduce(apply, state);
      expect(state.turns).toBeLessThanOrEqual(given.maxTurns);
      expect(state.toolCalls).toBeLessThanOrEqual(given.maxToolCalls);
    }
    expect.unreachable("The run did not end");
  });
  await fc.assert(property, { seed: 12, numRuns: 500 });
});
