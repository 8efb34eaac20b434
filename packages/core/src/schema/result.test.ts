import { expect, test } from "vitest";
import { checkAnswer, isTextSchema, parseAnswer } from "./result.js";

const short = { type: "string", maxLength: 9 };
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);

test("only an unconstrained string is the text schema", () => {
  expect(isTextSchema({ type: "string", $schema: "x", description: "y" })).toBe(true);
  expect([short, true, {}, { type: ["string"] }].some(isTextSchema)).toBe(false);
});

test.each([
  [' "kept"\n', { type: "string" }, ' "kept"\n'],
  ['\n{"a":1} ', {}, { a: 1 }],
  ['```json\r\n{"a":"```"}\r\n```', {}, { a: "```" }],
  ["```\n[1]\n```", {}, [1]],
  ["```true```", {}, true],
  ['"yes"', short, "yes"],
  ["yes\n", short, "yes"],
  ["1e999", short, "1e999"],
  ["null", {}, null],
  [nested(100), {}, JSON.parse(nested(100))],
])("reads an answer: %#", (text, schema, value) =>
  expect(checkAnswer(text, schema)).toEqual({ ok: true, value }),
);

test.each([
  [" \n", { type: "string" }, "empty"],
  ["Here it is: {}", {}, "not JSON"],
  ["```\n1\n```\n```\n2\n```", {}, "not JSON"],
  ["[1e999]", {}, "too large"],
  [nested(101), {}, "nested"],
  [nested(100_000), {}, "nested"],
])("finds the fault: %#", (text, schema, fault) =>
  expect(checkAnswer(text, schema)).toEqual({ ok: false, faults: [expect.stringContaining(fault)] }),
);

test("parsing does not validate", () => expect(parseAnswer("1", false)).toEqual({ ok: true, value: 1 }));
