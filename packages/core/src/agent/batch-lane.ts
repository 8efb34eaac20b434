import type { Clamp, JsonObject, Price } from "@runlease/contract";
import type { Settlement } from "../usage/settlement.js";
import type { ModelOutcome, Prompt } from "./model.js";

/** A request to the provider, without its `max_tokens`, in the two parts that are stored apart. */
export interface BatchRequest {
  /** What other runs' requests are likely to have too. */
  shared: JsonObject;
  own: JsonObject;
  /** Only requests with the same can go in one batch. */
  betas: string;
}

/** What is known of a call when it joins a batch. None of it is content. */
export interface BatchCall {
  model: string;
  /** The config's, in case the worker that collects the reply lacks it. */
  price?: Price;
  /** It asks for a summary, in a prompt of so many messages. */
  summaryOf?: number;
  /** The model only stands in for one that will be well again. */
  isStandIn?: boolean;
}

/** A turn that is to wait for a batch, in place of being sent. */
export interface Joining {
  request: BatchRequest;
  call: BatchCall;
  settings: BatchSettings;
  isRedisFull: boolean;
}

export interface BatchSettings {
  gatherMs: number;
  liveBeforeDeadlineMs: number;
  maxRequests: number;
  maxBytes: number;
}

export interface BatchLane {
  settings: BatchSettings;
  /** Undefined if the provider has no batches. */
  requestFor(prompt: Prompt): BatchRequest | undefined;
  onOutcome(prompt: Prompt, outcome: ModelOutcome): void;
}

/** What a batch gave, in the run's inbox. Whoever collected it has settled it already. */
export interface BatchReply {
  type: "reply";
  call: BatchCall & { maxTokens: number; clampedBy: Clamp };
  outcome: ModelOutcome;
  settlement: Settlement;
  durationMs: number;
}

export const NO_BATCHES = 'This provider has no Message Batches. Retry the run with the lane "live".';
