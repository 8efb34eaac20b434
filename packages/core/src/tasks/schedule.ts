import { z } from "zod";
import { nameSchema, timeSchema } from "../run/input.js";
import { cronProblem, isTimeZone, nextCronTick } from "./cron.js";

const TEN_YEARS_MS = 3650 * 86_400_000;
const KINDS = ["cron", "everyMs", "at", "afterTask"] as const;

/** Short enough to be part of a session's name and of a dedupeKey. */
export const taskIdSchema = nameSchema.max(128);

const cronSchema = z
  .string()
  .max(200)
  .overwrite((text) => text.trim().replace(/\s+/g, " "))
  .superRefine((cron, context) => {
    const problem = cron.length <= 200 && cronProblem(cron);
    if (problem) {
      context.addIssue(`"${cron}" is not a cron expression (${problem}). One is "0 9 * * MON-FRI".`);
    }
  });

const timeZoneSchema = z
  .string()
  .max(64, { abort: true })
  .refine(isTimeZone, {
    error: ({ input }) => `"${input}" is not a time zone. Use an IANA name, such as "Europe/Paris".`,
  });

export const scheduleSchema = z
  .strictObject({
    cron: cronSchema.optional().describe("Five fields, or six with seconds first."),
    timeZone: timeZoneSchema.optional().describe("For cron. Default UTC."),
    everyMs: z.int().min(100).max(TEN_YEARS_MS).optional(),
    at: timeSchema.optional().describe("Once, at this time."),
    afterTask: taskIdSchema.optional().describe("Each time a run of this task completes."),
  })
  .refine(
    (schedule) => KINDS.filter((kind) => schedule[kind] !== undefined).length === 1,
    `give exactly one of ${KINDS.join(", ")}`,
  )
  .refine(({ cron, timeZone }) => timeZone === undefined || cron !== undefined, {
    path: ["timeZone"],
    error: "goes only with cron. Remove it.",
  });

export type Schedule = z.infer<typeof scheduleSchema>;

/** The first tick of a schedule that begins now. */
export function firstTick(schedule: Schedule, nowMs: number): number | undefined {
  return schedule.at === undefined ? tickAfter(schedule, nowMs, nowMs) : Date.parse(schedule.at);
}

/** The tick that follows the one of `tickMs`. Those that have been missed by now are left out. */
export function tickAfter({ cron, timeZone = "UTC", everyMs }: Schedule, tickMs: number, nowMs: number) {
  const afterMs = Math.max(tickMs, nowMs);
  if (cron !== undefined) return nextCronTick(cron, timeZone, afterMs);
  return everyMs === undefined ? undefined : afterMs + everyMs - ((afterMs - tickMs) % everyMs);
}
