import fc from "fast-check";
import { expect, test } from "vitest";
import { nextCronTick } from "./cron.js";
import { firstTick, tickAfter } from "./schedule.js";

const NEW_YORK = "America/New_York";

function ticks(cron: string, timeZone: string, from: string, count: number) {
  let at = Date.parse(from);
  return Array.from({ length: count }, () => {
    at = nextCronTick(cron, timeZone, at)!;
    return new Date(at).toISOString().slice(5, 16);
  }).join(" ");
}

// In 2027 New York skips 02:00 to 03:00 on 14 March (07:00Z), and repeats 01:00 to 02:00 on 7 November (06:00Z).
test.each([
  ["0 9 * * *", NEW_YORK, "2027-03-13T00:00Z", "03-13T14:00 03-14T13:00 03-15T13:00"],
  ["0 9 * * *", NEW_YORK, "2027-11-06T00:00Z", "11-06T13:00 11-07T14:00 11-08T14:00"],
  ["30 2 * * *", NEW_YORK, "2027-03-13T00:00Z", "03-13T07:30 03-14T07:00 03-15T06:30"],
  ["0,30 2,3 * * *", NEW_YORK, "2027-03-14T00:00Z", "03-14T07:00 03-14T07:30 03-15T06:00"],
  ["30 * * * *", NEW_YORK, "2027-03-14T05:00Z", "03-14T05:30 03-14T06:30 03-14T07:30"],
  ["30 1 * * *", NEW_YORK, "2027-11-06T00:00Z", "11-06T05:30 11-07T05:30 11-08T06:30"],
  ["30 1 * * *", NEW_YORK, "2027-11-07T06:10Z", "11-08T06:30"],
  ["0 2 * * *", NEW_YORK, "2027-11-07T00:00Z", "11-07T07:00 11-08T07:00"],
  ["30 * * * *", NEW_YORK, "2027-11-07T05:00Z", "11-07T05:30 11-07T06:30 11-07T07:30"],
  ["@hourly", NEW_YORK, "2027-11-07T04:30Z", "11-07T05:00 11-07T06:00 11-07T07:00"],
  ["30 2 14 3 *", NEW_YORK, "2026-03-15T00:00Z", "03-14T07:00 03-14T06:30"],
  ["30 1 7 11 *", NEW_YORK, "2026-11-08T00:00Z", "11-07T05:30 11-07T06:30"],
  ["15 2 * * *", "Australia/Lord_Howe", "2027-10-01T00:00Z", "10-01T15:45 10-02T15:30 10-03T15:15"],
  ["@daily", "America/Santiago", "2027-09-03T12:00Z", "09-04T04:00 09-05T04:00 09-06T03:00"],
  ["0 9 * * MON-FRI", "Asia/Kathmandu", "2027-01-01T00:00Z", "01-01T03:15 01-04T03:15"],
  ["0 0 L * *", "UTC", "2028-02-01T00:00Z", "02-29T00:00 03-31T00:00"],
])("%s in %s after %s ticks at %s", (cron, timeZone, from, expected) => {
  expect(ticks(cron, timeZone, from, expected.split(" ").length)).toBe(expected);
});

test("the next tick is the same from wherever it is asked for, around any change of the clocks", () => {
  const changes = fc.constantFrom(
    [NEW_YORK, "2027-03-14T07:00Z"],
    [NEW_YORK, "2027-11-07T06:00Z"],
    ["Europe/Berlin", "2027-10-31T01:00Z"],
    ["Australia/Lord_Howe", "2027-04-03T15:00Z"],
    ["America/Santiago", "2027-04-04T03:00Z"],
  );
  const crons = fc.tuple(
    fc.constantFrom("0", "30", "20,35", "*/15"),
    fc.constantFrom("*", "0", "1", "2", "1-3", "23", "*/2"),
  );
  const share = fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true });
  fc.assert(
    fc.property(
      changes,
      crons,
      fc.integer({ min: -200, max: 90 }),
      share,
      ([zone, at], parts, minutes, part) => {
        const cron = `${parts.join(" ")} * * *`;
        const from = Date.parse(at) + minutes * 60_000;
        const tick = nextCronTick(cron, zone, from)!;
        expect(tick).toBeGreaterThan(from);
        expect(nextCronTick(cron, zone, from + Math.floor((tick - from - 1) * part))).toBe(tick);
      },
    ),
    { seed: 5, numRuns: 100 },
  );
});

test("an interval keeps its beat, and leaves out the ticks that were missed", () => {
  expect(firstTick({ everyMs: 1000 }, 250)).toBe(1250);
  expect([1240, 1250, 1900, 9300].map((now) => tickAfter({ everyMs: 1000 }, 1250, now))).toEqual([
    2250, 2250, 2250, 10_250,
  ]);
});
