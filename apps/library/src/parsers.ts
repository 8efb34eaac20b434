import { invalid } from "@runlease/contract";
/** Turns the text of a flag or a variable into its value, or throws a sentence that says what it must be. */
export type Parser<Value> = (text: string) => Value;

export const wholeNumber =
  (min: number, max = Number.MAX_SAFE_INTEGER): Parser<number> =>
  (text) => {
    const value = /^\s*\d+\s*$/.test(text) ? Number(text) : Number.NaN;
    if (value >= min && value <= max) return value;
    const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
    throw invalid(`It must be a whole number ${range}.`);
  };

export const oneOf =
  <const Value extends string>(...values: Value[]): Parser<Value> =>
  (text) => {
    const found = values.find((value) => value === text.trim().toLowerCase());
    if (found) return found;
    throw invalid(`It must be one of ${values.join(", ")}.`);
  };

export const nonBlank: Parser<string> = (text) => {
  if (text.trim()) return text;
  throw invalid("It must not be blank.");
};

export const PARSERS = { wholeNumber, oneOf, nonBlank };
