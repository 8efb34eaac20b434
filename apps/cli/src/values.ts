import { messageOf, parseJson, parseTag } from "@runlease/contract";
import type { Parser } from "@runlease/library/setup";
import { PARSERS } from "@runlease/library/setup";
import { InvalidArgumentError } from "commander";

export const dollars: Parser<number> = (text) => {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be an amount of US dollars, such as 0.25.");
};

/** Commander reports only its own kind of error as a mistake in a flag. */
export const forFlag =
  <Value>(parse: Parser<Value>): Parser<Value> =>
  (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };

export const wholeNumber = (min: number, max?: number) => forFlag(PARSERS.wholeNumber(min, max));
export const oneOf = <const Value extends string>(...values: Value[]) => forFlag(PARSERS.oneOf(...values));
export const nonBlank = forFlag(PARSERS.nonBlank);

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

/** For a repeatable `--tag name:value`, written as a search for it is. */
export function addTag(text: string, earlier: Record<string, string> = {}) {
  if (!/^[^:]+:./s.test(text)) throw new InvalidArgumentError("It must be name:value, such as order:1234.");
  const [name, value] = parseTag(text);
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError("That name is given twice.");
  return { ...earlier, [name]: value };
}

export const commaList: Parser<string[]> = (text) =>
  text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
