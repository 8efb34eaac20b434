import { setTimeout as sleep } from "node:timers/promises";
import type { Gate } from "@runlease/core/agent/gate.js";

const DEFAULT_PAUSE_MS = 1000;

/** Holds this worker's calls to a model while the provider has asked for a pause. */
export function createGate(): Gate {
  const pausedUntil = new Map<string, number>();
  return {
    async enter({ model }, signal) {
      const pauseMs = (pausedUntil.get(model) ?? 0) - Date.now();
      if (pauseMs > 0) await sleep(pauseMs, undefined, { signal }).catch(() => {});
      if (signal.aborted) return undefined;
      return {
        onQuota() {},
        leave(outcome) {
          if (outcome?.kind !== "fault" || (outcome.fault !== "throttled" && outcome.fault !== "overloaded"))
            return;
          pausedUntil.set(model, Date.now() + (outcome.retryAfterMs ?? DEFAULT_PAUSE_MS));
        },
      };
    },
  };
}
