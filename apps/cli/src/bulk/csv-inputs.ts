import type { Json, JsonObject, JsonSchema } from "@runlease/contract";
import { invalid, isJsonObject, messageOf, parseJson } from "@runlease/contract";
import { essenceOf } from "./csv-layout.js";
import type { CsvRecord } from "./csv-records.js";

/** How one column becomes an input. */
interface Column {
  name: string;
  /** The JSON types that the schema takes for it, or none if it says nothing. */
  types: string[];
  /** An empty cell means that there is no value, and not an empty text. */
  isOmittable: boolean;
  isIgnored: boolean;
}

const objectOr = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});

export const propertiesOf = (schema: JsonSchema | undefined) => objectOr(objectOr(schema).properties);

function typesOf(schema: Json | undefined, root: JsonSchema | undefined, depth = 0): string[] {
  const { type, enum: values, const: value, anyOf, oneOf, $ref } = objectOr(schema);
  if (type) return [type].flat().map(String);
  if (values ?? value !== undefined)
    return [values ?? value].flat().map((each) => (each === null ? "null" : typeof each));
  const referred =
    typeof $ref === "string" &&
    $ref
      .split("/")
      .slice(1)
      .reduce<Json | undefined>((at, key) => objectOr(at)[key], root);
  return depth > 5
    ? []
    : [anyOf ?? oneOf ?? (referred || [])].flat().flatMap((each) => typesOf(each, root, depth + 1));
}

/** Throws if the header cannot give what the schema requires. `where` names the header's line. */
export function columnsOf(header: string[], schema: JsonSchema | undefined, where: string): Column[] {
  const properties = propertiesOf(schema);
  const required = [objectOr(schema).required ?? []].flat();
  const columns = header.map((cell, at): Column => {
    const given = cell.trim() || `column_${at + 1}`;
    const name = Object.hasOwn(properties, given)
      ? given
      : (Object.keys(properties).find((each) => essenceOf(each) === essenceOf(given)) ?? given);
    const isKnown = Object.hasOwn(properties, name);
    const types = typesOf(properties[name], schema);
    const takesEmptyText =
      types.includes("string") &&
      !["enum", "format", "pattern", "minLength"].some((key) => key in objectOr(properties[name]));
    return {
      name,
      types,
      isOmittable: cell.trim() === "" || (types.length > 0 && !takesEmptyText),
      isIgnored: !isKnown && objectOr(schema).additionalProperties === false,
    };
  });
  const names = columns.map(({ name }) => name);
  const repeated = columns.find(({ name, isIgnored }, at) => !isIgnored && names.indexOf(name) < at);
  if (repeated)
    throw invalid(`${where}: two columns are named ${JSON.stringify(repeated.name)}. Rename one.`);
  const missing = required.filter((name) => !names.includes(String(name)));
  if (missing.length > 0)
    throw invalid(
      `${where}: the agent needs the columns ${missing.join(", ")}, and this header has ${names.join(", ")}.`,
    );
  return columns;
}

const NUMBER = /^([+-]?)0*(\d+(\.\d+)?(e[+-]?\d+)?)$/i;
const MAY_BE_THOUSANDS = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;

/** Spreadsheets separate by semicolons where people write a decimal comma, and a point between thousands. */
function withDecimalPoint(text: string): string {
  if (!MAY_BE_THOUSANDS.test(text)) return text.replace(",", ".");
  const fraction = text.replace(",", ".");
  throw invalid(
    `${text} could be a thousand times more or less. Write ${text.replace(/[.,]/, "")} or ${fraction}0.`,
  );
}

/** A cell stays text, unless the schema takes none. One that cannot be read as asked stays too, for the schema to refuse. */
function inputOf(cell: string, { types }: Column, delimiter: string): Json {
  if (types.length === 0 || types.includes("string")) return cell;
  const text = cell.trim();
  if (types.includes("number") || types.includes("integer")) {
    const [, sign, digits] = NUMBER.exec(delimiter === ";" ? withDecimalPoint(text) : text) ?? [];
    if (digits) return parseJson(sign === "-" ? `-${digits}` : digits) as Json;
  }
  if (types.includes("boolean") && /^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  return /^[[{]/.test(text) && (types.includes("array") || types.includes("object"))
    ? (parseJson(text) as Json)
    : cell;
}

/** A row's inputs, or why it has none. */
export function inputsOf(
  { cells, problem }: CsvRecord,
  columns: Column[],
  delimiter: string,
): JsonObject | string {
  if (problem) return problem;
  const named = columns.findLastIndex(({ name }, at) => name !== `column_${at + 1}`) + 1;
  if (cells.length < named || cells.slice(columns.length).some((cell) => cell.trim() !== ""))
    return `The row has ${cells.length} cell(s), and the header ${columns.length}. A cell that holds the separator needs quotes.`;
  const inputs: [string, Json][] = [];
  for (const [at, column] of columns.entries()) {
    const cell = cells[at] ?? "";
    if (column.isIgnored) continue;
    try {
      if (cell.trim() !== "" || !column.isOmittable)
        inputs.push([column.name, inputOf(cell, column, delimiter)]);
      else if (column.types.includes("null")) inputs.push([column.name, null]);
    } catch (error) {
      return `${column.name}: ${messageOf(error)}`;
    }
  }
  return Object.fromEntries(inputs);
}
