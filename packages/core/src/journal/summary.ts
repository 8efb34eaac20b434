import type { Citation, EndEntry, Label, RunRecord, UnresolvedCall } from "@runlease/contract";
import { withoutUndefined } from "@runlease/contract";
import type { AgentState, CallState } from "./agent-state.js";
import { answerText } from "./answer.js";
import { withCalls } from "./calls.js";
import { hasChildrenToTakeUp, unresolvedCalls } from "./unresolved.js";

/** What a finished run's record shows of its journal. It is stored, so that reading the record reads no journal. */
export interface Summary {
  /** The text that a completed run's result is read from. */
  answer?: string;
  label?: Label;
  citations?: Citation[];
  error?: string;
  unresolvedCalls?: RunRecord["unresolvedCalls"];
}

export const shownCall = ({ callId, name, arguments: args, idempotencyKey, runRef }: CallState) =>
  withoutUndefined({ callId, name, arguments: args, idempotencyKey, runRef });

/**
 * A run that a script ends has no end entry, and its error is given in its place. `inherited` are the calls of
 * unknown outcome in its predecessor's children, which stay so unless it has taken those children up.
 */
export function summaryOf(
  state: AgentState,
  end: Omit<EndEntry, "type">,
  inherited?: UnresolvedCall[],
): Summary {
  const unresolved = withCalls<UnresolvedCall>(
    unresolvedCalls(state).map(shownCall),
    hasChildrenToTakeUp(state) ? inherited : undefined,
  );
  return {
    ...(end.error === undefined
      ? { answer: answerText(state, end.answer), label: end.label, citations: end.citations }
      : { error: end.error }),
    unresolvedCalls: unresolved.length > 0 ? unresolved : undefined,
  };
}
