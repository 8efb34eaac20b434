import type {
  AskEntry,
  DecisionEntry,
  ResultEntry,
  ToolResultBlock,
  UnresolvedCall,
} from "@runlease/contract";
import type { AgentState, CallState } from "./agent-state.js";
import { observe, withUserMessage } from "./agent-state.js";

export const isUntouched = (call: CallState) => !call.idempotencyKey && !call.childRef && !call.result;

export function updateCall(state: AgentState, callId: string, change: Partial<CallState>): AgentState {
  const before = state.calls.find((call) => call.callId === callId);
  if (!before || before.result) return state;
  const after = Object.assign({}, before, change);
  const calls = state.calls.map((call) => (call === before ? after : call));
  const toolCalls = state.toolCalls + (isUntouched(before) && !isUntouched(after) ? 1 : 0);
  const results = calls.map((call) => call.result).filter((result) => result !== undefined);
  if (results.length < calls.length) return { ...state, calls, toolCalls };
  const failedCalls = results.every((result) => result.is_error) ? withFailures(state, calls) : undefined;
  const next = { ...state, toolCalls, failedCalls, calls: [] };
  if (state.openServerCalls.length > 0) return withUserMessage(next, results);
  return withUserMessage({ ...next, heldSteering: [] }, [...results, ...state.heldSteering]);
}

function withFailures({ failedCalls }: AgentState, calls: CallState[]) {
  const before = new Map(failedCalls);
  const counts = new Map(failedCalls);
  for (const { name, arguments: args, result } of calls) {
    // Arguments that could not be read are journalled as empty, and only the notice tells them apart.
    const key = JSON.stringify([name, Object.keys(args ?? {}).length > 0 ? args : result?.content]);
    counts.set(key, { name, turns: (before.get(key)?.turns ?? 0) + 1 });
  }
  return [...counts];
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

export function applyAsk(state: AgentState, { calls, doubts }: AskEntry): AgentState {
  const next = doubts ? { ...state, unresolved: withCalls(state.unresolved, doubts) } : state;
  return calls.reduce((each, { callId, kind, idempotencyKey }) => {
    // A call that started a child has no intent, and gets its key only once that child is in question.
    const key = kind === "tool-outcome" && idempotencyKey ? { idempotencyKey } : {};
    return updateCall(each, callId, { asked: kind, ...key });
  }, next);
}

export function applyResult(state: AgentState, result: Omit<ResultEntry, "type">): AgentState {
  const call = state.calls.find(({ callId }) => callId === result.callId);
  // A later result under the same key resolves an earlier call.
  const others = state.unresolved.filter((earlier) => earlier.idempotencyKey !== call?.idempotencyKey);
  const settles = !result.notice && !result.isError;
  const unresolved = call && result.unresolved ? [...others, call] : settles ? others : state.unresolved;
  const next = { ...observe(state, result.label), unresolved: withCalls(unresolved, result.doubts) };
  if (result.recorded !== undefined) next.replayed = [...(state.replayed ?? []), result.recorded];
  if (settles && state.doubts)
    next.doubts = state.doubts.filter((each) => each.idempotencyKey !== call?.idempotencyKey);
  const answered = updateCall(next, result.callId, { result: resultBlock(result) });
  return result.unreadable ? { ...answered, toolCalls: state.toolCalls } : answered;
}

/** The texts here reach the model, so they are part of the stored format. */
export function applyDecision(before: AgentState, entry: DecisionEntry): AgentState {
  const { callId, decision, reason, result, label } = entry;
  if (decision === "approve") return updateCall(before, callId, { asked: undefined, approved: true });
  const state = { ...before, decided: [...(before.decided ?? []), callId] };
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
