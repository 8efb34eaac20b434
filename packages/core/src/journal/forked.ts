import type { Entry, ResultEntry, ToolResultBlock } from "@runlease/contract";
import { canonicalJson } from "@runlease/contract";
import { sha256 } from "../request/request-hash.js";
import type { AgentState, CallState } from "./agent-state.js";
import { apply } from "./state.js";

/** A result that a fork can be given in place of making the call. The digest is of the call's name and arguments. */
export type Recorded = { digest: string } & Pick<ResultEntry, "content" | "isError" | "label">;

/** Unlike `digestOf`, it overlooks no respelt name and no JSON in a string. */
export const exactDigest = (call: CallState) =>
  sha256(canonicalJson([call.name, call.arguments])).slice(0, 32);

/** A journal before its `atTurn`th turn, and from there on. */
export function splitAtTurn<Each extends Entry>(journal: Each[], atTurn: number): [Each[], Each[]] {
  const entries = journal.filter(({ type }) => type !== "end");
  const at =
    entries.flatMap(({ type }, index) => (type === "turn" ? index : []))[atTurn - 1] ?? entries.length;
  return [entries.slice(0, at), entries.slice(at)];
}

const resultIn = ({ calls, messages }: AgentState, callId: string) =>
  calls.length > 0
    ? calls.find((call) => call.callId === callId)?.result
    : (messages.at(-1)?.content.find((block) => block.tool_use_id === callId) as ToolResultBlock | undefined);

/** What tools, sub-agents and people gave for the calls after `from`. A call whose outcome is in doubt has nothing. */
export function recordedResults(from: AgentState, entries: Entry[]): Recorded[] {
  const recorded: Recorded[] = [];
  let state = from;
  for (const entry of entries) {
    const { calls } = state;
    state = apply(state, entry);
    if (entry.type !== "result" && entry.type !== "decision") continue;
    const call = calls.find(({ callId, result }) => callId === entry.callId && !result);
    const result = resultIn(state, entry.callId);
    const isKnown =
      entry.type === "result"
        ? !(entry.notice || entry.unresolved || entry.doubts?.length)
        : entry.decision === "resolve" || !call?.idempotencyKey;
    if (call && result && isKnown)
      recorded.push({
        digest: exactDigest(call),
        content: result.content,
        isError: result.is_error,
        label: entry.label,
      });
  }
  return recorded;
}
