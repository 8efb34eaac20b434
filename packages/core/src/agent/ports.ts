import type {
  AcceptedRequest,
  Block,
  Clamp,
  DecisionEntry,
  DecisionKind,
  DescendantCall,
  Doubt,
  EffectiveLimits,
  Entry,
  Form,
  Json,
  JsonSchema,
  Label,
  Limits,
  Mend,
  PromptMend,
  PublishedAgent,
  Recap,
  RunErrorCode,
  RunOptions,
  RunRecord,
  ServerTool,
  Setup,
  SteerEntry,
  ToolMode,
  ValidRequest,
  WaitingKind,
} from "@runlease/contract";
import type { Recorded } from "../journal/forked.js";
import type { Conversation, Earlier } from "../journal/history.js";
import type { Summary } from "../journal/summary.js";
import type { CallPlan } from "../usage/call-plan.js";
import type { PriceList } from "../usage/price-list.js";
import type { Settlement } from "../usage/settlement.js";
import type { BatchLane, BatchReply, Joining } from "./batch-lane.js";
import type { CacheGate, Gate } from "./gate.js";
import type { Model, ModelFault, Prompt } from "./model.js";
import type { FallbackReason } from "./model-choice.js";
import type { AgentTool, Share, ToolOutcome } from "./tools.js";

/** What others leave for the lease holder to journal. */
export type InboxItem =
  SteerEntry | DecisionEntry | BatchReply | { type: "child"; childRef: string } | { type: "completed" };

export type Budget = Pick<Limits, "maxCostUsd" | "maxTotalTokens">;

/** What a run keeps of the agent that it was submitted to. */
export interface PinnedAgent {
  name: string;
  version: string;
  subAgents: string[];
  /** What the caller sent itself, for a retry under a later version. */
  given: Pick<ValidRequest, "model" | "effort" | "limits"> & { hasTask?: true };
}

/** What a fork is given beside its journal. Its sub-agents get only `toolMode`. */
export interface Fork {
  toolMode: ToolMode;
  /** For its record. */
  asked?: RunRecord["fork"];
  recorded?: Recorded[];
  /** A copy of the conversation before the original, and the terms of the users who spoke in it. */
  earlier?: Earlier;
  heard?: string[];
}

/** A deferred call that is about to start. */
export interface Handover {
  callId: string;
  idempotencyKey: string;
  token: string;
  timeoutMs?: number;
}

export interface StoredCompletion {
  expiresAtMs?: number;
  outcome?: { result: Json } | { error: Json };
  /** An outcome was turned away while no run was live to take it, so it may never come again. */
  isMissed: boolean;
}

export interface Child {
  childRef: string;
  request: ValidRequest;
  inheritedLabel: Label;
  inheritedDoubts?: Doubt[];
  /** The agent that it is a run of, if it is not a task of its parent's own making. */
  agent?: PublishedAgent;
  /** Its parent's, where that came from an agent. */
  system?: string;
  options?: RunOptions;
  treeBudget?: Budget;
  takesCurrentTools?: true;
  fork?: Fork;
  /** The unfinished child of the run that this parent retries. */
  retryOf?: string;
}

/** A step's `entries` are journalled only if the step is taken. A run that is to stop takes none, and ends. */
export type CommitStep =
  | { type: "call"; plan: CallPlan; batch?: Joining }
  | { type: "act"; entries: Entry[]; toolCalls: number; children: Child[]; handovers?: Handover[] }
  | { type: "park"; entries: Entry[]; kind: "children" }
  | { type: "park"; entries: Entry[]; kind: "worker"; tools: string[]; isPinned?: boolean }
  | { type: "park"; entries: Entry[]; kind: "result" | "timer"; untilMs?: number; awaitedTools?: string }
  | {
      type: "park";
      entries: Entry[];
      kind: DecisionKind;
      calls: { callId: string; kind: DecisionKind }[];
      timeoutMs?: number;
    }
  | { type: "park"; entries: Entry[]; kind: "provider" | "capacity"; resource: string; forMs: number }
  | { type: "finish"; entries: Entry[]; summary?: Summary; errorCode?: RunErrorCode }
  | {
      type: "release";
      kind?: WaitingKind;
      delayMs: number;
      isFailure?: boolean;
      isRefusal?: boolean;
      raisesForm?: boolean;
    };

/** One fenced write. */
export interface Write {
  entries: Entry[];
  /** How many inbox items these entries account for. */
  consumed: number;
  hasBegun: boolean;
  madeProgress: boolean;
  /** The record's summary of the journal. */
  fields: {
    model?: string;
    turns?: number;
    toolCalls?: number;
    turnAt?: number;
    compactedAt?: number;
    compactions?: number;
    models?: string;
    doubts?: 1;
    workedMs?: number;
  };
  settlement?: Settlement;
  setup?: Setup;
  session?: { drop: string[]; label?: Label };
  /** For how many more runs this worker has room, by what they may be waiting for. */
  spare?: Record<string, number>;
  /** The digests of the tokens whose calls these entries answer. */
  closes?: string[];
  /** The digests of tokens that are to stop working, unless their outcome has come. */
  withdraws?: string[];
  step?: CommitStep;
}

export type Verdict =
  | [status: "ok" | "parked" | "ended" | "released" | "lost"]
  /** The step was not taken, because there is something to journal first. */
  | [status: "inbox"]
  /** The run has left the batch lane, so the call is to be planned again. */
  | [status: "live"]
  | [status: "recount" | "unpriced"]
  | [status: "exhausted", limit: Clamp]
  /** What the call's server tools could cost has no bound, or one that this limit can never hold. */
  | [status: "unbounded", limit: Clamp]
  | [status: "reserved", maxTokens: number, limit: Clamp, holdsInnerCalls?: boolean];

/** How much of its conversation a run needs. */
export interface SessionReading {
  /** The ids of runs to pass over. */
  without?: string[];
  /** The run's own summary, which may stand for the first runs. */
  ownRecap?: Recap;
  /** All of every run, whatever has been compacted. */
  isWhole?: boolean;
}

/** The right to work on a run, for as long as it lasts. */
export interface Lease {
  /** Fires when the work in flight is to be aborted: a stop, a lost lease, or the end of a drain. */
  readonly signal: AbortSignal;
  /** Fires with `signal`, and also as a drain begins: nothing new is to start. */
  readonly windDown: AbortSignal;
  /** Checks the local deadline now, which a timer may not yet have done after a freeze. */
  isLive(): boolean;
  abort(): void;
  /** Writes are sent one at a time. It waits out an outage, and answers "lost" once the lease is. */
  commit(write: Write): Promise<{ verdict: Verdict; readInbox(): InboxItem[] }>;
}

/** Reads of other stored things. They too wait out an outage, and throw once the lease is lost. */
export interface Lookups {
  spaceCeiling(): Promise<Label | undefined>;
  session(reading: SessionReading): Promise<Conversation>;
  /** The run's own first entries, of which a claim has only those since the last compaction. */
  journal(length: number): Promise<Entry[]>;
  child(childRef: string): Promise<RunRecord | undefined>;
  /** What to route by, if another live worker of the pool has a price for this model. */
  priceElsewhere(model: string): Promise<string | undefined>;
  /** Whether a live worker of the pool has a tool of this name. */
  poolHas(tool: string): Promise<boolean>;
  /** That version while it is stored, and otherwise the current one. */
  agent(name: string, version?: string): Promise<PublishedAgent | undefined>;
  completion(digest: string): Promise<StoredCompletion | undefined>;
  /** Redis's. */
  nowMs(): Promise<number>;
  /** Too full for new work. */
  isRedisFull(): Promise<boolean>;
  newRef(): string;
  /** The token that a deferred call has had under this idempotency key, or else a new one. */
  tokenFor(idempotencyKey: string): Promise<string>;
  /** Whether another run that is live has that token. */
  isAwaitedElsewhere(idempotencyKey: string): Promise<boolean>;
}

/** A run as it was when claimed. */
export interface ClaimedRun {
  runRef: string;
  form: Form;
  lane?: "batch";
  /** An older release's workers can claim it too. */
  isOpenToOlder?: boolean;
  request: AcceptedRequest;
  /** Only a stand-in is left of its task, its system prompt or its schema. */
  lacksSharedPart?: boolean;
  agent?: PinnedAgent;
  rootAgent?: string;
  /** Its agent's. */
  options?: RunOptions;
  /** The agents of the key that submitted it, if that is limited to some. */
  reach?: string[];
  /** Its root's, where a sub-agent above it or its own has a lower one in `limits`. */
  treeBudget?: Budget;
  /** A retry that is to take up the tools as they are now. */
  takesCurrentTools?: true;
  fork?: Fork;
  attachments: Block[];
  inheritedLabel?: Label;
  inheritedDoubts?: Doubt[];
  unresolvedBelow?: DescendantCall[];
  setup?: Setup;
  /** From its last compaction on, which has the index `journalFrom`. */
  journal: Entry[];
  journalFrom?: number;
  inbox: InboxItem[];
  limits: EffectiveLimits;
  depth: number;
  workedMs: number;
  /** Failed attempts in a row. */
  failures: number;
  /** Calls in a row that the provider turned away as too many. */
  refusals: number;
  /** Since the first of them. */
  refusedMs?: number;
}

/** Checks values against schemas. Neither method holds up the event loop. */
export interface Checker {
  /** What is wrong with the value, or undefined if finding out is slow. */
  check(schema: JsonSchema, value: Json): Promise<string[] | undefined>;
  /** It takes up to a second, after the other slow checks. */
  checkSlowly(schema: JsonSchema, value: Json): Promise<string[]>;
  slowShare: Share;
}

export interface SetupParts {
  /** Sorted, with the built-in ones among them. */
  tools: string[];
  builtIn: string[];
  serverTools: ServerTool[];
  /** Without one, the worker's own. */
  system?: string;
  subAgents: PublishedAgent[];
}

/** What a worker gives every run. */
export interface AgentHost {
  model: Model;
  batches: BatchLane;
  gate: Gate;
  cacheGate: CacheGate;
  checker: Checker;
  tools: ReadonlyMap<string, AgentTool>;
  defaultTools: string[];
  defaultModel: string;
  options: RunOptions;
  /** The same object for the same parts, so that it need be encoded only once. */
  setupFor(parts: SetupParts): Setup;
  /** A deferred call's outcome as the model is to see it. */
  contentOf(outcome: NonNullable<StoredCompletion["outcome"]>): Extract<ToolOutcome, { kind: "result" }>;
  prices: PriceList;
  maxSessionBytes: number;
  retryBackoffMs: number;
  /** Whether no request from this worker can work, as opposed to only this one. If so it stops claiming. */
  isAccountFault(fault: ModelFault, prompt: Prompt): Promise<boolean | "unknown">;
  /** Counts a reply or a prompt that had to be changed for the run to go on. */
  onMend(kind: Mend | PromptMend): void;
  onCompaction(kind: "shed" | "summary" | "failed"): void;
  /** `model` is the one that was passed over. */
  onFallback(model: string, reason: FallbackReason): void;
}

/** How the driver let go of the run. */
export type Exit = { kind: "ended" | "parked" | "released" | "lost" };
