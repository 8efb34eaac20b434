import { invalid, messageOf, RunleaseError } from "./errors.js";
import { MAX_NESTING, pathText } from "./json.js";
import { shorten } from "./text.js";

/** C and Python may print a float with this many digits, and it is still the same float. */
const FLOAT_DIGITS = 17;
/** A double holds every number that is written shorter than this, with no exponent. */
const ALWAYS_EXACT_CHARS = 16;

const digitsOf = (literal: string) => /[1-9](\d*[1-9])?/.exec(literal.replace(/e.*|\./gi, ""))?.[0] ?? "";

function isKept(literal: string) {
  if (literal.length < ALWAYS_EXACT_CHARS && !/e/i.test(literal)) return true;
  const value = Number(literal);
  if (!Number.isFinite(value)) return false;
  const digits = digitsOf(literal);
  if (digits === digitsOf(String(value))) return true;
  return !Number.isInteger(value) && digits.length <= FLOAT_DIGITS;
}

/** The index after the string that opens at `start`, or undefined if it never closes. */
function endOfString(text: string, start: number) {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at + 1;
  }
  return undefined;
}

/** Visits each string, number, bracket, comma and colon. The text need not be valid JSON. */
export function forEachToken(text: string, visit: (token: string, at: number) => void): void {
  const next = /-?\d[\d.eE+-]*|["{}[\],:]/g;
  for (let match = next.exec(text); match; match = next.exec(text)) {
    if (match[0] === '"') next.lastIndex = endOfString(text, match.index) ?? text.length;
    visit(text.slice(match.index, next.lastIndex), match.index);
  }
}

export interface JsonRules {
  /** Otherwise deep nesting and a repeated key are refused too. */
  onlyNumbers?: boolean;
  /** The field of a request that the text is the value of. */
  field?: string;
  /** Hears of each number that would round, which is then not refused. */
  onRounding?(problem: string, path: PropertyKey[]): void;
}

/** Generators write a 64-bit integer's bounds into schemas. No number that is accepted comes near them. */
const SCHEMA_BOUND = /^((runs|tasks|request|\d+)\.)*resultSchema\.(.*\.)?(m|exclusiveM)(in|ax)imum$/;

export const isSchemaBound = (path: PropertyKey[]) => SCHEMA_BOUND.test(path.join("."));
export const roundingError = (problem: string) => invalid(`${problem} Put it in quotes, as a string.`);

/** Throws INVALID_INPUT if parsing this valid JSON would change it: a number that rounds, or a repeated key. */
export function checkLossless(text: string, { onlyNumbers, field, onRounding }: JsonRules = {}): void {
  // An array's place is an index, and an object's is its latest key, still in quotes.
  const open: { place: number | string; keys?: Set<string> }[] = [];
  let previous = "";
  forEachToken(text, (token) => {
    const inner = open.at(-1);
    if (token === "{" || token === "[") {
      if (open.push({ place: token === "[" ? 0 : '""' }) > MAX_NESTING + 1 && !onlyNumbers) {
        throw invalid(`It is nested more than ${MAX_NESTING} levels deep. Flatten it.`);
      }
    } else if (token === "}" || token === "]") open.pop();
    else if (token === ",") {
      if (typeof inner?.place === "number") inner.place++;
    } else if (token === ":" && inner) {
      inner.place = previous;
      if (!onlyNumbers) {
        inner.keys ??= new Set();
        if (inner.keys.size === inner.keys.add(JSON.parse(previous)).size) {
          throw invalid(`The key ${shorten(previous, 60)} is given twice. Keep one.`);
        }
      }
    } else if (!token.startsWith('"') && !isKept(token)) {
      const path = open
        .slice(0, MAX_NESTING)
        .map(({ place }) => (typeof place === "number" ? place : JSON.parse(place)));
      const where = inner ? `${pathText(path).toWellFormed()}: ` : "";
      const problem = `${where}The number ${shorten(token, 60)} would be read as ${Number(token)}.`;
      if (onRounding) onRounding(problem, path);
      else if (!isSchemaBound([field ?? [], path].flat())) throw roundingError(problem);
    }
    previous = token;
  });
}

/** JSON.parse, but it refuses what that would change in silence. */
export function parseJson(text: string, rules?: JsonRules): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    const message = `It is not valid JSON: ${messageOf(cause).toWellFormed()}.`;
    throw new RunleaseError("INVALID_INPUT", message, { cause });
  }
  checkLossless(text, rules);
  return value;
}

// It drops a leading BOM.
const utf8 = new TextDecoder("utf-8", { fatal: true });

export function utf8Text(bytes: Uint8Array): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw invalid("It is not valid UTF-8. Save the file as UTF-8.");
  }
}

export const parseJsonBytes = (bytes: Uint8Array, rules?: JsonRules): unknown =>
  parseJson(utf8Text(bytes), rules);

/** Whether a number that someone else has already parsed may have lost digits. Past 10^21 it is a measure, not an id. */
export const mayBeRounded = (value: unknown) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) && Math.abs(Number(value)) < 1e21;
