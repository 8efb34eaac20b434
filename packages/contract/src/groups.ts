import { z } from "zod";
import { STATES, usageSchema } from "./record.js";

export const groupSchema = z.object({
  group: z.string(),
  space: z.string(),
  counts: z.record(z.enum(STATES), z.number()),
  usage: usageSchema.describe("Without the runs that it reused."),
});

export type Group = z.infer<typeof groupSchema>;
