import { z } from "zod";
import { jsonObject, nameSchema, textSchema } from "./input.js";
import type { Label } from "./label.js";
import { labelSchema } from "./label.js";
import type { Block, Message } from "./messages.js";

const blockSchema = jsonObject.refine(
  (block) => typeof block?.type === "string",
  'a block has a "type", such as {"type": "text", "text": "…"}',
) as z.ZodType<Block, Record<string, unknown>>;

export const importedMessageSchema = z.strictObject({
  role: z.enum(["user", "assistant"]),
  content: z.union([textSchema, z.array(blockSchema).min(1)]),
});

const MAX_IMPORTED_MESSAGES = 5000;

export const sessionImportSchema = z.strictObject({
  messages: z.array(importedMessageSchema).min(1).max(MAX_IMPORTED_MESSAGES),
  label: labelSchema.optional().describe("The confidentiality of the conversation."),
  userId: nameSchema.optional().describe("Whose it is, so that erasing the user reaches it."),
  sessionId: z.string().optional().describe("Ignored, so that an export can be imported as it is."),
  space: z.string().optional().describe("Ignored too."),
});

export type SessionImport = z.input<typeof sessionImportSchema>;

export interface Session {
  sessionId: string;
  space: string;
  messages: Message[];
  label?: Label;
}

export const sessionInfoSchema = z.object({
  sessionId: z.string(),
  space: z.string(),
  updatedAt: z.string().describe("When a run of it last began or ended, or it was imported."),
  runs: z.int().describe("Its finished runs and imported parts."),
  liveRuns: z.int(),
  agent: z.string().optional().describe("Of its latest run, as are userId and the start of its task."),
  userId: z.string().optional(),
  task: z.string().optional(),
});

export type SessionInfo = z.infer<typeof sessionInfoSchema>;

export interface SessionPage {
  sessions: SessionInfo[];
  nextCursor?: string;
}
