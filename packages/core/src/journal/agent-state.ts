import type {
  Block,
  Checkpoint,
  CompactedContext,
  DecisionKind,
  IntentEntry,
  Json,
  Label,
  Message,
  ToolResultBlock,
} from "@runlease/contract";
import { joinLabels } from "../confidentiality/labels.js";

export interface CallState {
  callId: string;
  name: string;
  arguments: Json;
  /** Set by the first intent. With no result beside it, the outcome is unknown. */
  idempotencyKey?: string;
  asked?: DecisionKind;
  /** A person allowed the next execution. The intent uses it up. */
  approved?: boolean;
  /** The digest of its token, if it is deferred. */
  completion?: string;
  /** It is under way, and the run waits for its end. */
  awaits?: IntentEntry["awaits"];
  /** Its tool's version has changed since the model asked for it, so a person must see it first. */
  isRetooled?: boolean;
  childRef?: string;
  /** The child belongs to the run that this one retries. */
  inheritedChild?: boolean;
  result?: ToolResultBlock;
  /** The descendant that made the call, if this run did not. */
  runRef?: string;
}

export interface ThreadedMessage extends Message {
  thread?: string;
}

/** The tokens of the prompt up to this many of the state's `messages`. */
interface SizeAt {
  tokens: number;
  messages: number;
}

/** All that a journal says about a run. */
export interface AgentState extends Checkpoint {
  /** Only thinking of this thread is sent back. */
  thread?: string;
  /** Without the opening message. They only ever grow, and begin where the replay did. */
  messages: ThreadedMessage[];
  /** What the model sees in place of the first `from` of them, and the size of that prompt. */
  compacted?: CompactedContext & { from: number; tokens?: number };
  /** The last turn's calls, until every one has a result. */
  calls: CallState[];
  /** From the provider's counts, and never below the truth. */
  counted?: SizeAt;
  /** The best guess, by which compaction is timed. */
  estimated?: SizeAt;
  /** This model cannot take the prompt as it stands. */
  overflow?: { model: string; error: string };
  /** Summaries in a row that could not be used, all of a prompt of this size. */
  failedSummaries?: { count: number; atTokens: number; problem: string };
}

// It has every field that a run is sure to get. On Node 20, `{ ...state, added }` takes ten times as long as a copy
// that adds no field, or as `{ added, ...state }`. Other hot paths put the spread last for the same reason.
export const emptyState: AgentState = {
  model: undefined,
  form: undefined,
  agent: undefined,
  said: [],
  lastText: "",
  hasSpoken: false,
  failedCalls: undefined,
  doubts: undefined,
  reply: undefined,
  counted: undefined,
  estimated: undefined,
  messages: [],
  calls: [],
  heldSteering: [],
  openServerCalls: [],
  unresolved: [],
  label: [],
  models: [],
  turns: 0,
  toolCalls: 0,
  children: 0,
  repairs: 0,
  compactions: 0,
  resends: 0,
};

export const observe = (state: AgentState, label: Label | undefined) =>
  label?.length ? { ...state, label: joinLabels(state.label, label) } : state;

/** Adds a user message. It ends the last turn. */
export const withUserMessage = (state: AgentState, content: Block[]): AgentState => ({
  ...state,
  reply: undefined,
  messages: [...state.messages, { role: "user", content }],
});

export const withWindow = (
  { windows = [] }: AgentState,
  model: string,
  tokens: number,
): Checkpoint["windows"] => [...windows.filter(([each]) => each !== model), [model, tokens]];
