import { z } from "zod";
import { anyJson } from "./input.js";
import type { JsonSchema } from "./json.js";
import type { Limits } from "./limits.js";
import { limitsSchema } from "./limits.js";
import type { Effort } from "./models.js";
import type { RunOptions } from "./run-options.js";

export const agentNameSchema = z
  .string("must be an agent's name")
  .regex(/^[\w-]{1,64}$/, "an agent's name has 1 to 64 letters, digits, _ or -");

/** All that an agent is. Its version is a digest of this, and the shape is part of the stored format. */
export interface AgentDefinition {
  name: string;
  description?: string;
  system?: string;
  task?: string;
  model: string;
  effort?: Effort;
  tools: string[];
  subAgents: string[];
  inputSchema: JsonSchema;
  resultSchema: JsonSchema;
  limits: Limits;
  /** Absent if it sets none. */
  options?: RunOptions;
}

export interface PublishedAgent extends AgentDefinition {
  version: string;
  pool: string;
}

const workersSchema = z.int().describe("How many live workers hold this version.");

export const agentInfoSchema = z.object({
  name: z.string(),
  version: z.string().describe("The current one, which new runs get."),
  description: z.string().optional(),
  inputSchema: anyJson,
  resultSchema: anyJson,
  workers: workersSchema,
  pool: z.string(),
  task: z.string().optional().describe("Without one, a request must bring its own."),
  model: z.string(),
  systemBytes: z.int().optional().describe("The size of its system prompt."),
  tools: z.array(z.string()),
  subAgents: z.array(z.string()),
  limits: limitsSchema,
});

export const agentDetailsSchema = agentInfoSchema.extend({
  versions: z
    .array(z.object({ version: z.string(), introducedAt: z.string(), workers: workersSchema }))
    .describe("Newest first."),
});

export type AgentInfo = z.infer<typeof agentInfoSchema>;
export type AgentDetails = z.infer<typeof agentDetailsSchema>;
