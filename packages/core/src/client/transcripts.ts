import type { TimedEntry } from "../journal/entries.js";
import { replay } from "../journal/state.js";
import { exchangeMessages, plainMessage, type Transcript } from "../journal/transcript.js";
import { isTerminal } from "../run/record.js";
import type { RunWithJournal } from "../store/read-runs.js";
import { toUsd } from "../usage/cost.js";

export function transcriptOf({ runRef, fields, body, setup, files, journal }: RunWithJournal): Transcript {
  const state = replay(journal);
  if (!state.model) return { messages: [] };
  const exchange = { id: runRef, request: body.request, attachments: files, entries: journal };
  return {
    systemInstruction: body.request.system ?? setup?.system,
    messages: exchangeMessages(exchange, isTerminal(fields.state), state).map(plainMessage),
  };
}

export type JournalLine = TimedEntry & { estimatedCostUsd?: number };

/** Entries for people to read: who decided what, each attempt's fault, and what each turn cost. */
export const journalLines = (journal: TimedEntry[]): JournalLine[] =>
  journal.map((entry) =>
    "costNanoUsd" in entry && entry.costNanoUsd !== undefined
      ? { ...entry, estimatedCostUsd: toUsd(entry.costNanoUsd) }
      : entry,
  );
