import type { JournalQuery } from "@runlease/contract";
import { journalQuerySchema, parseInput } from "@runlease/contract";
import { readRun } from "../../engine/runs/read-runs.js";
import type { Store } from "../../redis/store.js";
import { journalLines } from "./transcripts.js";

/** A journal only grows, so a reader that has some entries need ask only for the rest. */
export async function readJournal(store: Store, runRef: string, query: JournalQuery = {}) {
  const { from } = parseInput(journalQuerySchema, query);
  return { entries: journalLines((await readRun(store, runRef, { journalFrom: from })).journal) };
}
