import type { UsageRow } from "@runlease/contract";
import { invalid, USAGE_DIMENSIONS, withoutUndefined } from "@runlease/contract";
import { decodeTag, nameTerms, USER } from "../../engine/state/terms.js";
import { toUsd } from "../../usage/cost.js";
import type { Archived } from "./anywhere.js";
import { binder, WORK_MS } from "./database.js";

export const MAX_USAGE_ROWS = 200_000;
export const tooManyRows = () =>
  invalid(`groupBy: that makes over ${MAX_USAGE_ROWS} rows. Ask for fewer days, or group by less.`);

const AMOUNTS = [
  "input",
  "cache_read",
  "cache_write",
  "output",
  "searches",
  "cost_nano",
  "unpriced",
] as const;
type Sums = Record<(typeof AMOUNTS)[number], number>;

export const isLedgers = (dimension: string) => USAGE_DIMENSIONS.some((each) => each === dimension);

const rowOf = (labels: object, sums: Sums): UsageRow =>
  withoutUndefined({
    ...labels,
    inputTokens: sums.input + sums.cache_read + sums.cache_write,
    cachedInputTokens: sums.cache_read,
    cacheWriteTokens: sums.cache_write,
    outputTokens: sums.output,
    webSearches: sums.searches,
    estimatedCostUsd: toUsd(sums.cost_nano),
    unpricedCalls: sums.unpriced,
  });

/** Usage by user or tag, over the runs that the archive holds. A sub-agent's goes by its root's. */
export async function archivedUsage(
  { archive, codec }: Archived,
  query: { from: string; to: string; groupBy: string[]; spaces?: string[]; agents?: string[] },
): Promise<UsageRow[]> {
  if (!archive) throw invalid("groupBy: userId and tag:NAME need the archive. Set RUNLEASE_ARCHIVE_URL.");
  const { from, to, groupBy, spaces, agents } = query;
  const values: unknown[] = [];
  const bind = binder(values);
  const where = `WHERE day BETWEEN ${bind(from)} AND ${bind(to)}
    ${spaces ? `AND space = ANY(${bind(spaces)})` : ""} ${agents ? `AND root_agent = ANY(${bind(agents)})` : ""}`;
  if (codec.keyId) {
    // A term under a key that this process lacks would count as no user's. Opening one of each key's names that key.
    const samples = await archive.db.read<{ sample: [term: string, content: string] }>(
      `SELECT min(ARRAY[term, content]) AS sample FROM $s.stored_spend JOIN $s.stored_terms t ON t.run_ref = root_ref
       ${where} AND content IS NOT NULL AND name IS NULL GROUP BY substring(content FROM '^(.*):')`,
      [...values],
      WORK_MS,
    );
    for (const { sample } of samples) decodeTag(codec, ...sample);
  }
  const joins = groupBy.flatMap((name, at) => {
    if (isLedgers(name)) return [];
    const terms = bind(nameTerms(codec, name === "userId" ? USER : name.slice("tag:".length)));
    return `LEFT JOIN $s.stored_terms t${at} ON t${at}.run_ref = root_ref AND t${at}.name_term = ANY(${terms})`;
  });
  const keys = groupBy.map((name, at) =>
    name === "day" ? "to_char(day, 'YYYY-MM-DD')" : isLedgers(name) ? name : `t${at}.term`,
  );
  const contents = groupBy.map((name, at) => (isLedgers(name) ? "NULL" : `min(t${at}.content)`));
  const found = await archive.db.read<Sums & Record<"keys" | "contents", (string | null)[]>>(
    `SELECT ARRAY[${keys}]::text[] AS keys, ARRAY[${contents}]::text[] AS contents,
       ${AMOUNTS.map((name) => `sum(${name})::float8 AS ${name}`)}
     FROM $s.stored_spend ${joins.join(" ")} ${where}
     GROUP BY ${keys} LIMIT ${MAX_USAGE_ROWS + 1}`,
    values,
    WORK_MS,
  );
  if (found.length > MAX_USAGE_ROWS) throw tooManyRows();

  // One value has a term under each key that has been used.
  const rows = new Map<string, { labels: object; sums: Sums }>();
  for (const row of found) {
    const labels = row.keys.map((key, at) => {
      const content = row.contents[at];
      return key && content ? decodeTag(codec, key, content)[1] : (key ?? undefined);
    });
    const before = rows.get(labels.join("\0"))?.sums;
    for (const name of AMOUNTS) row[name] += before?.[name] ?? 0;
    rows.set(labels.join("\0"), {
      labels: Object.fromEntries(groupBy.map((name, at) => [name, labels[at]])),
      sums: row,
    });
  }
  return [...rows].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, { labels, sums }]) => rowOf(labels, sums));
}
