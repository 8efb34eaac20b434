import { availableParallelism, cpus, loadavg, totalmem, type } from "node:os";
import { parseArgs } from "node:util";

export class UsageError extends Error {}

/** Reads `--name value` options. Each default gives its option's type; a list's default is also its choices. */
export function readOptions<Options extends Record<string, number | boolean | string[]>>(
  args: string[],
  defaults: Options,
): Options {
  const entries = Object.entries(defaults);
  const refuse = (problem: string) =>
    new UsageError(
      `${problem}\nThe options, with their defaults:\n${entries.map(([name, value]) => `  --${name} ${value === false ? "" : value}`).join("\n")}`,
    );
  const options = Object.fromEntries(
    entries.map(([name, value]) => [
      name,
      { type: typeof value === "boolean" ? "boolean" : "string" } as const,
    ]),
  );
  let values: Record<string, unknown>;
  try {
    ({ values } = parseArgs({ args, options }));
  } catch (error) {
    throw refuse((error as Error).message);
  }
  const read = (name: string, given: unknown) => {
    const usual = defaults[name];
    if (Array.isArray(usual)) {
      const chosen = String(given).split(",");
      if (chosen.every((choice) => usual.includes(choice))) return chosen;
      throw refuse(`--${name} takes one or more of ${usual}.`);
    }
    if (typeof usual === "boolean") return given;
    const [number, isTime] = [Number(given), /seconds|warmup|minutes/.test(name)];
    if (number > 0 && (isTime ? Number.isFinite(number) : Number.isInteger(number))) return number;
    throw refuse(`--${name} takes a ${isTime ? "" : "whole "}number above 0.`);
  };
  const chosen = Object.entries(values).map(([name, given]) => [name, read(name, given)]);
  return { ...defaults, ...Object.fromEntries(chosen) };
}

export function printMachine() {
  const gib = Math.round(totalmem() / 2 ** 30);
  console.log(
    `Machine: ${availableParallelism()} cores of ${cpus()[0]?.model}, ${gib} GiB, ${type()}, Node ${process.version}, load ${loadavg()[0].toFixed(1)}`,
  );
  console.log("The model is simulated.");
}

export function median(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Three significant digits, or the whole number if it has more. */
export const figure = (value: number) =>
  value.toLocaleString(
    "en-US",
    Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );

/** Prints a Markdown table whose columns are the first row's keys. */
export function printTable(title: string, rows: Record<string, string | number | undefined>[]) {
  const head = Object.keys(rows[0]);
  const text = (cell: string | number | undefined) =>
    typeof cell === "number" ? figure(cell) : (cell ?? "");
  const body = rows.map((row) => head.map((column) => text(row[column])));
  const widths = head.map((_, at) => Math.max(3, ...[head, ...body].map((cells) => cells[at].length)));
  const lines = [head, widths.map((width) => "-".repeat(width)), ...body].map(
    (cells) =>
      `| ${cells.map((cell, at) => (at ? cell.padStart(widths[at]) : cell.padEnd(widths[at]))).join(" | ")} |`,
  );
  console.log(`\n${title}\n\n${lines.join("\n")}\n`);
}

/** A missed target is reported and is not an error. Work that was not done is one: assert it. */
export function printTarget(what: string, isMet: boolean, measured: string) {
  console.log(`${isMet ? "met   " : "MISSED"}  ${what}: ${measured}`);
}
