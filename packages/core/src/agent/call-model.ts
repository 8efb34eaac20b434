import type { Clamp } from "../journal/entries.js";
import { shorten } from "../run/text.js";
import { type PromptSize, planCall, recounted } from "../usage/call-plan.js";
import { findPrice } from "../usage/prices.js";
import { type SpentCall, settleInterrupted, settleReply, unspent } from "../usage/settlement.js";
import { type Activation, exitOf, type Progress } from "./activation.js";
import type { ModelFault, ModelReply, Prompt } from "./model.js";
import { limitError } from "./next-step.js";
import type { Verdict } from "./ports.js";
import { promptOf, sizeOf } from "./prompt.js";

/** A refusal before any output reports its usage, and is billed only in these categories. */
const BILLED_REFUSALS = ["bio", "frontier_llm", "reasoning_extraction"];

async function reserve(agent: Activation, prompt: Prompt, size: PromptSize): Promise<Verdict> {
  const { run, state, host, journal, lease } = agent;
  const cut = state.reply?.cut;
  const cutTodayAt = cut?.by === "maxCostUsdPerDay" ? cut.maxTokens : 0;
  const plan = planCall(size, run.limits, findPrice(prompt.model, host.prices), cutTodayAt);
  const verdict = await journal.commit({ type: "call", plan });
  if (verdict[0] !== "recount") return verdict;
  const count = await host.model.countTokens(prompt, lease.windDown);
  return lease.windDown.aborted ? ["ok"] : reserve(agent, prompt, recounted(size, count));
}

function withoutCall(agent: Activation, verdict: Verdict, model: string): Progress {
  if (verdict[0] === "exhausted" && verdict[1] !== "maxCostUsdPerDay") {
    return agent.fail("LIMIT_REACHED", limitError(agent.run.limits, verdict[1]));
  }
  if (verdict[0] !== "unpriced") return Promise.resolve(exitOf(verdict));
  const error = `The model "${model}" has no price, so it cannot run under a cost cap. Add it to the config's prices.`;
  return agent.fail("INVALID_INPUT", error);
}

function journalReply(
  agent: Activation,
  reply: ModelReply,
  call: SpentCall,
  timing: { ms: number; limit: Clamp },
) {
  const { model, content, stopReason, refusal } = reply;
  const isWaived =
    stopReason === "refusal" && content.length === 0 && !BILLED_REFUSALS.includes(refusal?.category ?? "");
  const price = isWaived && !call.simulated ? { input: 0, output: 0 } : call.price;
  const settlement = settleReply({ ...call, price: call.price && price }, reply.counts);
  const { counts = {}, costNanoUsd } = settlement;
  const cut = stopReason === "max_tokens" ? { maxTokens: call.maxTokens, by: timing.limit } : undefined;
  agent.journal.append(
    { type: "turn", model, content, stopReason, counts, costNanoUsd, durationMs: timing.ms, cut, refusal },
    { settlement },
  );
}

async function afterFault(agent: Activation, failure: ModelFault, call: SpentCall, prompt: Prompt): Progress {
  const { journal, host } = agent;
  const { fault, type: cause, mayBeBilled } = failure;
  const settlement = mayBeBilled ? settleInterrupted(call, failure.counts) : unspent(call.model);
  const message = shorten(failure.message, 1000);
  const { model, counts, costNanoUsd } = settlement;
  const dropsOutputSchema =
    (fault === "rejected" && !!prompt.outputSchema && /schema|output_config|grammar/i.test(message)) ||
    undefined;

  // Waiting costs nothing and can go on for long, so it leaves no entry.
  const isFree = !mayBeBilled && ["throttled", "overloaded", "account", "aborted"].includes(fault);
  if (isFree) journal.settle(settlement);
  else
    journal.append(
      { type: "fault", cause, message, model, counts, costNanoUsd, dropsOutputSchema },
      { settlement },
    );

  if ((fault === "account" || fault === "forbidden") && (await host.isAccountFault(failure))) {
    return agent.handBack("provider");
  }
  if (isFree || fault === "aborted" || dropsOutputSchema) return undefined;
  if (fault === "too-long")
    return agent.fail("LIMIT_REACHED", `The prompt is too large for the model: ${message}`);
  if (fault === "rejected" || fault === "forbidden") {
    return agent.fail("INVALID_INPUT", `The provider rejected the request: ${message}`);
  }
  return agent.retryLater(failure.retryAfterMs);
}

/** One model call: through the gate, within the budgets, and into the journal. */
export async function callModel(agent: Activation): Progress {
  const { run, host, lease, clock } = agent;
  const prompt = promptOf(agent);
  const { model } = prompt;
  const { whole, added } = sizeOf(agent, prompt);
  const priority = run.request.priority ?? "normal";

  clock.stop();
  const wanted = { model, priority, inputTokens: added.likely, maxTokens: run.limits.maxOutputTokens };
  const pass = await host.gate.enter(wanted, lease.windDown);
  clock.start();
  if (!pass) return undefined;

  const verdict = await reserve(agent, prompt, whole).catch((error) => {
    pass.leave();
    throw error;
  });
  if (verdict[0] !== "reserved" || !lease.isLive()) {
    pass.leave();
    return withoutCall(agent, verdict, model);
  }

  const [, maxTokens, limit] = verdict;
  const startedMs = performance.now();
  const outcome = await host.model.call(prompt, {
    maxTokens,
    signal: lease.signal,
    onQuota: pass.onQuota,
    // The process may have been frozen while the request was being built or its connection made.
    onSend: () => lease.isLive(),
  });
  pass.leave(outcome);
  const answeredBy = outcome.kind === "reply" ? outcome.model : model;
  const price = findPrice(model, host.prices) ?? findPrice(answeredBy, host.prices);
  const call = { model, price, maxTokens, simulated: outcome.simulated };
  if (outcome.kind === "fault") return afterFault(agent, outcome, call, prompt);
  journalReply(agent, outcome, call, { ms: Math.round(performance.now() - startedMs), limit });
  return undefined;
}
