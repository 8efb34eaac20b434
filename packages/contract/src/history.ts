import { z } from "zod";
import { nameSchema, textSchema } from "./input.js";
import { EFFORTS } from "./models.js";
import { LANES } from "./request.js";

export const TOOL_MODES = ["recorded", "live"] as const;
export type ToolMode = (typeof TOOL_MODES)[number];

export const forkSchema = z.strictObject({
  atTurn: z
    .int("is required, as a whole number")
    .min(1, "counts from 1")
    .describe("The first turn to make anew, from 1."),
  system: textSchema.optional(),
  model: nameSchema.optional(),
  effort: z.enum(EFFORTS).optional(),
  agentVersion: z.string().min(1).max(64).optional().describe('Of its agent, or "current".'),
  toolMode: z
    .enum(TOOL_MODES)
    .default("recorded")
    .describe("Recorded calls get the original's results, and others need an approval. Live ones run."),
  dedupeKey: z
    .string()
    .max(1024)
    .optional()
    .describe("Makes otherwise equal forks distinct. A live one needs it."),
  group: nameSchema.optional().describe("A fork is in none of the original's groups."),
  lane: z.enum(LANES).optional().describe("Live by default."),
});

export type ForkOptions = z.input<typeof forkSchema>;

export const erasureSchema = z.object({
  space: z.string(),
  runs: z.int().describe("With their sub-agents' runs, in Redis or the archive."),
  archivedRuns: z.int().describe("Those of them that were in the archive."),
  sessions: z.int(),
  sharedSessions: z.int().describe("Conversations with other users, which lost only this user's runs."),
  tokens: z.int(),
  callbacks: z.int().describe("That were still to be sent."),
});

export type Erasure = z.infer<typeof erasureSchema>;
