import { invalid } from "@runlease/contract";
import type { CsvRecord } from "./csv-records.js";
import { csvRecords, plainText, sampleRecords } from "./csv-records.js";
import type { InputFile } from "./input-file.js";

export interface CsvLayout {
  delimiter: string;
  header: CsvRecord;
  /** What stands above the header. */
  titles: CsvRecord[];
}

/** What the user has said, which is then not looked for. */
export interface GivenLayout {
  separator?: string;
  headerLine?: number;
}

const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLE_CHARS = 256 * 1024;
const MAX_TITLES = 10;

/** `Ticket ID` and `ticket_id` both name `ticketId`. */
export const essenceOf = (name: string) => name.toLowerCase().replace(/[\s_-]/g, "");

const filled = (cells: string[]) => cells.filter((cell) => cell.trim() !== "").length;

/** Up to the last cell that is filled. */
const extentOf = (cells: string[] = []) => cells.findLastIndex((cell) => cell.trim() !== "") + 1;

/** Which record is the header if the text is split so, and how well the rest fit it. */
function judge(sample: string[][], names: string[]) {
  const records = sample.filter(filled);
  const fitting = (at: number) =>
    records.slice(at).filter(({ length }) => length === records[at]?.length).length;
  const isNamed = (cells: string[]) =>
    cells.some((cell) => names.includes(essenceOf(Buffer.from(cell, "latin1").toString())));
  const top = records.slice(0, MAX_TITLES);
  const named = top.findIndex(isNamed);
  const fitsRest = (at: number) => fitting(at) * 2 > records.length - at;
  const hasGapBelow = (cells: string[]) => !filled(sample[sample.indexOf(cells) + 1] ?? []);
  function usualExtentBelow(at: number) {
    const extents = records
      .slice(at + 1)
      .map(extentOf)
      .sort((a, b) => a - b);
    return Math.max(extents[extents.length >> 1] ?? 0, extentOf(records[at + 1]));
  }
  // A comma and a space are a sentence's, except in a first line that is typed straight above rows like it.
  const isSentence = (cells: string[], at: number) =>
    cells.some((cell) => cell.startsWith(" ")) && (at > 0 || !fitsRest(at) || hasGapBelow(cells));
  // Any other title reaches at most half as far as the rows below it.
  const isTitle = (cells: string[], at: number) =>
    isSentence(cells, at) || extentOf(cells) * 2 <= usualExtentBelow(at);
  const table = top.findIndex((cells, at) => !isTitle(cells, at));
  const at = named >= 0 ? named : table > 0 && fitsRest(table) && extentOf(top[table]) > 1 ? table : 0;
  const width = records[at]?.length ?? 0;
  return {
    at,
    isDoubtful: named < 0 && width > 1 && extentOf(records[at]) < usualExtentBelow(at),
    rank: [Number(named >= 0), Number(width > 1), fitting(at) / (records.length - at), width],
  };
}

const byRank = (a: number[], b: number[]) => a.map((value, at) => (b[at] ?? 0) - value).find(Boolean) ?? 0;

/** Finds the separator and the header. `names` are the columns that are expected, if any are. */
export async function layoutOf(
  file: InputFile,
  names: string[],
  { separator: given, headerLine }: GivenLayout,
): Promise<CsvLayout | undefined> {
  let sample = "";
  for await (const text of plainText(file)) {
    sample += text;
    if (sample.length >= SAMPLE_CHARS) break;
  }
  if (sample.slice(0, 100).includes("\0"))
    throw invalid(
      `${file.name}, line 1: this is not UTF-8 text. It may be UTF-16, or a workbook. Save it as "CSV UTF-8".`,
    );
  // Some spreadsheets name their separator on a line of its own.
  const [hint = "", declared] = /^sep=(.)\n/i.exec(sample) ?? [];
  const text = headerLine
    ? sample
        .split("\n")
        .slice(headerLine - 1)
        .join("\n")
    : sample.slice(hint.length);
  const delimiters = [given ?? declared ?? DELIMITERS].flat();
  const [best] = delimiters
    .map((delimiter) => ({
      delimiter,
      ...judge(sampleRecords(text, delimiter), names.map(essenceOf)),
    }))
    .sort((a, b) => byRank(a.rank, b.rank));
  if (!best) return undefined;

  const titles: CsvRecord[] = [];
  for await (const record of csvRecords(file, best.delimiter)) {
    if (hint && record.line === 1) continue;
    if (headerLine ? record.line < headerLine : titles.length < best.at) titles.push(record);
    else if (record.problem) throw invalid(`${file.name}, line ${record.line}: ${record.problem}`);
    else if (best.isDoubtful && !headerLine)
      throw invalid(
        `${file.name}, line ${record.line}: this has fewer cells than the rows below it, so it may be a title or the header. Give the header's line with --header-line.`,
      );
    else return { delimiter: best.delimiter, header: record, titles };
  }
  return undefined;
}
