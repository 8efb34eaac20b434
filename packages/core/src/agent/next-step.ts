import type { TurnEntry } from "../journal/entries.js";
import { type AgentState, answerText, isUntouched, turnKind } from "../journal/state.js";
import { checkAnswer } from "../policy/result.js";
import type { JsonSchema } from "../run/json.js";
import type { EffectiveLimits } from "../run/limits.js";
import type { RunErrorCode } from "../run/record.js";
import { shorten } from "../run/text.js";

const MAX_REPAIRS = 2;
const MAX_RESENDS = 5;

export type NextStep =
  | { type: "call" | "tools" | "complete" }
  | { type: "repair"; text: string }
  | { type: "fail"; errorCode: RunErrorCode; error: string };

const fail = (errorCode: RunErrorCode, error: string): NextStep => ({ type: "fail", errorCode, error });

export const limitError = (limits: EffectiveLimits, name: keyof EffectiveLimits) =>
  `The run reached its limit ${name} (${limits[name]}). Retry it with a higher one to go on.`;

function afterHalt({ stopReason, refusal, cut }: TurnEntry, limits: EffectiveLimits): NextStep | undefined {
  switch (stopReason) {
    case "refusal": {
      const detail = [refusal?.category, refusal?.explanation].filter(Boolean).join(": ");
      return fail("REFUSED", `The model refused${detail ? ` (${shorten(detail, 500)})` : ""}.`);
    }
    case "max_tokens":
      // The space's day has run out, not anything of the run's own, so the turn is asked for again.
      if (cut?.by === "maxCostUsdPerDay") return undefined;
      return fail("LIMIT_REACHED", limitError(limits, cut?.by ?? "maxOutputTokens"));
    case "model_context_window_exceeded":
      return fail("LIMIT_REACHED", "The conversation filled the model's context window.");
    default:
      return fail(
        "PROVIDER_FAILURE",
        `The provider stopped for a reason that is unknown here: ${stopReason}.`,
      );
  }
}

function afterAnswer(state: AgentState, turn: TurnEntry, resultSchema: JsonSchema): NextStep {
  const answer = checkAnswer(answerText(turn), resultSchema);
  if (answer.ok) return { type: "complete" };
  if (state.repairs >= MAX_REPAIRS) {
    const faults = shorten(answer.faults.join(" "), 1000);
    return fail(
      "PROVIDER_FAILURE",
      `The model gave no valid result after ${MAX_REPAIRS} repair turns: ${faults}`,
    );
  }
  const faults = answer.faults.map((fault) => `- ${fault}`).join("\n");
  const text = `That answer does not fit the result schema:\n${faults}\nAnswer again with only the corrected result.`;
  return { type: "repair", text: text.toWellFormed() };
}

function afterReply(state: AgentState, limits: EffectiveLimits, resultSchema: JsonSchema) {
  const { reply } = state;
  if (!reply) return undefined;
  const kind = turnKind(reply);
  if (kind === "answer") return afterAnswer(state, reply, resultSchema);
  if (kind === "halted") return afterHalt(reply, limits);
  if (state.resends <= MAX_RESENDS) return undefined;
  return fail(
    "PROVIDER_FAILURE",
    `${state.resends} turns in a row ended unusably, with ${reply.stopReason}.`,
  );
}

/** What a run that has begun does next. Starting, resuming and waking all come through here. */
export function nextStep(state: AgentState, limits: EffectiveLimits, resultSchema: JsonSchema): NextStep {
  const settled = afterReply(state, limits, resultSchema);
  if (settled && settled.type !== "repair") return settled;
  // This comes before the tools: their effects would be for a model that is never to see the results.
  if (state.turns >= limits.maxTurns && state.calls.every(isUntouched)) {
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
