import type { Activation, StepResult } from "./activation.js";
import { joinBatch } from "./batch-turn.js";
import { planCache } from "./cache-plan.js";
import type { Summarising } from "./compact.js";
import { compactionFor, shed, summaryPrompt } from "./compact.js";
import { afterTurnedAway, afterUnfit } from "./fall-back.js";
import type { CachePass, GatePass, TurnedAway } from "./gate.js";
import type { ModelOutcome, Prompt } from "./model.js";
import { settlementOf } from "./price-outcome.js";
import { promptOf, sizeOf, sizeOfPrompt } from "./prompt.js";
import { reserve, withoutCall } from "./reserve-call.js";
import { withdrawServerTools } from "./server-tools.js";
import type { Reservation } from "./settle-call.js";
import { journalOutcome } from "./settle-call.js";
import { hasVoidSummary, undoSummary } from "./void-summary.js";

function perform(
  agent: Activation,
  { prompt, maxTokens, maxInnerCalls, summarising }: Reservation,
  quota: GatePass,
  cache: CachePass | undefined,
): Promise<ModelOutcome> {
  const { host, lease, journal, state } = agent;
  return host.model.call(prompt, {
    maxTokens,
    maxInnerCalls,
    isAside: summarising !== undefined,
    signal: lease.signal,
    // A call that breaks off again is the model's doing, and it is told.
    keepsCutCalls: journal.failures > 0 || state.failedCalls !== undefined,
    onStart: cache?.onStart,
    onQuota: quota.onQuota,
    // The process may have been frozen while the request was being built or its connection made.
    onSend: () => lease.isLive(),
  });
}

/** A run with one model waits in its line. One with several must come back by itself, to try each again. */
const afterGate = (agent: Activation, model: string, { forMs, isOverloaded }: TurnedAway) =>
  agent.models.hasFallbacks
    ? afterTurnedAway(agent, isOverloaded ? "overloaded" : "throttled", forMs)
    : agent.waitFor("provider", `model:${model}`, forMs);

/** Through the gates, and then reserved, performed and settled. */
async function send(
  agent: Activation,
  prompt: Prompt,
  prefixes: string[],
  summarising?: Summarising,
): StepResult {
  if (agent.lane) return joinBatch(agent, prompt, summarising);
  const { run, state, host, lease, clock, models } = agent;
  const { whole, added } = sizeOf(agent, prompt);
  const wanted = {
    model: prompt.model,
    priority: run.request.priority ?? "normal",
    inputTokens: added.likely,
    maxTokens: run.limits.maxOutputTokens,
    patienceMs: models.patienceMs(state.standIn),
  };

  clock.stop();
  const cache = prefixes.length > 0 ? await host.cacheGate.enter(prefixes, lease.windDown) : undefined;
  const quota = await host.gate.enter(wanted, lease.windDown);
  clock.start();
  if (!quota || "forMs" in quota) {
    cache?.leave();
    return quota && afterGate(agent, prompt.model, quota);
  }
  agent.journal.offer(`model:${prompt.model}`, quota.spare ?? 0);
  let outcome: ModelOutcome | undefined;
  let reservation: Reservation;
  let startedMs: number;
  try {
    const reserved = await reserve(
      agent,
      prompt,
      summarising ? sizeOfPrompt(prompt) : whole,
      summarising?.maxTokens,
    );
    const { verdict, plan } = reserved;
    if (verdict[0] !== "reserved" || !lease.isLive()) return withoutCall(agent, reserved, prompt);
    const [, maxTokens, clampedBy, holdsInnerCalls] = verdict;
    const maxInnerCalls = holdsInnerCalls ? plan.loop?.calls : undefined;
    reservation = { prompt, maxTokens, clampedBy, maxInnerCalls, summarising };
    startedMs = performance.now();
    outcome = await perform(agent, reservation, quota, cache);
  } finally {
    quota.leave(outcome);
    cache?.leave();
  }
  const asked = {
    model: prompt.model,
    maxTokens: reservation.maxTokens,
    hasServerTools: prompt.serverTools !== undefined,
  };
  const durationMs = Math.round(performance.now() - startedMs);
  return journalOutcome(agent, reservation, outcome, {
    settlement: settlementOf(host.prices, asked, outcome),
    durationMs,
  });
}

/** The next turn, or the compaction that must come before it. */
export async function callModel(agent: Activation): StepResult {
  if (hasVoidSummary(agent)) await undoSummary(agent);
  if (agent.setup.serverTools) await withdrawServerTools(agent);
  const prompt = promptOf(agent, agent.models.current);
  const { prefixes, setup, openingBlocks, tail } = planCache(agent, prompt);
  prompt.cache = { setup, openingBlocks, tail, isForAnHour: agent.lane === "batch" };
  const compaction = compactionFor(agent, prompt);
  if (!compaction) return send(agent, prompt, prefixes);
  if (compaction.kind === "impasse") return afterUnfit(agent, compaction.errorCode, compaction.error);
  if (agent.run.isOpenToOlder) return agent.leaveOlderWorkers();
  if (compaction.kind === "summary")
    return send(agent, summaryPrompt(agent, prompt, compaction), prefixes, compaction);
  shed(agent, compaction);
  return undefined;
}
