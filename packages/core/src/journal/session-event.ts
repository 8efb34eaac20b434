import type {
  CompactionEntry,
  Entry,
  EventOf,
  FaultEntry,
  RunRecord,
  Transcript,
  TurnEntry,
} from "@runlease/contract";
import { isToolUse } from "@runlease/contract";
import { sha256 } from "../request/request-hash.js";
import { toUsd } from "../usage/cost.js";
import type { StopCause } from "./events.js";
import { terminalStatus } from "./events.js";
import { replay } from "./state.js";

export const SESSION_SOURCE = "runlease-journal/1";

/** The entries that a summary has no category for. */
const UNSUMMARIZED: Entry["type"][] = ["ask", "decision", "steer", "repair", "lost", "needs", "retry"];

function sum(values: (number | undefined)[]) {
  const reported = values.filter((value) => value !== undefined);
  return reported.length > 0 ? reported.reduce((total, value) => total + value) : undefined;
}

function tokensOf(calls: (TurnEntry | FaultEntry | CompactionEntry)[]) {
  const isPriced = calls.every((call) => call.costNanoUsd !== undefined);
  const nanoUsd = isPriced ? sum(calls.map((call) => call.costNanoUsd)) : undefined;
  return {
    input_tokens: sum(calls.map(({ counts }) => counts?.input)),
    output_tokens: sum(calls.map(({ counts }) => counts?.output)),
    cache_read_input_tokens: sum(calls.map(({ counts }) => counts?.cacheRead)),
    cache_creation_input_tokens: sum(calls.map(({ counts }) => counts?.cacheWrite)),
    cost_usd: nanoUsd === undefined ? undefined : toUsd(nanoUsd),
  };
}

/** The summary of a finished child run, for its parent's events. It covers the child's own calls. */
export function sessionEvent(child: {
  record: RunRecord;
  cause?: StopCause;
  entries: Entry[];
  transcript: Transcript;
}): EventOf<"Session"> {
  const { record, entries, transcript } = child;
  const turns = entries.filter((entry) => entry.type === "turn");
  const calls = [
    ...turns,
    ...entries
      .filter((entry) => entry.type === "fault" || entry.type === "compaction")
      .filter(({ counts }) => counts),
  ];
  const state = replay(entries);
  const blocks = state.messages.flatMap(({ content }) => content);
  const results = [...blocks, ...state.calls.flatMap((call) => call.result ?? [])];
  const firstMs = Date.parse(record.startedAt ?? record.submittedAt);
  const lastMs = Date.parse(record.stateSince);
  return {
    kind: "Session",
    transcript_digest: sha256(JSON.stringify(transcript)),
    source: SESSION_SOURCE,
    adapter: "anthropic",
    model: record.model,
    models: [...new Set(calls.flatMap(({ model }) => model ?? []))].map((name) => ({
      name,
      ...tokensOf(calls.filter(({ model }) => model === name)),
    })),
    turns: turns.length,
    tokens_basis: "sum-of-requests",
    ...tokensOf(calls),
    duration_ms: lastMs - firstMs,
    duration_api_ms: sum(turns.map((turn) => turn.durationMs)),
    first_timestamp_ms: firstMs,
    last_timestamp_ms: lastMs,
    is_error: record.state !== "completed",
    stop_reason: terminalStatus(record, child.cause).stop_reason ?? record.errorCode,
    tool_calls: blocks.filter(isToolUse).map(({ id, name }) => {
      const result = results.find((block) => block.type === "tool_result" && block.tool_use_id === id);
      return { call_id: id, name, answered: !!result, error: result && result.is_error === true };
    }),
    unk: entries.filter(({ type }) => UNSUMMARIZED.includes(type)).length,
  };
}
