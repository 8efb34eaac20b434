import { stringify } from "csv-stringify/sync";

/** Spreadsheets skip white space before these, and some take their full-width forms too. */
const FORMULA = /^([\t\r]|\s*[=+\-@＝＋－＠])/;
const NUMBER = /^[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?$/i;

/** With a quote before it, a spreadsheet shows a cell as text and does not run it. */
const inert = (cell: string) => (FORMULA.test(cell) && !NUMBER.test(cell) ? `'${cell}` : cell);

/** Rows as CSV. A cell is quoted if any usual separator is in it, since a spreadsheet may split by another than ours. */
export const csvText = (rows: string[][], delimiter = ",") =>
  stringify(
    rows.map((row) => row.map(inert)),
    { delimiter, record_delimiter: "\r\n", quoted_match: /[,;\t\r\n]/ },
  );

/** Never in exponent form, and exact to the nano-dollar. */
export const usdCell = (usd: number) => usd.toFixed(9).replace(/\.?0+$/, "");
