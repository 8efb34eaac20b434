import type { EffectiveLimits, RunErrorCode, TurnEntry } from "@runlease/contract";
import { isSharedCap, shorten } from "@runlease/contract";
import type { AgentState } from "../journal/agent-state.js";
import { isUntouched } from "../journal/calls.js";
import { turnKind, WINDOW_FILLED } from "../journal/turns.js";
import type { Judgement } from "./judge.js";
import type { ClaimedRun } from "./ports.js";

const MAX_REPAIRS = 2;
const MAX_RESENDS = 5;
const MAX_EQUAL_FAILURES = 5;

export const REPAIR_INTRO = "That answer does not fit the result schema:";

export type NextStep =
  /** After `judge`, ask again with what the result schema says of the answer. */
  | { type: "call" | "tools" | "judge" }
  | { type: "complete"; answer?: "whole" }
  | { type: "repair"; text: string }
  | { type: "fail"; errorCode: RunErrorCode; error: string };

type Run = Pick<ClaimedRun, "limits">;

const fail = (errorCode: RunErrorCode, error: string): NextStep => ({ type: "fail", errorCode, error });

export const limitError = (limits: EffectiveLimits, name: keyof EffectiveLimits) =>
  `The run reached its limit ${name} (${limits[name]}). Retry it with a higher one to go on.`;

function afterHalt({ stopReason, refusal, cut }: TurnEntry, limits: EffectiveLimits): NextStep | undefined {
  switch (stopReason) {
    case "refusal": {
      const detail = [refusal?.category, refusal?.explanation].filter(Boolean).join(": ");
      return fail("REFUSED", `The model refused${detail ? ` (${shorten(detail, 500)})` : ""}.`);
    }
    case "max_tokens": {
      const by = cut?.by ?? "maxOutputTokens";
      // A shared cap has run out, not anything of the run's own, so the turn is asked for again.
      return isSharedCap(by) ? undefined : fail("LIMIT_REACHED", limitError(limits, by));
    }
    case WINDOW_FILLED:
      // The next call compacts first, or fails.
      return undefined;
    default:
      return fail(
        "PROVIDER_FAILURE",
        `The provider stopped for a reason that is unknown here: ${stopReason}.`,
      );
  }
}

function afterAnswer(state: AgentState, answer: Judgement): NextStep {
  if (answer.faults.length === 0) return { type: "complete", answer: answer.rule };
  if (state.repairs >= MAX_REPAIRS) {
    const faults = shorten(answer.faults.join(" "), 1000);
    return fail(
      "PROVIDER_FAILURE",
      `The model gave no valid result after ${MAX_REPAIRS} repair turns: ${faults}`,
    );
  }
  const faults = answer.faults.map((fault) => `- ${fault}`).join("\n");
  const text = `${REPAIR_INTRO}\n${faults}\nAnswer again with only the corrected result.`;
  return { type: "repair", text: text.toWellFormed() };
}

function afterReply(state: AgentState, run: Run, judgement: Judgement | undefined) {
  const { reply } = state;
  if (!reply) return undefined;
  const kind = turnKind(reply);
  if (kind === "answer") return judgement ? afterAnswer(state, judgement) : ({ type: "judge" } as const);
  if (kind === "halted") return afterHalt(reply, run.limits);
  if (state.resends <= MAX_RESENDS) return undefined;
  return fail(
    "PROVIDER_FAILURE",
    `${state.resends} turns in a row ended unusably, with ${reply.stopReason}.`,
  );
}

/** Calls that the run cannot get past, however many turns it is given. */
function stuckCalls({ calls, failedCalls }: AgentState): NextStep | undefined {
  // Ids are made unique before they are journalled, so only a turn that an older release wrote has this.
  if (calls.length > 1 && new Set(calls.map(({ callId }) => callId)).size < calls.length) {
    const advice = 'Check which of them ran, and retry with "fresh": true.';
    return fail("PROVIDER_FAILURE", `The provider gave two tool calls the same id. ${advice}`);
  }
  const stuck = calls.length === 0 && failedCalls?.find(([, { turns }]) => turns >= MAX_EQUAL_FAILURES)?.[1];
  if (!stuck) return undefined;
  const what = `The model made the same failing call to "${shorten(stuck.name, 80)}" ${stuck.turns} times`;
  return fail(
    "PROVIDER_FAILURE",
    `${what}, with no call succeeding in between. The run's messages show the error.`,
  );
}

/** What a run that has begun does next. Starting, resuming and waking all come through here. */
export function nextStep(state: AgentState, run: Run, judgement?: Judgement): NextStep {
  const { limits } = run;
  const settled = afterReply(state, run, judgement) ?? stuckCalls(state);
  if (settled && settled.type !== "repair") return settled;
  // This comes before the tools: their effects would be for a model that is never to see the results.
  if (state.turns >= limits.maxTurns && !state.calls.some((call) => call.idempotencyKey || call.childRef)) {
    return fail("LIMIT_REACHED", limitError(limits, "maxTurns"));
  }
  if (settled) return settled;
  if (state.calls.length === 0) return { type: "call" };
  const toolCalls = state.toolCalls + state.calls.filter(isUntouched).length;
  if (toolCalls > (limits.maxToolCalls ?? Infinity)) {
    return fail("LIMIT_REACHED", limitError(limits, "maxToolCalls"));
  }
  return { type: "tools" };
}
