import type { Clamp } from "@runlease/contract";
import { contextTokensOf } from "@runlease/contract";
import { mediaIn } from "../journal/media.js";
import type { PromptSize } from "../usage/call-plan.js";
import { planCall, recounted } from "../usage/call-plan.js";
import type { Activation, StepResult } from "./activation.js";
import { exitOf } from "./activation.js";
import { planCache } from "./cache-plan.js";
import type { CachePass, GatePass } from "./gate.js";
import type { ModelOutcome, Prompt } from "./model.js";
import { limitError } from "./next-step.js";
import type { Verdict } from "./ports.js";
import { countable, promptOf, sizeOf } from "./prompt.js";
import type { Reservation } from "./settle-call.js";
import { settleCall } from "./settle-call.js";

const UNCOUNTED_PDF =
  "A PDF that the provider has not counted is taken to fill the model's whole context. It counts one that is sent as data, and not one by URL.";

/** Takes the most that the call could cost out of every budget, in one write. */
async function reserve(agent: Activation, prompt: Prompt, size: PromptSize): Promise<Verdict> {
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
      providerMaxTokens: state.maxTokens,
      cutTodayAt: cut?.by === "maxCostUsdPerDay" ? cut.maxTokens : 0,
    },
  );
  const verdict = await journal.commit({ type: "call", plan });
  if (verdict[0] !== "recount") return verdict;
  const parts = countable(prompt);
  const count = await host.model.countTokens(parts.prompt, lease.windDown);
  return lease.windDown.aborted ? ["ok"] : reserve(agent, prompt, recounted(size, count, parts.uncounted));
}

function exhaustedError(
  { run, state }: Activation,
  { messages }: Prompt,
  limit: Exclude<Clamp, "maxCostUsdPerDay">,
) {
  const hasPdf = messages.some(({ content }) => mediaIn(content).some(({ type }) => type === "document"));
  return limitError(run.limits, limit) + (hasPdf && !state.counted ? ` ${UNCOUNTED_PDF}` : "");
}

async function withoutCall(agent: Activation, verdict: Verdict, prompt: Prompt): StepResult {
  if (verdict[0] === "exhausted" && verdict[1] !== "maxCostUsdPerDay") {
    return agent.fail("LIMIT_REACHED", exhaustedError(agent, prompt, verdict[1]));
  }
  if (verdict[0] !== "unpriced") return exitOf(verdict);
  const elsewhere = await agent.lookups.priceElsewhere(prompt.model);
  if (elsewhere) return agent.parkForTools([elsewhere]);
  const model = JSON.stringify(prompt.model);
  const fix = `Add prices: { ${model}: { input, output } } to the worker's config, in USD for a million tokens, or use maxTotalTokens.`;
  return agent.fail(
    "INVALID_INPUT",
    `The model ${model} has no price, so it cannot run under a cost cap. ${fix}`,
  );
}

function perform(
  agent: Activation,
  { prompt, maxTokens }: Reservation,
  quota: GatePass,
  cache: CachePass | undefined,
): Promise<ModelOutcome> {
  const { host, lease, journal, state } = agent;
  return host.model.call(prompt, {
    maxTokens,
    signal: lease.signal,
    // A call that breaks off again is the model's doing, and it is told.
    keepsCutCalls: journal.failures > 0 || state.failedCalls !== undefined,
    onStart: cache?.onStart,
    onQuota: quota.onQuota,
    // The process may have been frozen while the request was being built or its connection made.
    onSend: () => lease.isLive(),
  });
}

/** One model call: through the gates, and then reserved, performed and settled. */
export async function callModel(agent: Activation): StepResult {
  const { run, host, lease, clock } = agent;
  const prompt = promptOf(agent);
  const { prefixes, setup, openingBlocks, tail } = planCache(agent, prompt);
  prompt.cache = { setup, openingBlocks, tail };
  const { whole, added } = sizeOf(agent, prompt);
  const priority = run.request.priority ?? "normal";
  const wanted = {
    model: prompt.model,
    priority,
    inputTokens: added.likely,
    maxTokens: run.limits.maxOutputTokens,
  };

  clock.stop();
  const cache = prefixes.length > 0 ? await host.cacheGate.enter(prefixes, lease.windDown) : undefined;
  const quota = await host.gate.enter(wanted, lease.windDown);
  clock.start();
  const resource = `model:${prompt.model}`;
  if (!quota || "forMs" in quota) {
    cache?.leave();
    return quota && agent.waitFor("provider", resource, quota.forMs);
  }
  agent.journal.offer(resource, quota.spare ?? 0);
  let outcome: ModelOutcome | undefined;
  let reservation: Reservation;
  try {
    const verdict = await reserve(agent, prompt, whole);
    if (verdict[0] !== "reserved" || !lease.isLive()) return withoutCall(agent, verdict, prompt);
    reservation = { prompt, maxTokens: verdict[1], clampedBy: verdict[2], startedMs: performance.now() };
    outcome = await perform(agent, reservation, quota, cache);
  } finally {
    quota.leave(outcome);
    cache?.leave();
  }
  return settleCall(agent, reservation, outcome);
}
