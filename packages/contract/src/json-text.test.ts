import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, parseJsonBytes } from "./json-text.js";

test("whatever JavaScript writes is read back", () => {
  const readsBack = (value) => JSON.stringify(parseJson(JSON.stringify(value))) === JSON.stringify(value);
  fc.assert(fc.property(fc.jsonValue({ maxDepth: 5 }), readsBack), { seed: 1, numRuns: 500 });
});

test.each([
  "9007199254740992",
  "100000000000000000000000",
  '{"runs":[{"resultSchema":{"items":{"maximum":9223372036854775807}}}]}',
  "1.500",
  "-0.0",
  "12E+3",
  "0.10000000000000001",
  '"9007199254740993 \\" 1e999"',
  '{"a":{"a":1},"b":[{"a":1},{"a":2}]}',
])("%s is kept", (text) => expect(parseJson(text)).toEqual(JSON.parse(text)));

test.each([
  ["9007199254740993", "would be read as 9007199254740992"],
  ["[-9007199254740993.0]", "would be read as -9007199254740992"],
  ['{"a":[1,{"id":1234567890123456789}]}', "a[1].id: The number 1234567890123456789 would be read as"],
  ['{"resultSchema":{"const":9223372036854775807}}', "resultSchema.const"],
  ['{"inputs":{"resultSchema":{"maximum":9223372036854775807}}}', "would be read as"],
  ["1e999", "would be read as Infinity"],
  ["1e-999", "would be read as 0"],
  ["3.14159265358979323846", "would be read as 3.141592653589793"],
  ['{"a":1,"b":{},"\\u0061" :2}', "is given twice"],
  [`${"[".repeat(20_000)}${"]".repeat(20_000)}`, "nested more than 100"],
])("what would change is refused (%#)", (text, why) => expect(() => parseJson(text)).toThrow(why));

test("bytes that are not UTF-8 are refused, not replaced", () => {
  expect(() => parseJsonBytes(Buffer.from('"café"', "latin1"))).toThrow("Save the file as UTF-8");
});

test("a string as long as an attachment is read", () => {
  expect(parseJson(JSON.stringify(`${"A".repeat(76)}\n`.repeat(300_000)))).toHaveLength(77 * 300_000);
});
