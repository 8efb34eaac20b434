import type { Schedule } from "@runlease/contract";

const DAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

/** The fields of a six-field expression. A step past `span` starts over before it is ever taken. */
const FIELDS = [
  { unit: "second", span: 60, unitMs: 1000, restart: "minute" },
  { unit: "minute", span: 60, unitMs: 60_000, restart: "hour" },
  { unit: "hour", span: 24, unitMs: 3_600_000, restart: "day" },
  { unit: "day", span: 31, unitMs: 86_400_000, restart: "month" },
  { unit: "month", span: 12, unitMs: 30 * 86_400_000, restart: "year" },
  { unit: "day", span: 7, unitMs: 86_400_000, restart: "week" },
];

/** What people most often mean by an abbreviation, where that is not the zone that it names. */
const USUAL_ZONES: Record<string, string[]> = {
  AST: ["America/Halifax", "Asia/Riyadh"],
  BST: ["Europe/London"],
  CST: ["Asia/Shanghai"],
  EST: ["America/New_York"],
  IST: ["Europe/Dublin", "Asia/Jerusalem"],
  MST: ["America/Denver"],
  NST: ["America/St_Johns"],
  PST: ["Asia/Manila"],
  SST: ["Asia/Singapore"],
};

/** AWS writes minutes first and a year last, and needs a `?` for one of its two day fields. */
function awsReading(fields: string[]) {
  if (fields.length !== 6 || (fields[2] !== "?" && fields[4] !== "?")) return undefined;
  const plain = fields.map((field) => field.replace("?", "*"));
  const onAws = [...plain.slice(0, 4), withDayNames(plain[4] ?? "", 1)].join(" ");
  return `has two readings. With minutes first and a year last, as on AWS, write "${onAws}". With seconds first, write "${plain.join(" ")}"`;
}

const withDayNames = (field: string, sunday: number) =>
  field.replace(/(?<![/#\d])\d/g, (day) => DAYS[(Number(day) - sunday + 7) % 7] ?? day);

/** A `?` is Quartz's, where Sunday is 1. In cron, Sunday is 0. */
function quartzReading(fields: string[]) {
  const days = fields.at(-1) ?? "";
  if (!fields.includes("?") || withDayNames(days, 0) === days) return undefined;
  return `has two readings of its weekday "${days}". Write "${withDayNames(days, 1)}" for Quartz's, or "${withDayNames(days, 0)}" for cron's`;
}

function longStep(fields: string[]) {
  for (const [at, { unit, span, unitMs, restart }] of FIELDS.slice(-fields.length).entries()) {
    const step = Math.max(
      ...[...(fields[at] ?? "").matchAll(/\/(\d+)/g)].map(([, digits]) => Number(digits)),
    );
    if (step <= span) continue;
    return `reads as every ${step} ${unit}s, but cron starts over each ${restart}, so it would fire every ${restart}. For the first, give "everyMs": ${step * unitMs} in place of cron. For the second, write a single number in place of "${fields[at]}"`;
  }
  return undefined;
}

function abbreviation(timeZone: string) {
  if (!/^[a-z]{3}$/i.test(timeZone) || /^(UTC|UCT|GMT)$/i.test(timeZone)) return undefined;
  const named = new Intl.DateTimeFormat("en-US", { timeZone }).resolvedOptions().timeZone;
  const readings = [...(USUAL_ZONES[timeZone.toUpperCase()] ?? []), ...(named.includes("/") ? [named] : [])];
  const choices = readings.length > 0 ? readings : ["Europe/Paris"];
  return `"${timeZone}" is an abbreviation, which would be read as ${named}. Write the zone that you mean, such as "${choices.join('" or "')}".`;
}

/** Why a valid schedule may not fire when its writer meant it to. Stored schedules are not asked, so they fire as ever. */
export function scheduleAmbiguity({ cron, timeZone = "UTC" }: Schedule): string | undefined {
  if (cron === undefined) return undefined;
  const zone = abbreviation(timeZone);
  if (zone) return `schedule.timeZone: ${zone}`;
  if (cron.startsWith("@")) return undefined;
  const fields = cron.split(" ");
  const readings = awsReading(fields) ?? quartzReading(fields) ?? longStep(fields);
  return readings && `schedule.cron: "${cron}" ${readings}.`;
}
