import type { UsageRow } from "@runlease/contract";
import { USAGE_DIMENSIONS, usageRowSchema, usdText } from "@runlease/contract";
import type { Command } from "commander";
import { Option } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addJsonCommand } from "../command.js";
import { table } from "../table.js";
import { commaList } from "../values.js";

interface Flags extends JsonFlag {
  from?: string;
  to?: string;
  groupBy: string[];
  space?: string;
  csv?: boolean;
}

const AMOUNTS = usageRowSchema.keyof().exclude([...USAGE_DIMENSIONS, "userId"]).options;
type Amount = (typeof AMOUNTS)[number];

const count = (value: number) => value.toLocaleString("en-US");
const usd = (value: number) => (value < 0 ? `-${usdText(-value)}` : usdText(value));
const labelOf = (row: UsageRow, name: string) => row[name as `tag:${string}`];

const HEADINGS: Partial<Record<Amount, string>> = {
  inputTokens: "INPUT",
  cachedInputTokens: "CACHED",
  outputTokens: "OUTPUT",
  estimatedCostUsd: "COST",
  wastedUsd: "WASTED",
  savedByCacheUsd: "SAVED: CACHE",
  savedByBatchUsd: "BATCH",
  savedByDeduplicationUsd: "DEDUP",
};

function usageText(rows: UsageRow[], groupBy: string[]): string {
  const sum = (name: Amount) => rows.reduce((sum, row) => sum + (row[name] ?? 0), 0);
  const total = Object.fromEntries(AMOUNTS.map((name) => [name, sum(name)])) as Record<Amount, number>;
  const labels = groupBy.map((name, at) => [
    name.replace(/^\w+/, (word) => word.toUpperCase()),
    (row: UsageRow) => (row !== total ? labelOf(row, name) : at === 0 ? "total" : " "),
  ]);
  // Rows by user or tag have no savings.
  const amounts = (Object.keys(HEADINGS) as Amount[])
    .filter((name) => rows[0]?.[name] !== undefined)
    .map((name) => [HEADINGS[name], (row: UsageRow) => (name.endsWith("Usd") ? usd : count)(row[name] ?? 0)]);
  const lines = [
    table(
      rows.length > 1 ? [...rows, total] : rows,
      Object.fromEntries([...labels, ...amounts]),
      "Nothing was used in these days.",
    ),
  ];
  if (total.unmeteredCalls > 0)
    lines.push(
      `${count(total.unmeteredCalls)} lost call(s) reported no usage, and may have cost up to ${usd(total.unmeteredMaxUsd)} more.`,
    );
  if (total.unpricedCalls > 0)
    lines.push(`${count(total.unpricedCalls)} call(s) have no price, and are not in the cost.`);
  return lines.join("\n");
}

async function usage(cli: CliContext, flags: Flags) {
  const { from, to, space } = flags;
  const answer = await cli.api().call<{ rows: UsageRow[] }>("GET /v1/usage", {
    query: { from, to, space, groupBy: flags.groupBy.join() },
  });
  const groupBy = [...new Set([...USAGE_DIMENSIONS, ...flags.groupBy])].filter((name) =>
    flags.groupBy.includes(name),
  );
  if (!flags.csv) return cli.output.show(flags, answer, ({ rows }) => usageText(rows, groupBy));
  const { csvText, usdCell } = await import("../bulk/csv-writing.js");
  const cellsOf = (row: UsageRow) => [
    ...groupBy.map((name) => labelOf(row, name) ?? ""),
    ...AMOUNTS.map((name) =>
      row[name] === undefined ? "" : (name.endsWith("Usd") ? usdCell : String)(row[name]),
    ),
  ];
  await cli.output.print(
    csvText([[...groupBy, ...AMOUNTS], ...answer.rows.map(cellsOf)])
      .replaceAll("\r\n", "\n")
      .trimEnd(),
  );
}

export function addUsage(program: Command, cli: CliContext) {
  addJsonCommand(program, "usage", "Print what was spent and saved, from the ledger", [
    "usage",
    "usage --group-by space,agent --from 2030-01-01 --to 2030-01-31 --csv > january.csv",
    "usage --group-by tag:customer",
  ])
    .option("--from <day>", "the first UTC day, such as 2030-01-01 (default: 29 days before the last)")
    .option("--to <day>", "the last (default: today)")
    .option(
      "--group-by <names>",
      `some of ${USAGE_DIMENSIONS.join(",")}, and with an archive userId and tag:NAME`,
      commaList,
      ["day"],
    )
    .option("--space <name>", "only this space")
    .addOption(new Option("--csv", "print CSV, with every figure").conflicts("json"))
    .action((flags: Flags) => usage(cli, flags));
}
