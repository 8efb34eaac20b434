import { messageOf } from "@runlease/core/run/errors.js";
import { parseJson } from "@runlease/core/run/json-text.js";
import { InvalidArgumentError } from "commander";

/** Turns the text of a flag or a variable into its value, or throws a sentence that says what it must be. */
export type Parser<Value> = (text: string) => Value;

export const wholeNumber =
  (min: number, max = Number.MAX_SAFE_INTEGER): Parser<number> =>
  (text) => {
    const value = /^\s*\d+\s*$/.test(text) ? Number(text) : Number.NaN;
    if (value >= min && value <= max) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`It must be a whole number ${range}.`);
  };

export const dollars: Parser<number> = (text) => {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be an amount of US dollars, such as 0.25.");
};

export const oneOf =
  <const Value extends string>(...values: Value[]): Parser<Value> =>
  (text) => {
    const found = values.find((value) => value === text.trim().toLowerCase());
    if (found) return found;
    throw new InvalidArgumentError(`It must be one of ${values.join(", ")}.`);
  };

export const nonBlank: Parser<string> = (text) => {
  if (text.trim()) return text;
  throw new InvalidArgumentError("It must not be blank.");
};

export const jsonValue: Parser<unknown> = (text) => {
  try {
    return parseJson(text);
  } catch (error) {
    const isSyntax = (error as Error).cause instanceof SyntaxError;
    throw new InvalidArgumentError(
      isSyntax ? `It must be JSON, such as 7, '"text"' or '{"ok":true}'.` : messageOf(error),
    );
  }
};

/** For a flag that may be given several times. */
export const each =
  <Value>(parse: Parser<Value>) =>
  (text: string, earlier: Value[] = []) => [...earlier, parse(text)];

export const named =
  <Value>(parse: Parser<Value>): Parser<[name: string, value: Value]> =>
  (text) => {
    const at = text.indexOf("=");
    if (at < 1) throw new InvalidArgumentError("It must have the form name=value.");
    return [text.slice(0, at), parse(text.slice(at + 1))];
  };

export const commaList: Parser<string[]> = (text) =>
  text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
