import type {
  AskEntry,
  Block,
  DecisionEntry,
  DecisionKind,
  Doubt,
  Entry,
  FaultEntry,
  Form,
  HistoryEntry,
  IntentEntry,
  Json,
  Label,
  Message,
  ResultEntry,
  StartEntry,
  ToolResultBlock,
  TurnEntry,
  UnresolvedCall,
} from "@runlease/contract";
import { isText, isThinking, isToolUse, promptTokens, textBlock } from "@runlease/contract";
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

/** All that a journal says about a run. `messages` lacks the opening message, and only ever grows. */
export interface AgentState {
  model?: string;
  /** Of the opening message. */
  form?: Form;
  history?: HistoryEntry;
  /** Only thinking of this thread is sent back. */
  thread?: string;
  messages: ThreadedMessage[];
  /** The last turn's calls, until every one has a result. */
  calls: CallState[];
  /** Steering that must follow those results. */
  heldSteering: Block[];
  /** The last turn, until something is said in reply to it. */
  reply?: TurnEntry;
  /** The last turn's blocks, after those of the paused turns that it went on from. */
  said: Block[];
  /** The last turn's last text block. */
  lastText: string;
  /** The provider's count of the prompt up to this many of `messages`. */
  counted?: { tokens: number; messages: number };
  unresolved: CallState[];
  /** Calls of unknown outcome that its parent or its conversation told it of, until a repeat here has a result. */
  doubts?: Doubt[];
  label: Label;
  turns: number;
  toolCalls: number;
  children: number;
  repairs: number;
  /** Turns in a row that were paused or unusable. */
  resends: number;
  /** Since any call last succeeded: in how many turns each one has failed, by its name and arguments. */
  failedCalls?: Map<string, { name: string; turns: number }>;
  noOutputSchema?: boolean;
  droppedMedia?: string[];
  /** The most `max_tokens` that the provider takes. */
  maxTokens?: number;
}

// It has every field that a run is sure to get. On Node 20, `{ ...state, added }` takes ten times as long as a copy
// that adds no field, or as `{ added, ...state }`. Other hot paths put the spread last for the same reason.
export const emptyState: AgentState = {
  model: undefined,
  form: undefined,
  said: [],
  lastText: "",
  failedCalls: undefined,
  doubts: undefined,
  reply: undefined,
  counted: undefined,
  messages: [],
  calls: [],
  heldSteering: [],
  unresolved: [],
  label: [],
  turns: 0,
  toolCalls: 0,
  children: 0,
  repairs: 0,
  resends: 0,
};

/** What a turn amounts to. Only the first three enter the conversation. */
export function turnKind({ stopReason, content }: TurnEntry) {
  const hasCalls = content.some(isToolUse);
  switch (stopReason) {
    case "tool_use":
      return hasCalls ? "calls" : "unusable";
    case "end_turn":
    case "stop_sequence":
      return hasCalls ? "unusable" : "answer";
    case "pause_turn":
      return hasCalls ? "unusable" : "paused";
    case "schema_enforcement_failed":
      return "unusable";
    default:
      return "halted";
  }
}

export const isPaused = ({ reply }: AgentState) => reply !== undefined && turnKind(reply) === "paused";

/** The provider can send blank text, or thinking with nothing after it, and then refuses to take it back. */
function resendable(content: Block[]) {
  const blocks = content.filter((block) => !isText(block) || block.text.trim() !== "");
  return blocks.slice(0, blocks.findLastIndex((block) => !isThinking(block)) + 1);
}

function applyTurn(state: AgentState, turn: TurnEntry): AgentState {
  const kind = turnKind(turn);
  const isResent = kind === "paused" || kind === "unusable";
  const said = isPaused(state) ? [...state.said, ...turn.content] : turn.content;
  const next = {
    ...state,
    reply: turn,
    said,
    lastText: turn.content.findLast(isText)?.text ?? "",
    turns: state.turns + 1,
    resends: isResent ? state.resends + 1 : 0,
  };
  const content = kind === "unusable" || kind === "halted" ? [] : resendable(turn.content);
  const { counts } = turn;
  const isCounted = counts.input !== undefined && counts.output !== undefined;
  if (content.length === 0) {
    const counted = { tokens: promptTokens(counts), messages: state.messages.length };
    return isCounted ? { ...next, counted } : next;
  }
  const messages = [...state.messages, { role: "assistant" as const, content, thread: state.thread }];
  const tokens = promptTokens(counts) + (counts.output ?? 0);
  return {
    ...next,
    messages,
    counted: isCounted ? { tokens, messages: messages.length } : state.counted,
    calls: content.filter(isToolUse).map(({ id, name, input }) => ({ callId: id, name, arguments: input })),
  };
}

function say(state: AgentState, content: Block[]): AgentState {
  if (state.calls.length > 0) return { ...state, heldSteering: [...state.heldSteering, ...content] };
  return { ...state, reply: undefined, messages: [...state.messages, { role: "user", content }] };
}

export const isUntouched = (call: CallState) => !call.idempotencyKey && !call.childRef && !call.result;

function updateCall(state: AgentState, callId: string, change: Partial<CallState>): AgentState {
  const before = state.calls.find((call) => call.callId === callId);
  if (!before || before.result) return state;
  const after = Object.assign({}, before, change);
  const calls = state.calls.map((call) => (call === before ? after : call));
  const toolCalls = state.toolCalls + (isUntouched(before) && !isUntouched(after) ? 1 : 0);
  const results = calls.map((call) => call.result).filter((result) => result !== undefined);
  if (results.length < calls.length) return { ...state, calls, toolCalls };
  const failedCalls = results.every((result) => result.is_error) ? withFailures(state, calls) : undefined;
  return say({ ...state, toolCalls, failedCalls, calls: [], heldSteering: [] }, [
    ...results,
    ...state.heldSteering,
  ]);
}

function withFailures({ failedCalls }: AgentState, calls: CallState[]) {
  const counts = new Map(failedCalls);
  for (const { name, arguments: args, result } of calls) {
    // Arguments that could not be read are journalled as empty, and only the notice tells them apart.
    const key = JSON.stringify([name, Object.keys(args ?? {}).length > 0 ? args : result?.content]);
    counts.set(key, { name, turns: (failedCalls?.get(key)?.turns ?? 0) + 1 });
  }
  return counts;
}

export function resultBlock({ callId, content, isError }: Omit<ResultEntry, "type">): ToolResultBlock {
  return { type: "tool_result", tool_use_id: callId, content, ...(isError && { is_error: true }) };
}

/** The same call can be reported by two children, or by a child and by its successor. */
export function withCalls<Call extends UnresolvedCall>(calls: Call[], more: Call[] | undefined): Call[] {
  if (!more) return calls;
  const keys = new Set(calls.map(({ idempotencyKey }) => idempotencyKey));
  return [...calls, ...more.filter(({ idempotencyKey }) => !keys.has(idempotencyKey))];
}

function applyAsk(state: AgentState, { calls, doubts }: AskEntry): AgentState {
  const next = doubts ? { ...state, unresolved: withCalls(state.unresolved, doubts) } : state;
  return calls.reduce((each, { callId, kind, idempotencyKey }) => {
    // A call that started a child has no intent, and gets its key only once that child is in question.
    const key = kind === "tool-outcome" && idempotencyKey ? { idempotencyKey } : {};
    return updateCall(each, callId, { asked: kind, ...key });
  }, next);
}

function applyResult(state: AgentState, result: Omit<ResultEntry, "type">): AgentState {
  const call = state.calls.find(({ callId }) => callId === result.callId);
  // A later result under the same key resolves an earlier call.
  const others = state.unresolved.filter((earlier) => earlier.idempotencyKey !== call?.idempotencyKey);
  const settles = !result.notice && !result.isError;
  const unresolved = call && result.unresolved ? [...others, call] : settles ? others : state.unresolved;
  const next = { ...observe(state, result.label), unresolved: withCalls(unresolved, result.doubts) };
  if (settles && state.doubts)
    next.doubts = state.doubts.filter((each) => each.idempotencyKey !== call?.idempotencyKey);
  const answered = updateCall(next, result.callId, { result: resultBlock(result) });
  return result.unreadable ? { ...answered, toolCalls: state.toolCalls } : answered;
}

/** The texts here reach the model, so they are part of the stored format. */
function applyDecision(state: AgentState, entry: DecisionEntry): AgentState {
  const { callId, decision, reason, result, label } = entry;
  if (decision === "approve") return updateCall(state, callId, { asked: undefined, approved: true });
  if (decision === "resolve") {
    const content = typeof result === "string" && result.trim() ? result : JSON.stringify(result ?? null);
    return applyResult(state, { callId, content, label });
  }
  const call = state.calls.find((each) => each.callId === callId);
  const unresolved = Boolean(call?.idempotencyKey);
  const denial =
    call?.asked === "answer"
      ? "The person declined to answer."
      : unresolved
        ? "This call was interrupted and may have had its effect. A person denied running it again."
        : "A person denied this call, so it was not run.";
  const content = reason ? `${denial} Reason: ${reason}` : denial;
  return applyResult(state, { callId, content, isError: true, unresolved, notice: true });
}

const observe = (state: AgentState, label: Label | undefined) =>
  label?.length ? { ...state, label: joinLabels(state.label, label) } : state;

function applyRetry(state: AgentState): AgentState {
  const calls = state.calls.map((call) => ({ ...call, asked: undefined, inheritedChild: !!call.childRef }));
  const keepsReply = state.reply && turnKind(state.reply) !== "halted";
  return {
    ...state,
    calls,
    reply: keepsReply ? state.reply : undefined,
    repairs: 0,
    resends: 0,
    failedCalls: undefined,
  };
}

/** An approval was for the tool as it was then, so it does not carry over. */
function applyRetooling(
  state: AgentState,
  { changed, thread }: NonNullable<StartEntry["retooled"]>,
): AgentState {
  const calls = state.calls.map((call) =>
    changed.includes(call.name) ? { ...call, approved: false, isRetooled: true } : call,
  );
  return { ...state, calls, ...(thread && { thread, counted: undefined }) };
}

/** A refused prompt goes again without what the provider objected to. */
function applyFault(
  state: AgentState,
  { dropsOutputSchema, thread, dropsMedia, maxTokens }: FaultEntry,
): AgentState {
  return {
    ...state,
    ...(dropsOutputSchema && { noOutputSchema: true }),
    ...(thread && { thread }),
    ...(dropsMedia && { droppedMedia: [...(state.droppedMedia ?? []), ...dropsMedia] }),
    ...(maxTokens && { maxTokens }),
  };
}

export function apply(state: AgentState, entry: Entry): AgentState {
  switch (entry.type) {
    case "start":
      if (entry.retooled) return applyRetooling(state, entry.retooled);
      return { ...observe(state, entry.label), model: entry.model, form: entry.form, doubts: entry.doubts };
    case "history":
      return {
        ...observe(state, entry.label),
        history: entry,
        thread: entry.thread,
        counted: undefined,
        doubts: entry.doubts,
      };
    case "turn":
      return applyTurn(state, entry);
    case "fault":
      return applyFault(state, entry);
    case "intent": {
      const { callId, idempotencyKey, completion, awaits } = entry;
      return updateCall(state, callId, {
        idempotencyKey,
        completion,
        awaits,
        approved: false,
        isRetooled: false,
      });
    }
    case "spawn": {
      const isNew = !state.calls.some((call) => call.callId === entry.callId && call.childRef);
      const next = { ...state, children: state.children + (isNew ? 1 : 0) };
      return updateCall(next, entry.callId, {
        childRef: entry.childRef,
        inheritedChild: false,
        idempotencyKey: undefined,
        approved: false,
      });
    }
    case "result":
      return applyResult(state, entry);
    case "ask":
      return applyAsk(state, entry);
    case "decision":
      return applyDecision(state, entry);
    case "steer":
      return say({ ...state, failedCalls: undefined }, entry.texts.map(textBlock));
    case "repair":
      return say({ ...state, repairs: state.repairs + 1 }, [textBlock(entry.text)]);
    case "retry":
      return applyRetry(state);
    case "import":
      return { ...state, messages: entry.messages };
    case "lost":
    case "needs":
    case "end":
      return state;
  }
}

export const replay = (entries: Entry[]) => entries.reduce(apply, emptyState);
