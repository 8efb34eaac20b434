// What runs are billed: when they share a long prompt, and in each lane.
import { lanes } from "./support/lanes.js";
import { readOptions } from "./support/report.js";
import { sharedPrompt } from "./support/shared-prompt.js";

export async function run(args: string[]) {
  const options = readOptions(args, {
    parts: ["cache", "lanes"],
    ...{ runs: 200, tokens: 10_000, workers: 3, "first-token-ms": 500 },
    "lane-runs": 10_000,
  });
  if (options.parts.includes("cache")) await sharedPrompt(options);
  if (options.parts.includes("lanes")) await lanes(options["lane-runs"]);
}
