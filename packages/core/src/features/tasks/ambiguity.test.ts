import { expect, test } from "vitest";
import { scheduleAmbiguity } from "./ambiguity.js";
import { cronProblem } from "./cron.js";

test.each([
  [{ cron: "0 9 * * ? *" }, /on AWS, write "0 9 \* \* \*".*seconds first, write "0 9 \* \* \* \*"/],
  [{ cron: "0 9 ? * 2-6 *" }, /on AWS, write "0 9 \* \* MON-FRI"/],
  [{ cron: "0 0 9 ? * 2" }, /"MON" for Quartz's, or "TUE" for cron's/],
  [{ cron: "*/90 * * * *" }, /every 90 minutes.*every hour.*"everyMs": 5400000/],
  [{ cron: "0 */36 * * *" }, /every 36 hours.*every day/],
  [{ cron: "*/120 * * * * *" }, /every 120 seconds/],
  [{ cron: "0 9 * * *", timeZone: "BST" }, /read as Asia\/Dhaka.*"Europe\/London"/],
  [{ cron: "@daily", timeZone: "est" }, /America\/New_York/],
])("%j is refused, with its readings", (schedule, readings) => {
  expect(cronProblem(schedule.cron)).toBeUndefined();
  expect(scheduleAmbiguity(schedule)).toMatch(readings);
});

test.each([
  { cron: "0 9 * * MON-FRI", timeZone: "Europe/London" },
  { cron: "0 0 9 * * ?", timeZone: "UTC" },
  { cron: "0 0 9 ? * MON" },
  { cron: "*/60 */24 * * 1-5" },
  { cron: "*/5 * * * * *" },
  { everyMs: 5_400_000 },
])("%j has one reading", (schedule) => expect(scheduleAmbiguity(schedule)).toBeUndefined());
