import { invalid, messageOf, RunleaseError } from "@runlease/core/run/errors.js";
import { MAX_NESTING } from "@runlease/core/run/input.js";
import { shorten } from "@runlease/core/run/text.js";

const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*|[{}[\]]/g;
/** C and Python may print a float with this many digits, and it is still the same float. */
const FLOAT_DIGITS = 17;

const digitsOf = (literal: string) => /[1-9](\d*[1-9])?/.exec(literal.replace(/e.*|\./gi, ""))?.[0] ?? "";

function isKept(literal: string) {
  const value = Number(literal);
  if (!Number.isFinite(value)) return false;
  const digits = digitsOf(literal);
  if (digits === digitsOf(String(value))) return true;
  return !Number.isInteger(value) && digits.length <= FLOAT_DIGITS;
}

export type OnRounding = (problem: string) => void;

const refuseRounding: OnRounding = (problem) => {
  throw invalid(`${problem} Put it in quotes, as a string.`);
};

/** JSON.parse, but it refuses what that would change in silence: a number that rounds, or a repeated key. */
export function parseJson(text: string, onRounding = refuseRounding): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new RunleaseError("INVALID_INPUT", `It is not valid JSON: ${messageOf(cause)}.`, { cause });
  }
  const open: Set<string>[] = [];
  for (const [token, string, colon] of text.matchAll(TOKEN)) {
    if (string && colon) {
      const key = JSON.parse(string);
      if (open.at(-1)?.has(key)) throw invalid(`The key ${shorten(string, 60)} is given twice. Keep one.`);
      open.at(-1)?.add(key);
    } else if (token === "{" || token === "[") {
      if (open.push(new Set()) > MAX_NESTING + 1) {
        throw invalid(`It is nested more than ${MAX_NESTING} levels deep. Flatten it.`);
      }
    } else if (token === "}" || token === "]") open.pop();
    else if (!string && !isKept(token)) {
      onRounding(`The number ${shorten(token, 60)} would be read as ${Number(token)}.`);
    }
  }
  return value;
}

// It drops a leading BOM.
const utf8 = new TextDecoder("utf-8", { fatal: true });

export function parseJsonBytes(bytes: Uint8Array, onRounding?: OnRounding): unknown {
  let text: string;
  try {
    text = utf8.decode(bytes);
  } catch {
    throw invalid("It is not valid UTF-8. Save the file as UTF-8.");
  }
  return parseJson(text, onRounding);
}
