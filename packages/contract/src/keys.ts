import { z } from "zod";
import { agentNameSchema } from "./agents.js";
import { nameSchema, timeSchema } from "./input.js";

export const SCOPES = ["read", "submit", "approve", "hooks", "admin"] as const;
export type Scope = (typeof SCOPES)[number];

export const EVERY_SPACE = "*";
export const keySettingsSchema = z.strictObject({
  name: nameSchema.describe("Journalled as the decider of the approvals that this key gives."),
  spaces: z
    .array(nameSchema)
    .min(1, 'name at least one space, or use ["*"] for all')
    .max(100)
    .refine((spaces) => spaces.length < 2 || !spaces.includes(EVERY_SPACE), 'give "*" alone, or only names')
    .default(() => [EVERY_SPACE])
    .describe('Absent or ["*"] means all.'),
  scopes: z
    .array(z.enum(SCOPES), `must be a list with any of ${SCOPES.join(", ")}`)
    .min(1)
    .max(SCOPES.length)
    .describe("admin implies the rest, within the key's spaces."),
  agents: z
    .array(agentNameSchema)
    .min(1, "name at least one agent, or leave it out")
    .max(50)
    .optional()
    .describe("It submits only to these agents, and reaches only their runs and conversations."),
  expiresAt: timeSchema.optional().describe("It is refused from this time on."),
});

export const apiKeySchema = z.object({ id: z.string(), ...keySettingsSchema.shape, createdAt: z.string() });
export const newApiKeySchema = apiKeySchema.extend({ key: z.string().describe("Shown only this once.") });

export type KeySettings = z.input<typeof keySettingsSchema>;
export type ApiKey = z.infer<typeof apiKeySchema>;
export type NewApiKey = z.infer<typeof newApiKeySchema>;
