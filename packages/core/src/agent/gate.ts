import type { Priority } from "@runlease/contract";
import type { ModelOutcome, Quota } from "./model.js";

export interface GateRequest {
  model: string;
  priority: Priority;
  /** A guess at the prompt tokens that the cache will not serve. */
  inputTokens: number;
  maxTokens: number;
}

/** Leave to make one call. */
export interface GatePass {
  onQuota: (quota: Quota) => void;
  /** Called exactly once: with the call's outcome, or with none if the call was not made after all. */
  leave(outcome?: ModelOutcome): void;
}

/** Paces the fleet's calls to a model. A throttled call comes back to it, and so waits in its slot. */
export interface Gate {
  /** Resolves to undefined if the signal fires first. It never rejects. */
  enter(request: GateRequest, signal: AbortSignal): Promise<GatePass | undefined>;
}

/** A call's part in warming the provider's cache. */
export interface CachePass {
  /** The reply has begun. */
  onStart(): void;
  /** Called exactly once, whether or not the call was made. */
  leave(): void;
}

/** While a shared prefix is not in the provider's cache, one call of the fleet writes it and the rest wait to read it. */
export interface CacheGate {
  /** `prefixes` are digests, the shortest prefix first. It waits for a bounded time, and never rejects. */
  enter(prefixes: string[], signal: AbortSignal): Promise<CachePass>;
}
