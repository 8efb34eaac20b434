import fc from "fast-check";
import { expect, test } from "vitest";
import { emptyState } from "../journal/agent-state.js";
import { planTools } from "./plan-tools.js";

/** Plans calls to the one tool `pay`, whose arguments say what its check answers. */
function plan(calls, { onCrash = "ask", unresolved = [], isInstalled = true } = {}) {
  const check = async ({ isWrong, isLarge = false }) =>
    isWrong ? { ok: false, problem: "Wrong amount" } : { ok: true, needsApproval: isLarge };
  const open = calls.map((call, at) => ({ callId: `c${at}`, name: "pay", arguments: {}, ...call }));
  const tools = new Map(isInstalled ? [["pay", { onCrash, check }]] : []);
  return planTools({
    run: { runRef: "run_1", request: { space: "default" } },
    state: { ...emptyState, turns: 3, calls: open, unresolved },
    setup: { tools: [{ name: "pay" }] },
    toolFor: (name) => tools.get(name),
  });
}

const started = { idempotencyKey: "old" };
const earlier = [{ name: "pay", arguments: {}, ...started }];

test.each([
  ["a new call runs under a key of its own", {}, {}, { type: "run", idempotencyKey: "run_1-3-0" }],
  [
    "wrong arguments are answered",
    { arguments: { isWrong: true } },
    {},
    { result: { content: "Wrong amount" } },
  ],
  ["a tool that was not offered is refused", { name: "steal" }, {}, { result: { isError: true } }],
  ["a tool that this worker lacks is left to another", {}, { isInstalled: false }, { type: "lacking" }],
  ["a large payment asks", { arguments: { isLarge: true } }, {}, { type: "ask", kind: "approval" }],
  ["an interrupted call asks", started, {}, { type: "ask", kind: "tool-outcome" }],
  ["or runs under its old key", started, { onCrash: "retry" }, { type: "run", ...started }],
  ["or is reported", started, { onCrash: "report" }, { result: { unresolved: true } }],
  ["a call whose tool has changed asks", { isRetooled: true }, {}, { type: "ask", kind: "approval" }],
  [
    "also where it was safe to repeat",
    { ...started, isRetooled: true },
    { onCrash: "retry" },
    { type: "ask", kind: "tool-outcome" },
  ],
  ["a repeat of an unresolved call asks", {}, { unresolved: earlier }, { type: "ask", kind: "approval" }],
  [
    "and once approved has the old key",
    { approved: true },
    { unresolved: earlier },
    { type: "run", ...started },
  ],
])("%s", async (_, call, options, expected) => {
  expect(await plan([call], options)).toMatchObject([expected]);
});

test("each open call gets one plan, and none that needs a person runs without one", async () => {
  const call = fc.record(
    {
      arguments: fc.record({ isWrong: fc.boolean(), isLarge: fc.boolean() }),
      idempotencyKey: fc.uuid(),
      approved: fc.boolean(),
      asked: fc.constantFrom("approval", "tool-outcome"),
      result: fc.constant({ content: "Paid" }),
    },
    { requiredKeys: ["arguments"] },
  );
  const property = fc.asyncProperty(
    fc.array(call),
    fc.constantFrom("ask", "retry", "report"),
    async (calls, onCrash) => {
      const plans = await plan(calls, { onCrash });
      expect(plans.map((each) => each.call.callId)).toEqual(
        calls.flatMap(({ result }, at) => (result ? [] : `c${at}`)),
      );
      const runs = plans.filter(({ type }) => type === "run");
      expect(new Set(runs.map((each) => each.idempotencyKey)).size).toBe(runs.length);
      for (const { call: each, idempotencyKey } of runs) {
        expect(each.asked).toBeUndefined();
        if (each.idempotencyKey)
          expect([idempotencyKey, each.approved || onCrash === "retry"]).toEqual([each.idempotencyKey, true]);
        else expect(!each.arguments.isWrong && (each.approved || !each.arguments.isLarge)).toBe(true);
      }
    },
  );
  await fc.assert(property, { seed: 12, numRuns: 500 });
});
