import type { JournalQuery } from "@runlease/contract";
import { journalQuerySchema, parseInput } from "@runlease/contract";
import type { Archived } from "../archive/anywhere.js";
import { readAnywhere } from "../archive/anywhere.js";
import { journalLines } from "./transcripts.js";

/** A journal only grows, so a reader that has some entries need ask only for the rest. */
export async function readJournal(store: Archived, runRef: string, query: JournalQuery = {}) {
  const { from } = parseInput(journalQuerySchema, query);
  return { entries: journalLines((await readAnywhere(store, runRef, { journalFrom: from })).journal) };
}
