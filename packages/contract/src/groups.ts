import { z } from "zod";
import { usageSchema } from "./record.js";
import { STATES } from "./states.js";

export const groupSettingsSchema = z.strictObject({
  maxCostUsd: z
    .number()
    .min(0)
    .max(100_000)
    .optional()
    .describe("Over the runs that it created. At the cap they wait."),
});

export const groupSchema = z.object({
  group: z.string(),
  space: z.string(),
  counts: z.record(z.enum(STATES), z.int()),
  usage: usageSchema.describe("Without the runs that it reused."),
  ...groupSettingsSchema.shape,
  spentUsd: z.number().optional().describe("What counts against maxCostUsd."),
  waitingAtCap: z.number().optional().describe("Runs that go on only if maxCostUsd is raised."),
});

export type GroupSettings = z.infer<typeof groupSettingsSchema>;
export type Group = z.infer<typeof groupSchema>;
