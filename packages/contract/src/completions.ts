import { z } from "zod";
import { anyJson } from "./input.js";

export const completionSchema = z.strictObject({
  token: z.string("is required: the completionToken that the tool was given").max(200),
  result: anyJson.optional().describe("What the tool returns. Any JSON."),
  error: anyJson.optional().describe("Why it failed, for the model. A null counts as none."),
});

export const completedSchema = z.object({
  isRepeat: z.boolean().describe("The same outcome had been given before."),
});

/** What became of a deferred tool's work. */
export type Completion = { result: unknown; error?: null } | { error: unknown; result?: null };
export type Completed = z.infer<typeof completedSchema>;
