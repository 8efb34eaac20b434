import { open, rename, rm, stat } from "node:fs/promises";
import type { Json, JsonSchema, RunRecord } from "@runlease/contract";
import { invalid, isJsonObject, messageOf } from "@runlease/contract";
import { propertiesOf } from "./csv-inputs.js";
import type { CsvLayout } from "./csv-layout.js";
import { csvText, usdCell } from "./csv-writing.js";
import { openSpool } from "./spool.js";

/** A row, and its run or why it has none. */
export type EndedRow = { cells?: string[]; line: number } & ({ run: RunRecord } | { error: string });

type KeptRow = {
  cells: string[];
  state: string;
  result?: Json;
  rest: [error: string, cost: string, runRef: string];
};

/** Without it, Excel reads the file in the machine's own encoding. */
const BOM = "\ufeff";
const ROWS_PER_WRITE = 200;
const MAX_RESULT_COLUMNS = 200;

const cellOf = (value: Json | undefined) =>
  typeof value === "string" ? value : (JSON.stringify(value ?? undefined) ?? "");

function keptRow(row: EndedRow): KeptRow {
  const { cells = [], line } = row;
  if ("error" in row) return { cells, state: "invalid", rest: [`line ${line}: ${row.error}`, "", ""] };
  const { state, result, error = "", usage, runRef } = row.run;
  return {
    cells,
    state,
    result,
    rest: [error, usage?.estimatedCostUsd === undefined ? "" : usdCell(usage.estimatedCostUsd), runRef],
  };
}

async function checkPlace(path: string, inputPath: string) {
  const [out, input] = await Promise.all([path, inputPath].map((each) => stat(each).catch(() => undefined)));
  if (out && out.ino === input?.ino && out.dev === input.dev)
    throw invalid("--out: that is the input file. Give another name.");
  if (out && !out.isFile()) throw invalid(`--out: ${path} is not a regular file.`);
  try {
    await (await open(`${path}.partial`, "w")).close();
    await rm(`${path}.partial`);
  } catch (error) {
    throw invalid(`--out: ${path} cannot be written: ${messageOf(error)}`);
  }
}

export type ResultsFile = Awaited<ReturnType<typeof openResults>>;

/** Rows are kept aside until all have ended, since the results decide the columns. The file then appears whole. */
export async function openResults(
  path: string,
  inputPath: string,
  { header, delimiter }: CsvLayout,
  schema: JsonSchema | undefined,
) {
  if (header.cells.includes("run_state") && header.cells.includes("run_ref"))
    throw invalid(`${inputPath} has the columns of a results file. Submit the file that it was made from.`);
  await checkPlace(path, inputPath);
  const spool = await openSpool();
  const properties = new Set(Object.keys(propertiesOf(schema)));
  let needsWhole = false;
  const pending: KeptRow[] = [];

  function rowOf({ cells, state, result, rest }: KeptRow): string[] {
    // A row with too many cells keeps them all, in its last column.
    const width = header.cells.length;
    const own = header.cells.map((_, at) => cells[at] ?? "");
    if (state === "invalid" && cells.length > width) own[width - 1] = cells.slice(width - 1).join(delimiter);
    const parts = [...properties].map((name) =>
      cellOf(isJsonObject(result) && Object.hasOwn(result, name) ? result[name] : undefined),
    );
    return [...own, state, ...(needsWhole ? [cellOf(result)] : []), ...parts, ...rest];
  }

  return {
    async add(row: EndedRow) {
      const kept = keptRow(row);
      const { result } = kept;
      for (const name of isJsonObject(result) ? Object.keys(result) : []) {
        if (properties.size < MAX_RESULT_COLUMNS) properties.add(name);
        needsWhole ||= !properties.has(name);
      }
      needsWhole ||= result !== undefined && !isJsonObject(result);
      if (pending.push(kept) === ROWS_PER_WRITE) await spool.add(pending.splice(0));
    },
    async finish() {
      await spool.add(pending);
      needsWhole ||= properties.size === 0;
      const results = [
        ...(needsWhole ? ["run_result"] : []),
        ...[...properties].map((name) => `result_${name}`),
      ];
      const file = await open(`${path}.partial`, "w");
      try {
        await file.appendFile(BOM);
        const rows = [[...header.cells, "run_state", ...results, "run_error", "run_cost_usd", "run_ref"]];
        for await (const row of spool.values<KeptRow>()) {
          if (rows.push(rowOf(row)) === ROWS_PER_WRITE)
            await file.appendFile(csvText(rows.splice(0), delimiter));
        }
        await file.appendFile(csvText(rows, delimiter));
      } finally {
        await file.close();
      }
      await rename(`${path}.partial`, path);
    },
    close: spool.close,
  };
}
