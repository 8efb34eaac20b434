import type { Priority } from "@runlease/contract";
import type { ModelOutcome, Quota } from "./model.js";

export interface GateRequest {
  model: string;
  priority: Priority;
  /** A guess at the prompt tokens that the cache will not serve. */
  inputTokens: number;
  maxTokens: number;
  /** The run has another model to go to. It waits no longer than this, and not at all for an overloaded one. */
  patienceMs?: number;
}

/** Leave to make one call. */
export interface GatePass {
  onQuota: (quota: Quota) => void;
  /** For how many runs that are parked for this model the gate has room. */
  spare?: number;
  /** Called exactly once: with the call's outcome, or with none if the call was not made after all. */
  leave(outcome?: ModelOutcome): void;
}

/** The call would wait for long, or too many wait already, so its run is to give up its slot. */
export interface TurnedAway {
  /** How long the model is known to be paused, or 0. */
  forMs: number;
  isOverloaded?: boolean;
}

/** Paces the fleet's calls to a model. */
export interface Gate {
  /** Resolves to undefined if the signal fires first. It never rejects. */
  enter(request: GateRequest, signal: AbortSignal): Promise<GatePass | TurnedAway | undefined>;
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
