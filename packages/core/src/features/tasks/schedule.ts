import type { Schedule } from "@runlease/contract";
import { invalid } from "@runlease/contract";
import { cronProblem, isTimeZone, nextCronTick } from "./cron.js";

export function checkSchedule({ cron, timeZone }: Schedule): void {
  const problem = cron !== undefined && cronProblem(cron);
  if (problem) {
    throw invalid(
      `schedule.cron: "${cron}" is not a cron expression (${problem}). One is "0 9 * * MON-FRI".`,
    );
  }
  if (timeZone !== undefined && !isTimeZone(timeZone)) {
    throw invalid(
      `schedule.timeZone: "${timeZone}" is not a time zone. Use an IANA name, such as "Europe/Paris".`,
    );
  }
}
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
