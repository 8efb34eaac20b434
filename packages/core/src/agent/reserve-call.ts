import type { Clamp, SharedCap } from "@runlease/contract";
import { contextTokensOf, isSharedCap, usdText } from "@runlease/contract";
import { isPdf, mediaIn } from "../journal/media.js";
import type { CallPlan, PromptSize } from "../usage/call-plan.js";
import { planCall, recounted } from "../usage/call-plan.js";
import { toUsd } from "../usage/cost.js";
import { unboundedTools } from "../usage/inner-calls.js";
import type { Activation, StepResult } from "./activation.js";
import { exitOf } from "./activation.js";
import type { Joining } from "./batch-lane.js";
import { afterUnfit } from "./fall-back.js";
import type { Prompt } from "./model.js";
import { limitError } from "./next-step.js";
import type { Verdict } from "./ports.js";
import { countable } from "./prompt.js";

const UNCOUNTED_PDF =
  "A PDF that the provider has not counted is taken to fill the model's whole context. It counts one that is sent as data, and not one by URL.";
export const OVERSHOOT_ADVICE =
  "With limits.allowOvershoot, a run's own caps are checked only between calls.";

export interface Reserved {
  verdict: Verdict;
  plan: CallPlan;
}

/** Takes the most that the call could cost out of every budget, in one write. */
export async function reserve(
  agent: Activation,
  prompt: Prompt,
  size: PromptSize,
  maxTokens = Infinity,
  batch?: Joining,
): Promise<Reserved> {
  const { run, state, host, journal, lease } = agent;
  const cut = state.reply?.cut;
  const plan = planCall(
    size,
    run.treeBudget
      ? { ...run.limits, maxCostUsd: undefined, maxTotalTokens: undefined, ...run.treeBudget }
      : run.limits,
    {
      price: host.prices.dearest(prompt.model),
      contextTokens: contextTokensOf(prompt.model),
      providerMaxTokens: Math.min(
        state.maxTokens ?? Infinity,
        agent.models.maxTokens.get(prompt.model) ?? Infinity,
        maxTokens,
      ),
      lane: agent.lane,
      isStandIn: agent.models.isStandIn,
      cutByCapAt: cut && isSharedCap(cut.by) ? cut.maxTokens : 0,
      serverTools: prompt.serverTools,
      resumesServerCall: state.openServerCalls.length > 0,
    },
  );
  const verdict = await journal.commit({ type: "call", plan, batch });
  if (verdict[0] !== "recount") return { verdict, plan };
  const parts = countable(prompt);
  const count = await host.model.countTokens(parts.prompt, lease.windDown);
  if (lease.windDown.aborted) return { verdict: ["ok"], plan };
  return reserve(agent, prompt, recounted(size, count, parts.uncounted), maxTokens, batch);
}

function exhaustedError({ run, state }: Activation, { messages }: Prompt, limit: Exclude<Clamp, SharedCap>) {
  const hasPdf = messages.some(({ content }) => mediaIn(content).some(isPdf));
  return limitError(run.limits, limit) + (hasPdf && !state.counted ? ` ${UNCOUNTED_PDF}` : "");
}

function unboundedError({ serverTools = [] }: Prompt, { loop }: CallPlan, cap: Clamp, lane?: "batch") {
  const advice = isSharedCap(cap) ? "" : ` ${OVERSHOOT_ADVICE}`;
  const limit = cap === "groupMaxCostUsd" ? "the group's maxCostUsd" : cap;
  if (lane)
    return `In a batch, nothing bounds how often server tools run in one call, so ${limit} could not be kept. Use the live lane.${advice}`;
  if (!loop?.calls) {
    const names = unboundedTools(serverTools).join(", ");
    return `Nothing bounds how often these server tools run in one call, so ${limit} could not be kept: ${names}. Search and fetch take max_uses.${advice}`;
  }
  const usd = toUsd(loop.inputTokens * (loop.rates?.input ?? 0) + loop.fee);
  const bound = limit === "maxTotalTokens" ? `${loop.inputTokens} tokens` : usdText(usd);
  return `With its server tools, one call can fill the model's context ${loop.calls - 1} more times. That is over ${bound}, which ${limit} does not leave. Raise it, or lower max_uses.${advice}`;
}

/** What follows any verdict but a reservation. */
export async function withoutCall(
  agent: Activation,
  { verdict, plan }: Reserved,
  prompt: Prompt,
): StepResult {
  if (verdict[0] === "exhausted" && !isSharedCap(verdict[1])) {
    return afterUnfit(agent, "LIMIT_REACHED", exhaustedError(agent, prompt, verdict[1]));
  }
  if (verdict[0] === "exhausted")
    return afterUnfit(agent, "LIMIT_REACHED", "A shared cap has no room for this model.");
  if (verdict[0] === "unbounded")
    return afterUnfit(agent, "LIMIT_REACHED", unboundedError(prompt, plan, verdict[1], agent.lane));
  if (verdict[0] !== "unpriced") return exitOf(verdict);
  const elsewhere = await agent.lookups.priceElsewhere(prompt.model);
  if (elsewhere) return agent.parkForTools([elsewhere]);
  const model = JSON.stringify(prompt.model);
  const fix = `Add prices: { ${model}: { input, output } } to the worker's config, in USD for a million tokens, or use maxTotalTokens.`;
  return afterUnfit(
    agent,
    "INVALID_INPUT",
    `The model ${model} has no price, so it cannot run under a cost cap. ${fix}`,
  );
}
