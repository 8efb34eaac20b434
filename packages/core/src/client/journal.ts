import { z } from "zod";
import { parseInput } from "../run/input.js";
import { readRun } from "../store/read-runs.js";
import type { Store } from "../store/store.js";
import { journalLines } from "./transcripts.js";

export const journalQuerySchema = z.strictObject({
  from: z.coerce.number<number | string>().int().min(0).max(1e9).default(0).describe("Entries to skip."),
});

export type JournalQuery = z.input<typeof journalQuerySchema>;

/** A journal only grows, so a reader that has some entries need ask only for the rest. */
export async function readJournal(store: Store, runRef: string, query: JournalQuery = {}) {
  const { from } = parseInput(journalQuerySchema, query);
  return { entries: journalLines((await readRun(store, runRef, { journalFrom: from })).journal) };
}
