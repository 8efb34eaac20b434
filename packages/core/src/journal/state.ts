import type { Checkpoint, CompactionEntry, Entry, FaultEntry, StartEntry } from "@runlease/contract";
import { isText, textBlock } from "@runlease/contract";
import type { AgentState } from "./agent-state.js";
import { emptyState, observe, withUserMessage, withWindow } from "./agent-state.js";
import { applyAsk, applyDecision, applyResult, updateCall } from "./calls.js";
import { applyTurn, isPaused, say, turnKind, withModel } from "./turns.js";
import { joinDoubts } from "./unresolved.js";

function applyRetry(state: AgentState, of: string): AgentState {
  const calls = state.calls.map((call) => ({ ...call, asked: undefined, inheritedChild: !!call.childRef }));
  const keepsReply = state.reply && turnKind(state.reply) !== "halted";
  return {
    ...state,
    calls,
    reply: keepsReply ? state.reply : undefined,
    repairs: 0,
    resends: 0,
    failedCalls: undefined,
    retried: [...(state.retried ?? []), of],
    overflow: undefined,
    overflows: undefined,
    failedSummaries: undefined,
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
  return { ...state, calls, ...(thread && { thread, counted: undefined, estimated: undefined }) };
}

/** What the provider has taught of one model says nothing of another. A fork must not work in the original's container. */
function applySwitch(state: AgentState, { model, label, doubts, switched }: StartEntry): AgentState {
  const { thread, isFork } = switched ?? {};
  return {
    ...observe(state, label),
    ...(model !== state.model && {
      model,
      standIn: undefined,
      maxTokens: undefined,
      noOutputSchema: undefined,
    }),
    ...(thread && { thread, counted: undefined, estimated: undefined }),
    ...(isFork && { doubts: joinDoubts(state.doubts, doubts), replayed: undefined, container: null }),
  };
}

/** The text here reaches the model, so it is part of the stored format. */
function applyWithdrawal(state: AgentState, names: string[]): AgentState {
  const next = { ...state, withdrawn: [...(state.withdrawn ?? []), ...names], openServerCalls: [] };
  if (!state.hasSpoken) return next;
  const note = textBlock(`[These tools can no longer be used in this task: ${names.join(", ")}.]`);
  return withUserMessage({ ...next, heldSteering: [] }, [note, ...state.heldSteering]);
}

/** A refused prompt goes again without what the provider objected to. */
function applyFault(state: AgentState, fault: FaultEntry): AgentState {
  const { dropsOutputSchema, thread, dropsMedia, maxTokens, dropsContainer, tooLong, withdraws } = fault;
  const { failedSummaryAt: atTokens, message } = fault;
  const failed = state.failedSummaries?.atTokens === atTokens ? (state.failedSummaries?.count ?? 0) : 0;
  return {
    ...(withdraws ? applyWithdrawal(state, withdraws) : state),
    ...(dropsOutputSchema && { noOutputSchema: true }),
    ...(thread && { thread }),
    ...(dropsMedia && { droppedMedia: [...(state.droppedMedia ?? []), ...dropsMedia] }),
    ...(maxTokens && { maxTokens }),
    ...(dropsContainer && { container: null }),
    ...(atTokens !== undefined && { failedSummaries: { count: failed + 1, atTokens, problem: message } }),
    ...(tooLong && {
      overflow: { model: tooLong.model, error: `The prompt is too large for the model: ${message}` },
      overflows: (state.overflows ?? 0) + 1,
      windows: withWindow(state, tooLong.model, tooLong.window),
      estimated: { tokens: tooLong.tokens, messages: state.messages.length },
    }),
  };
}

/** All of the state that is not about its messages. It is taken only between turns, when no call is open. */
export function checkpointOf(state: AgentState): Checkpoint {
  const { thread, messages, compacted, calls, counted, estimated, overflow, failedSummaries, ...lasting } =
    state;
  const { reply, said, history } = state;
  return {
    ...lasting,
    history: history && { ...history, opening: undefined },
    reply: reply && (isPaused(state) || reply.cut) ? { ...reply, content: [] } : undefined,
    // An answer can begin in a paused turn.
    said: isPaused(state) ? said.slice(said.findLastIndex((block) => !isText(block)) + 1) : [],
    lastText: "",
  };
}

/** It takes nothing from the state but the transcript, so a replay that starts here comes to the same. */
function applyCompaction({ messages }: AgentState, entry: CompactionEntry): AgentState {
  const { kind, checkpoint, thread, context, tokensAfter: tokens } = entry;
  const next = {
    ...emptyState,
    ...checkpoint,
    compactions: checkpoint.compactions + 1,
    thread,
    messages,
    compacted: { ...context, from: messages.length, tokens },
    estimated: { tokens, messages: messages.length },
  };
  return kind === "summary" ? { ...next, models: withModel(next, entry.model), overflows: undefined } : next;
}

export function apply(state: AgentState, entry: Entry): AgentState {
  switch (entry.type) {
    case "start":
      if (entry.switched) return applySwitch(state, entry);
      if (entry.retooled) return applyRetooling(state, entry.retooled);
      return {
        ...observe(state, entry.label),
        model: entry.model,
        form: entry.form,
        agent: entry.agent,
        doubts: entry.doubts,
      };
    case "history":
      return {
        ...observe(state, entry.label),
        history: entry,
        thread: entry.thread,
        counted: undefined,
        estimated: undefined,
        doubts: entry.doubts,
      };
    case "turn":
      return applyTurn(state, entry);
    case "compaction":
      return applyCompaction(state, entry);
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
      return applyRetry(state, entry.of);
    case "import":
      return { ...state, messages: entry.messages };
    case "lost":
    case "needs":
    case "end":
      return state;
  }
}

export const replay = (entries: Entry[]) => entries.reduce(apply, emptyState);
