import { writeFileSync } from "node:fs";
import type { Profiler } from "node:inspector";
import { join, relative } from "node:path";
import { CACHE } from "./program.js";
import { printTable } from "./report.js";

function ownerOf({ url, functionName }: Profiler.ProfileNode["callFrame"]) {
  if (url.includes("/dist/") && !url.includes("node_modules")) return "runlease";
  if (url.startsWith("node:")) return "node";
  const name = url.match(/.*node_modules\/((?:@[^/]+\/)?[^/]+)/)?.[1];
  return name ?? (url ? "benchmark" : functionName.startsWith("(") ? functionName : "native");
}

/** Writes the profile for Chrome's DevTools, and prints where the main thread's own time went. */
export function saveProfile(profile: Profiler.Profile, turns: number) {
  const path = join(CACHE, "runlease.cpuprofile");
  writeFileSync(path, JSON.stringify(profile));
  const samples = profile.nodes.reduce((sum, { hitCount = 0 }) => sum + hitCount, 0);
  const printTop = (what: string, most: number, keyOf: (frame: any) => string) => {
    const hits = new Map<string, number>();
    for (const { callFrame, hitCount = 0 } of profile.nodes) {
      hits.set(keyOf(callFrame), (hits.get(keyOf(callFrame)) ?? 0) + hitCount);
    }
    const top = [...hits].sort((a, b) => b[1] - a[1]).slice(0, most);
    const rows = top.map(([key, count]) => ({
      [what]: key,
      "%": (100 * count) / samples,
      "µs a turn": ((profile.endTime - profile.startTime) * count) / samples / turns,
    }));
    printTable(`Own time by ${what}`, rows);
  };
  printTop("package", 15, ownerOf);
  printTop("function", 40, (frame) => {
    const place = frame.url && ` ${frame.url.split("/").at(-1)}:${frame.lineNumber + 1}`;
    return `${frame.functionName || "(anonymous)"}${place} (${ownerOf(frame)})`;
  });
  console.log(`The profile is in ${relative(process.cwd(), path)}.`);
}
