import fc from "fast-check";
import { expect, test } from "vitest";
import { toUnicodePattern } from "./pattern.js";
import { findFaults } from "./validate.js";

test("faults name the path and what was expected", () => {
  const schema = {
    properties: {
      "a/é": { items: { $ref: "#/$defs/code" } },
      note: { anyOf: [{ type: "string" }, { type: "null" }] },
    },
    required: ["id"],
    additionalProperties: false,
    maxProperties: 2,
    $defs: { code: { pattern: "^x" } },
  };
  const before = structuredClone(schema);
  expect(findFaults(schema, { "a/é": ["x", "y"], note: 1, extra: 1 })).toEqual([
    'At the top level: Value does not have required property "id".',
    "At the top level: Object has more than 2 properties.",
    "At /a~1é/1: String does not match the pattern ^x",
    "At /note: Value must fit one of the alternatives, and fits none.",
    'At /note (alternative 1): Value type "number" is invalid. Expected "string".',
    'At /note (alternative 2): Value type "number" is invalid. Expected "null".',
    "At /extra: This is not allowed here; leave it out.",
  ]);
  expect(Object.getOwnPropertyNames(schema)).toEqual(Object.keys(before));
  expect(schema).toEqual(before);
});

test("faults are few and short, however bad the value", () => {
  const schema = { properties: { list: { items: { enum: ["x".repeat(5000)] } } } };
  const faults = findFaults(schema, { list: Array(50).fill(1) });
  expect(faults).toHaveLength(9);
  expect(faults.join("").length).toBeLessThan(4000);
  const many = findFaults({ properties: { list: { items: false } } }, { list: Array(100_000).fill(1) });
  expect(many[0]).toMatch("/list/0");
});

test.each(["__proto__", "constructor", "toString", "%", "%zz", "~/", ""])(
  "the key %j is like any other",
  (key) => {
    const schema = { properties: { [key]: { type: "string", pattern: "a" } }, required: [key] };
    expect(findFaults(schema, { [key]: "a" })).toEqual([]);
    expect(findFaults(schema, { [key]: "b" })).toEqual([expect.stringContaining("the pattern a")]);
    expect(findFaults(schema, {})).toHaveLength(1);
    expect(findFaults({ additionalProperties: false }, { [key]: 1 })).toHaveLength(1);
    expect(findFaults({ unevaluatedProperties: false }, { [key]: 1 })).toHaveLength(1);
    expect(findFaults({ format: key }, "text")).toEqual([]);
  },
);

test("half a surrogate pair in a key is a fault, in well-formed words", () => {
  expect(findFaults({ additionalProperties: { type: "number" } }, { "\ud800": 1 })[0]).toMatch("surrogate");
  expect(findFaults({ required: ["\ud800"] }, {})[0].isWellFormed()).toBe(true);
});

test("the draft decides whether keywords beside $ref count, and older forms work without one", () => {
  const schema = { $ref: "#/definitions/n", maximum: 1, definitions: { n: { type: "number" } } };
  expect(findFaults(schema, 2)).toHaveLength(1);
  expect(findFaults({ ...schema, $schema: "http://json-schema.org/draft-07/schema#" }, 2)).toEqual([]);
  expect(findFaults({ items: [{ type: "string" }], additionalItems: false }, ["a", 1])).toHaveLength(1);
  expect(findFaults({ minimum: 5, exclusiveMinimum: true }, 5)).toHaveLength(1);
  expect(findFaults({ minimum: 0, exclusiveMinimum: true }, 0.5)).toEqual([]);
});

test("a pattern that backtracks, or references that multiply, end in a fault", () => {
  expect(findFaults({ pattern: "^(a+)+$" }, `${"a".repeat(60)}!`)[0]).toMatch("could not be checked");
  const twice = (at) => ({ allOf: [{ $ref: `#/$defs/${at + 1}` }, { $ref: `#/$defs/${at + 1}` }] });
  const $defs = { ...Array.from({ length: 50 }, (_, at) => twice(at)), 50: true };
  expect(findFaults({ $ref: "#/$defs/0", $defs }, 1)[0]).toMatch("could not be checked");
  expect(findFaults({ pattern: "^a+$" }, "aaa")).toEqual([]);
});

test.each([
  ["^\\d\\-\\_\\ \\#$", "1-_ #", "1-_"],
  ["^[\\w-.]+$", "a-.", "a,"],
  ["^{a}]$", "{a}]", "a"],
  ["^\\p{L}\\-$", "é-", "1-"],
  ["\\A(?P<n>a)\\Z", "a", "AaZ"],
])("the pattern %s is understood", (pattern, good, bad) => {
  expect(findFaults({ pattern }, good)).toEqual([]);
  expect(findFaults({ pattern }, bad)).toHaveLength(1);
  expect(findFaults({ patternProperties: { [pattern]: false } }, { [good]: 1, [bad]: 1 })).toHaveLength(1);
});

test("respelling keeps the meaning of a pattern written without the u flag", () => {
  const token = fc.constantFrom(..."a1-_[]{}^$+,.", "\\-", "\\_", "\\,", "\\w", "\\]", "{1}", "\\\\");
  const text = fc.string({ unit: fc.constantFrom(..."a1-_[]{},.\\"), maxLength: 4 });
  const law = (tokens, texts) => {
    let plain = /(?:)/;
    try {
      plain = new RegExp(tokens.join(""));
    } catch {
      return;
    }
    const respelled = new RegExp(toUnicodePattern(tokens.join("")), "u");
    for (const one of texts) expect(respelled.test(one)).toBe(plain.test(one));
  };
  fc.assert(fc.property(fc.array(token, { maxLength: 7 }), fc.array(text), law), { seed: 5, numRuns: 2000 });
});
