import { z } from "zod";
import { nameSchema, parseInput } from "./input.js";
import type { TimedEntry } from "./journal-entries.js";
import type { Message } from "./messages.js";
import type { RunRecord } from "./record.js";
import { STATES } from "./states.js";

export const pageSchema = z.strictObject({
  space: nameSchema.optional(),
  limit: z.coerce.number<number | string>().int().min(1).max(1000).default(50),
  cursor: z
    .string()
    .regex(/^\d{1,17}$/, "must be a nextCursor from an earlier page")
    .optional(),
});

export const listSchema = pageSchema.extend({
  state: z.enum(STATES).optional(),
  piece: nameSchema.optional(),
  group: nameSchema.optional(),
  taskId: nameSchema.optional(),
  sessionId: nameSchema.optional(),
  parentRef: nameSchema.optional(),
});

export type ListQuery = z.input<typeof listSchema>;
export type PageQuery = z.input<typeof pageSchema>;

export interface RunPage {
  runs: RunRecord[];
  nextCursor?: string;
}

export const inSpaceSchema = z.strictObject({ space: nameSchema.default("default") });
export type InSpace = z.input<typeof inSpaceSchema>;

/** The checked names of something that belongs to a space. */
export const ownedName = (id: string, options: InSpace = {}) =>
  parseInput(inSpaceSchema.extend({ id: nameSchema }), { id, space: options.space });

export const journalQuerySchema = z.strictObject({
  from: z.coerce.number<number | string>().int().min(0).max(1e9).default(0).describe("Entries to skip."),
});

export type JournalQuery = z.input<typeof journalQuerySchema>;

export type JournalLine = TimedEntry & { estimatedCostUsd?: number };

export interface Transcript {
  /** The system prompt of the first request. Absent until the run has begun. */
  systemInstruction?: string;
  messages: Message[];
}

export type StreamEvent =
  | { event: "state"; id: string; data: RunRecord }
  | { event: "message"; id: string; data: Message }
  | { event: "delta"; data: { text: string } }
  | { event: "reset"; data: Record<string, never> };
