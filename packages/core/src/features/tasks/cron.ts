import { messageOf } from "@runlease/contract";
import { defaultRepeatStrategy } from "bullmq";

/** No zone has turned its clocks back by more in recent decades. */
const LONGEST_REPEAT_MS = 3 * 3_600_000;
/** A far tick is worked out again from this close, where the clocks change once at most. */
const NEAR_MS = 2 * 86_400_000;

/**
 * The next reading of a wall clock that matches. BullMQ's parser is asked only about UTC: given a zone, it
 * drops some skipped times, and gives a repeated time twice when it is asked between the two.
 */
const nextReading = (cron: string, afterMs: number) =>
  defaultRepeatStrategy(afterMs, { pattern: cron, tz: "UTC" });

/** How far the zone's clocks are ahead of UTC at a given time. */
function offsetsOf(timeZone: string) {
  const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  return (atMs: number) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(atMs)) ?? [];
    return (sign === "-" ? -60_000 : 60_000) * (Number(hours) * 60 + Number(minutes));
  };
}

/** A moment after `fromMs`, and no later than `toMs`, at which the offset stops being that of `fromMs`. */
function findChange(offsetAt: (atMs: number) => number, fromMs: number, toMs: number): number {
  const offset = offsetAt(fromMs);
  let [low, high] = [fromMs, toMs];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (offsetAt(middle) === offset) low = middle;
    else high = middle;
  }
  return high;
}

const isEveryHour = (cron: string) => cron === "@hourly" || /^\*(\/1)?$/.test(cron.split(" ").at(-4) ?? "");

/**
 * The first tick after `afterMs`. An expression for every hour follows elapsed time. One that names hours
 * ticks as soon as the clocks jump over its time, and only the first time when they go through it twice.
 */
export function nextCronTick(cron: string, timeZone: string, afterMs: number): number | undefined {
  const offsetAt = offsetsOf(timeZone);
  const namesHours = !isEveryHour(cron);
  for (let earliest = afterMs + 1, from = afterMs; ; ) {
    const offset = offsetAt(from);
    const reading = nextReading(cron, earliest - 1 + offset);
    if (reading === undefined) return undefined;
    const tick = reading - offset;
    if (tick - from > 2 * NEAR_MS) {
      [earliest, from] = [tick - NEAR_MS, tick - NEAR_MS];
      continue;
    }
    if (offsetAt(tick) !== offset) {
      const change = findChange(offsetAt, from, tick);
      if (namesHours && reading < change + offsetAt(change)) return change;
      [earliest, from] = [change, change];
      continue;
    }
    const turnedBackMs = offsetAt(tick - LONGEST_REPEAT_MS) - offset;
    const isRepeat = turnedBackMs > 0 && offsetAt(tick - turnedBackMs) !== offset;
    if (!(namesHours && isRepeat)) return tick;
    [earliest, from] = [tick + 1, tick];
  }
}

/** What is wrong with an expression whose fields are separated by single spaces, if anything. */
export function cronProblem(cron: string): string | undefined {
  const fields = cron.split(" ").length;
  // The parser would fill in missing fields, and so read a slip as "every minute".
  if (!cron.startsWith("@") && fields !== 5 && fields !== 6)
    return "it needs five fields, or six with seconds";
  if (/\bH\b/.test(cron)) return "H, for a random time, is not supported";
  try {
    return nextReading(cron, Date.now()) === undefined ? "it matches no date" : undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export function isTimeZone(name: string): boolean {
  try {
    offsetsOf(name);
    return true;
  } catch {
    return false;
  }
}
