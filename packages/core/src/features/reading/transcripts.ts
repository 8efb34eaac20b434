import type { JournalLine, TimedEntry, Transcript } from "@runlease/contract";
import { isTerminal } from "@runlease/contract";
import type { RunWithJournal } from "../../engine/runs/read-runs.js";
import { replay } from "../../journal/state.js";
import { exchangeMessages, plainMessage } from "../../journal/transcript.js";
import { toUsd } from "../../usage/cost.js";

export function transcriptOf({ runRef, fields, body, setup, files, journal }: RunWithJournal): Transcript {
  const state = replay(journal);
  if (!state.model) return { messages: [] };
  const exchange = { id: runRef, request: body.request, attachments: files, entries: journal };
  return {
    systemInstruction: body.request.system ?? setup?.system,
    messages: exchangeMessages(exchange, isTerminal(fields.state), state).map(plainMessage),
  };
}

/** A compaction's kept messages are in the entries before it already. */
const withoutCopies = (entry: TimedEntry): TimedEntry =>
  entry.type === "compaction" ? { ...entry, context: { ...entry.context, messages: [] } } : entry;

/** Entries for people to read: who decided what, each attempt's fault, and what each turn cost. */
export const journalLines = (journal: TimedEntry[]): JournalLine[] =>
  journal
    .map(withoutCopies)
    .map((entry) =>
      "costNanoUsd" in entry && entry.costNanoUsd !== undefined
        ? { ...entry, estimatedCostUsd: toUsd(entry.costNanoUsd) }
        : entry,
    );
