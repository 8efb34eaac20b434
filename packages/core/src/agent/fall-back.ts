import type { RunErrorCode } from "@runlease/contract";
import type { Activation, StepResult } from "./activation.js";
import type { FallbackReason } from "./model-choice.js";

function passOver({ models, host }: Activation, reason: FallbackReason): boolean {
  const model = models.current;
  if (!models.passOver(reason)) return false;
  host.onFallback(model, reason);
  return true;
}

/** The model turned the call away, for about `forMs` if that is known. The run goes to the next one, or waits. */
export async function afterTurnedAway(
  agent: Activation,
  reason: "overloaded" | "throttled",
  forMs = 0,
): StepResult {
  const patienceMs = agent.models.patienceMs(agent.state.standIn);
  if (reason === "throttled" && patienceMs !== undefined && forMs < patienceMs)
    return agent.waitOutRefusal(patienceMs);
  return passOver(agent, reason) ? undefined : agent.waitOutRefusal();
}

/**
 * The model cannot take this call. That ends the run only if it is the run's own, or no other is left to ask or to
 * wait for: a fallback must not fail a run that would have come through without it.
 */
export async function afterUnfit(
  agent: Activation,
  errorCode: RunErrorCode,
  error: string,
  reason: "not-found" | "unfit" = "unfit",
): StepResult {
  const { models } = agent;
  if ((reason === "not-found" || models.passed > 0) && passOver(agent, reason)) return undefined;
  return models.canWait ? agent.waitOutRefusal() : agent.fail(errorCode, error);
}
