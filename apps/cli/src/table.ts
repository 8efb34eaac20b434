import { ageText } from "@runlease/contract";
import { printable } from "./output.js";

export type Cell = string | number | boolean | undefined;

/** On one line, so that nobody's text can pass for another row. */
export const cellText = (cell: Cell) =>
  cell === undefined || cell === "" ? "-" : printable(String(cell).replace(/\s*[\n\t]\s*/g, " "));

function aligned(rows: string[][]) {
  const widths = (rows[0] ?? []).map((_, at) =>
    rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0),
  );
  const line = (row: string[]) => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}

/** A row for each item, under the columns' names. Long text belongs in the last column. */
export function table<Item>(items: Item[], columns: Record<string, (item: Item) => Cell>, whenEmpty: string) {
  if (items.length === 0) return whenEmpty;
  const cells = (item: Item) => Object.values(columns).map((column) => cellText(column(item)));
  return aligned([Object.keys(columns), ...items.map(cells)]);
}

/** A name and a value on each line, without the undefined ones. */
export const details = (fields: Record<string, Cell>) =>
  aligned(
    Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : [[name, cellText(value)]])),
  );

export const ago = (time: string) => ageText(Date.parse(time), Date.now());
