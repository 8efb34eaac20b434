import { createHash } from "node:crypto";
import type { Json, RunRecord } from "@runlease/contract";
import { canonicalJson, counted, isJsonObject, pathText, shorten, usdText } from "@runlease/contract";
import { stateText } from "../run-text.js";
import { table } from "../table.js";

const VERDICTS = ["changed", "same", "waiting", "not forked"] as const;

/** A row of the report, which holds no whole result. */
export interface Comparison {
  verdict: (typeof VERDICTS)[number];
  original: string;
  fork?: string;
  costUsd?: number;
  forkCostUsd?: number;
  difference?: string;
}

const SHOWN_CHARS = 40;
const SHOWN_DIFFERENCES = 3;

export const digestOf = (value: unknown) => createHash("sha256").update(canonicalJson(value)).digest("hex");

/** Two texts from a little before where they part. */
function parting(before: string, after: string) {
  let at = 0;
  while (before[at] === after[at] && at < before.length) at++;
  const from = Math.max(before.length, after.length) > SHOWN_CHARS ? Math.max(at - SHOWN_CHARS / 4, 0) : 0;
  return [before, after]
    .map((text) => (from > 0 ? "…" : "") + shorten(text.slice(from).toWellFormed(), SHOWN_CHARS))
    .join(" → ");
}

function differences(before: Json | undefined, after: Json | undefined, path: string[] = []): string[] {
  if (isJsonObject(before) && isJsonObject(after)) {
    const [old, now] = [before, after].map((side) => new Map(Object.entries(side)));
    const names = new Set([before, after].flatMap(Object.keys));
    return [...names].flatMap((name) => differences(old?.get(name), now?.get(name), [...path, name]));
  }
  const [old = "", now = ""] = [before, after].map((side) =>
    side === undefined ? "absent" : canonicalJson(side),
  );
  return old === now ? [] : [`${path.length > 0 ? `${pathText(path)}: ` : ""}${parting(old, now)}`];
}

function differenceOf(original: RunRecord, fork: RunRecord): string | undefined {
  if (original.state !== "completed" || fork.state !== "completed") {
    const [before, after] = [original, fork].map(stateText);
    return before === after ? undefined : `${before} → ${after}`;
  }
  const all = differences(original.result, fork.result);
  const more = all.length > SHOWN_DIFFERENCES ? [`${all.length - SHOWN_DIFFERENCES} more`] : [];
  return [...all.slice(0, SHOWN_DIFFERENCES), ...more].join("; ") || undefined;
}

/** `waitsFor` says why a fork that has not ended will not end by itself. */
export function compare(original: RunRecord, fork: RunRecord, waitsFor?: string): Comparison {
  const difference = waitsFor ?? differenceOf(original, fork);
  const caveat = fork.fork?.lacksHistory ? "(part of the conversation before it is gone)" : undefined;
  return {
    verdict: waitsFor ? "waiting" : difference ? "changed" : "same",
    original: original.runRef,
    fork: fork.runRef,
    costUsd: original.usage?.estimatedCostUsd,
    forkCostUsd: fork.usage?.estimatedCostUsd,
    difference: [difference, caveat].filter(Boolean).join(" ") || undefined,
  };
}

const cost = (usd: number | undefined) => (usd === undefined ? undefined : usdText(usd));

export const comparisonTable = (rows: Comparison[]) =>
  table(
    rows,
    {
      RESULT: (row) => row.verdict,
      ORIGINAL: (row) => row.original,
      COST: (row) => cost(row.costUsd),
      FORK: (row) => row.fork,
      "ITS COST": (row) => cost(row.forkCostUsd),
      DIFFERENCE: (row) => row.difference,
    },
    "There is no finished run to fork.",
  );

export function totalsText(rows: Comparison[]): string {
  // Over the pairs that have ended, so that the two sums are of the same work.
  const pairs = rows.filter(({ verdict }) => verdict === "same" || verdict === "changed");
  const sum = (side: "costUsd" | "forkCostUsd") =>
    usdText(pairs.reduce((all, row) => all + (row[side] ?? 0), 0));
  const counts = VERDICTS.flatMap((verdict) => {
    const { length } = rows.filter((row) => row.verdict === verdict);
    return length > 0 ? `${length.toLocaleString("en-US")} ${verdict}` : [];
  });
  const costs =
    pairs.length > 0
      ? ` The compared originals cost ${sum("costUsd")}, and their forks ${sum("forkCostUsd")}.`
      : "";
  return `${counted(rows.length, "run")}: ${counts.join(", ")}.${costs}`;
}
