import type { Clamp, PromptMend } from "@runlease/contract";
import { shorten } from "@runlease/contract";
import type { SpentCall } from "../usage/settlement.js";
import { settleInterrupted, settleReply, unspent } from "../usage/settlement.js";
import type { Activation, StepResult } from "./activation.js";
import type { ModelFault, ModelOutcome, ModelReply, Prompt } from "./model.js";
import { changeFor } from "./refused-prompt.js";
import { notice } from "./tool-plan.js";
import { usableReply } from "./usable-reply.js";

/** A call that the budgets have room for. */
export interface Reservation {
  prompt: Prompt;
  maxTokens: number;
  /** The limit that set `maxTokens`. */
  clampedBy: Clamp;
  startedMs: number;
}

const MAX_BILLED_WAITS = 10;
const FREE = { input: 0, output: 0 };

function journalReply(agent: Activation, reservation: Reservation, reply: ModelReply, call: SpentCall) {
  const { run, state, host, journal, context } = agent;
  const { maxTokens, clampedBy: by, startedMs } = reservation;
  const settlement = settleReply(
    reply.isWaived ? { ...call, price: call.price && FREE } : call,
    reply.counts,
  );
  const { counts = {}, costNanoUsd } = settlement;
  const { unreadable, content, stopReason, mended, unknownBlocks } = usableReply(
    reply,
    context.callIds,
    `call_${run.runRef.slice(-10)}_${state.turns + 1}`,
  );
  journal.append(
    {
      type: "turn",
      model: reply.model,
      content,
      stopReason,
      mended,
      unknownBlocks,
      counts,
      costNanoUsd,
      durationMs: Math.round(performance.now() - startedMs),
      cut: stopReason === "max_tokens" ? { maxTokens, by } : undefined,
      refusal: reply.refusal,
    },
    { settlement },
  );
  for (const kind of mended ?? []) host.onMend(kind);
  // In the same write as the turn, so that no worker ever sees these calls open with their empty arguments.
  for (const [callId, problem] of agent.state.calls.length > 0 ? unreadable : []) {
    const text = shorten(`The arguments could not be read, so the call did not run. ${problem}`, 4000);
    journal.append({ ...notice(callId, text), unreadable: true });
  }
}

async function afterFault(
  agent: Activation,
  reservation: Reservation,
  failure: ModelFault,
  call: SpentCall,
): StepResult {
  const { run, state, journal, host } = agent;
  const { prompt, maxTokens } = reservation;
  const { fault, type: cause, mayBeBilled, blames } = failure;
  const settlement = mayBeBilled ? settleInterrupted(call, failure.counts) : unspent(call.model);
  const message = shorten(failure.message, 1000);
  const { model, counts, costNanoUsd } = settlement;
  const unseen = state.messages.some(({ role }) => role === "assistant") ? [] : run.attachments;
  const change = changeFor(blames, {
    prompt,
    maxTokens,
    unseen,
    newThread: `${run.runRef}:${journal.length}`,
  });
  const entry = { type: "fault" as const, cause, message, model, counts, costNanoUsd, ...change };

  // A refusal that cost nothing can be repeated for long, so it has an entry only if it proves to be the run's.
  if (mayBeBilled) journal.append(entry, { settlement });
  else journal.settle(settlement);
  // Bedrock can throttle a stream that has begun. That may be billed, so it is waited out only so often.
  if (
    mayBeBilled
      ? fault === "throttled" && journal.refusals < MAX_BILLED_WAITS
      : fault === "throttled" || fault === "overloaded"
  ) {
    return agent.waitOutRefusal();
  }
  if (fault === "aborted") return undefined;
  const mayBeAccount = fault === "account" || fault === "forbidden" || (fault === "rejected" && !blames);
  const isAccount = mayBeAccount && (await host.isAccountFault(failure, prompt.model));
  if (isAccount === true) return agent.handBack("provider");
  if (!mayBeBilled) journal.append(entry);
  if (isAccount === "unknown") return agent.retryLater();

  if (change) {
    host.onMend(blames?.part as PromptMend);
    return undefined;
  }
  if (fault === "too-long")
    return agent.fail("LIMIT_REACHED", `The prompt is too large for the model: ${message}`);
  if (fault === "rejected" || fault === "forbidden") {
    return agent.fail("INVALID_INPUT", `The provider rejected the request: ${message}`);
  }
  return agent.retryLater(failure.retryAfterMs);
}

/** Puts what the call cost in place of its reservation, and journals what came of it. */
export async function settleCall(
  agent: Activation,
  reservation: Reservation,
  outcome: ModelOutcome,
): StepResult {
  const answeredBy = outcome.kind === "reply" ? outcome.model : undefined;
  const billed = agent.host.prices.billed(reservation.prompt.model, answeredBy, outcome.surcharge);
  const call = { maxTokens: reservation.maxTokens, simulated: outcome.simulated, ...billed };
  if (outcome.kind === "fault") return afterFault(agent, reservation, outcome, call);
  journalReply(agent, reservation, outcome, call);
  return undefined;
}
