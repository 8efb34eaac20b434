import { z } from "zod";
import type { ErrorCode } from "./errors.js";
import { nameSchema, timeSchema } from "./input.js";
import { limitsSchema } from "./limits.js";
import { LANES } from "./request.js";
import type { RunState } from "./states.js";

export interface Accepted {
  runRef: string;
  state: RunState;
  deduplicated: boolean;
  /** Of an agent's run. */
  agentVersion?: string;
}

export const MAX_BULK_RUNS = 1000;
export type BulkResult = Accepted | { error: { code: ErrorCode; message: string } };

export const retrySchema = z.strictObject({
  limits: limitsSchema.optional().describe("Each replaces the old run's limit of that name."),
  deadline: timeSchema.optional(),
  model: nameSchema.optional().describe("For the turns from here on."),
  lane: z.enum(LANES).optional().describe("By default, the one that the old run ended in."),
  toolVersions: z
    .literal("current", 'must be "current", or left out')
    .optional()
    .describe("Go on with the tools as workers have them now. Open calls of a changed tool are asked about."),
  fresh: z.boolean().optional().describe("Start again, and so run its tools again."),
});

export type RetryOptions = z.input<typeof retrySchema>;
