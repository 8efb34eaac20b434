import { z } from "zod";
import { jsonObject, textSchema } from "./input.js";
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
