import { Validator } from "@cfworker/json-schema";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { toUnicodePattern } from "./pattern.js";
import { findFaults, quickFaults } from "./validate.js";
import { toJsonSchema } from "./zod-schema.js";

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

test("half a surrogate pair in a key gives faults in well-formed words", () => {
  expect(findFaults({ additionalProperties: false }, { "\ud800": 1 })[0].isWellFormed()).toBe(true);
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

test("a pattern that backtracks is stopped, and is never tried where it could not be", () => {
  expect(findFaults({ pattern: "^(a+)+$" }, `${"a".repeat(60)}!`, 20)).toBeUndefined();
  expect(findFaults({ pattern: "^a+$" }, "aaa")).toEqual([]);
  for (const schema of [{ pattern: "a" }, { patternProperties: { a: true } }, { format: "email" }]) {
    expect(quickFaults({ items: schema }, [])).toBeUndefined();
  }
  expect(quickFaults({ items: { type: "number" } }, Array(100_000).fill(1))).toBeUndefined();
});

// quickFaults counts steps, so these bounds hold on any machine.
describe("the work grows with the value", () => {
  const kinds = Array.from({ length: 8 }, (_, at) => `kind${at}`);
  const node = z.lazy(() =>
    z.discriminatedUnion(
      "kind",
      kinds.map((kind) => z.object({ children: z.array(node), kind: z.literal(kind) })),
    ),
  );
  const chain = (depth, last) => (depth === 1 ? last : { children: [chain(depth - 1, last)], kind: "kind7" });

  test("for a recursive union, 50 deep", () => {
    expect(quickFaults(toJsonSchema(node), chain(50, { children: [], kind: "kind3" }))).toEqual([]);
    expect(quickFaults(toJsonSchema(node), chain(3, { kind: "kind3" }))).toEqual([
      'At /children/0/children/0 (alternative 4): Value does not have required property "children".',
    ]);
  });

  test("for references that multiply", () => {
    const twice = (at) => ({ allOf: [{ $ref: `#/$defs/${at + 1}` }, { $ref: `#/$defs/${at + 1}` }] });
    const $defs = { ...Array.from({ length: 50 }, (_, at) => twice(at)), 50: { type: "string" } };
    expect(quickFaults({ $ref: "#/$defs/0", $defs }, "text")).toEqual([]);
    expect(quickFaults({ $ref: "#/$defs/0", $defs }, 1)[0]).toMatch('Expected "string"');
  });

  test("for a long enum, and for unique items", () => {
    const schema = { items: { enum: Array.from({ length: 20_000 }, (_, at) => `code-${at}`) } };
    expect(findFaults(schema, Array(3000).fill("wrong")).join("").length).toBeLessThan(3000);
    expect(quickFaults(schema, Array(2000).fill("code-19999"))).toEqual([]);
    const rows = Array.from({ length: 2000 }, (_, id) => ({ id }));
    expect(quickFaults({ uniqueItems: true }, [...rows, { id: 7 }])[0]).toMatch("7 and 2000");
  });
});

test("on random schemas and values, it agrees with another validator", () => {
  const leaf = fc.constantFrom(null, true, 0, 1, 1.5, 6, "", "a", "ab", "😀");
  const key = fc.constantFrom("a", "b", "c");
  const { value, schema } = fc.letrec((tie) => {
    const [some, byKey] = [
      fc.array(tie("schema"), { minLength: 1, maxLength: 3 }),
      fc.dictionary(key, tie("schema")),
    ];
    const small = fc.nat(2);
    const keywords = {
      type: fc.constantFrom("object", "array", "string", "integer", "number", ["null", "string"]),
      ...{ const: leaf, enum: fc.array(leaf), required: fc.array(key), uniqueItems: fc.boolean() },
      ...{
        minimum: small,
        exclusiveMaximum: small,
        multipleOf: fc.constantFrom(0.5, 3),
        maxLength: small,
        minItems: small,
      },
      ...{
        allOf: some,
        anyOf: some,
        oneOf: some,
        prefixItems: some,
        properties: byKey,
        dependentSchemas: byKey,
      },
      ...Object.fromEntries(
        ["not", "items", "contains", "additionalProperties", "propertyNames"].map((name) => [
          name,
          tie("schema"),
        ]),
      ),
    };
    const one = fc.oneof(
      ...Object.entries(keywords).map(([name, each]) => each.map((given) => [name, given])),
    );
    return {
      value: fc.oneof(
        { maxDepth: 2 },
        leaf,
        fc.array(tie("value"), { maxLength: 3 }),
        fc.dictionary(key, tie("value")),
      ),
      schema: fc.oneof({ maxDepth: 3 }, fc.boolean(), {
        weight: 4,
        arbitrary: fc.array(one, { maxLength: 3 }).map(Object.fromEntries),
      }),
    };
  });
  const agrees = (...given) => {
    const [one, values] = JSON.parse(JSON.stringify(given));
    const other = new Validator(structuredClone(one), "2020-12");
    for (const each of values) expect(findFaults(one, each).length === 0).toBe(other.validate(each).valid);
  };
  fc.assert(fc.property(schema, fc.array(value, { minLength: 3, maxLength: 3 }), agrees), {
    seed: 13,
    numRuns: 1000,
  });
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

test("a whole number that is one past a large divisor is no multiple of it", () => {
  expect(findFaults({ multipleOf: 2 ** 30 }, 2 ** 30 + 1)).toHaveLength(1);
  expect(findFaults({ multipleOf: 2 ** 30 }, 2 ** 31)).toEqual([]);
});
