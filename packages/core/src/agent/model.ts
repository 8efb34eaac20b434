import type {
  Block,
  JsonObject,
  Mend,
  Message,
  RunOptions,
  ServerTool,
  TokenCounts,
  ToolDefinition,
} from "@runlease/contract";
import type { Surcharge } from "../usage/prices.js";

export interface Prompt {
  model: string;
  system: string;
  tools: ToolDefinition[];
  messages: Message[];
  effort?: "low" | "medium" | "high" | "xhigh" | "max";
  /** Already within the provider's structured-output subset. */
  outputSchema?: JsonObject;
  /** Without one, nothing is cached. */
  cache?: CachePlan;
  serverTools?: ServerTool[];
  /** Where the provider ran this run's code before. */
  container?: string;
  /** The tools stay in the prompt, and the model may call none. */
  forbidsTools?: boolean;
  options?: RunOptions["providerOptions"];
}

/** The parts of a prompt that a later call is likely to begin with. */
export interface CachePlan {
  /** The tools and the system prompt, which other runs share. */
  setup: boolean;
  /** How many blocks of the first message other runs share. */
  openingBlocks: number;
  /** All of it, because another turn may follow. */
  tail: boolean;
  /** A batch outlasts the usual five minutes. */
  isForAnHour?: boolean;
}

export interface QuotaBucket {
  /** For a minute. */
  limit: number;
  remaining: number;
  /** When the bucket is full again, in epoch milliseconds. */
  resetAtMs?: number;
}

/** The provider's rate-limit headers on one response. */
export interface Quota {
  requests?: QuotaBucket;
  inputTokens?: QuotaBucket;
  outputTokens?: QuotaBucket;
}

export interface ModelCall {
  maxTokens: number;
  signal: AbortSignal;
  /** A connection is ready. Firing the signal from here still keeps the request from being sent. */
  onSend?(): void;
  /** Otherwise a tool call whose JSON breaks off is a transient fault, since a gateway may have lost the rest. */
  keepsCutCalls?: boolean;
  /** How often the provider may call the model for its own tools. A reply that would need more is broken off. */
  maxInnerCalls?: number;
  /** Its text is no part of the transcript, so watchers are not shown it. */
  isAside?: boolean;
  /** The reply has begun, so other calls can read what this one has cached. */
  onStart?(): void;
  /** Response headers arrived with rate limits, on a success or an error. */
  onQuota?(quota: Quota): void;
  /** The first content of any kind arrived. */
  onFirstToken?(): void;
  onText?(text: string): void;
}

export interface ModelReply {
  kind: "reply";
  /** The model that answered. */
  model: string;
  content: Block[];
  stopReason: string;
  refusal?: { category?: string; explanation?: string };
  counts: TokenCounts;
  /** What `counts` is the sum of, if the provider says. A part without a model is of the one that answered. */
  innerCalls?: { model?: string; counts: TokenCounts }[];
  container?: string;
  surcharge?: Surcharge;
  /** The provider reports its usage and does not bill it. */
  isWaived?: boolean;
  /** Why a tool call's arguments could not be read, by its index in `content`. */
  unreadable?: Map<number, string>;
  mended?: Mend[];
  /** The answer came from the simulated API. */
  simulated: boolean;
}

/**
 * - `transient`: worth another attempt.
 * - `throttled`, `overloaded`: wait at the gate, with no attempt spent.
 * - `account`: the key, the credit or a spend cap. No request from this worker can work.
 * - `forbidden`: a 403, which may be about the key or only about this request.
 * - `rejected`: the request is wrong, or so it seems. `too-long`: it does not fit the context.
 * - `over-budget`: it passed `maxInnerCalls`.
 * - `unsent`: its batch expired or was cancelled first. It goes again, with no attempt spent.
 * - `aborted`: the call's own signal fired.
 */
export type FaultKind =
  | "transient"
  | "throttled"
  | "overloaded"
  | "account"
  | "forbidden"
  | "rejected"
  | "too-long"
  | "over-budget"
  | "unsent"
  | "aborted";

/** What a provider's refusal points to. */
export type Blame =
  | { part: "output-schema" | "thinking" | "model" | "container" | "other-content" }
  /** `path` has the indexes of the message, the block, and the block within a tool's result. */
  | { part: "media"; path: number[]; isDownload: boolean }
  | { part: "max-tokens"; limit?: number };

export interface ModelFault {
  kind: "fault";
  fault: FaultKind;
  /** From a small fixed set, free of content: safe in logs and as a metric label. */
  type: string;
  /** May quote the request, so it is journalled and never logged. */
  message: string;
  retryAfterMs?: number;
  blames?: Blame;
  /** What a refusal as too long says of the prompt and of the model's window. */
  size?: { tokens?: number; window: number };
  surcharge?: Surcharge;
  /** False only when the provider certainly did no paid work: an HTTP error, or no connection was made. */
  mayBeBilled: boolean;
  /** The counts reported before the stream broke. */
  counts?: TokenCounts;
  simulated: boolean;
}

export type ModelOutcome = ModelReply | ModelFault;

/** A provider. It never throws and never retries: every failure is a value. */
export interface Model {
  call(prompt: Prompt, call: ModelCall): Promise<ModelOutcome>;
  /** The provider's count of a prompt's tokens, or undefined if it gives none. */
  countTokens(prompt: Prompt, signal: AbortSignal): Promise<number | undefined>;
}

export interface SharedParts extends Omit<CachePlan, "tail" | "isForAnHour"> {
  /** Digests of the shared prefixes that are worth waiting for, the shortest first. */
  prefixes: string[];
}
