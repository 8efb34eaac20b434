import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod/v3";
import { schemaProblem } from "./schema-check.js";
import { findFaults } from "./validate.js";
import { toJsonSchema } from "./zod-schema.js";

const cyclic = { properties: {} };
cyclic.properties.self = cyclic;

test.each([
  [{ properties: { a: { type: "str" } } }, /#\/properties\/a\/type: must be one of string, .*not "str"/],
  [{ properties: { a: "string" } }, /#\/properties\/a: must be a schema/],
  [{ properties: { a: { required: true } } }, /required: must be a list of property names/],
  [{ minLength: "3" }, /#\/minLength: must be a whole number/],
  [{ anyOf: [] }, /one or more schemas/],
  [{ pattern: "(" }, /#\/pattern: "\(" is not a regular expression/],
  [{ patternProperties: { "[": {} } }, /not a regular expression/],
  [{ $defs: { unused: { $ref: "#/$defs/gone" } } }, /unused\/\$ref: .*points to nothing/],
  [{ $ref: "#/constructor" }, /points to nothing/],
  [{ $ref: "other.json" }, /is not fetched/],
  [{ $ref: "#" }, /loop/],
  [{ $ref: "#/$defs/a", $defs: { a: { anyOf: [{ not: { $ref: "#/$defs/a" } }] } } }, /#\/\$defs\/a: .*loop/],
  [{ $recursiveRef: "#" }, /not supported/],
  [{ maximum: Number.POSITIVE_INFINITY }, /finite/],
  [{ a: z.string() }, /#\/a: is a zod schema/],
  [{ pattern: /a/ }, /is not JSON/],
  [cyclic, /contains itself/],
  [null, /must be a schema/],
  [undefined, /must be a schema/],
  [[], /must be a schema/],
])("refuses with the place and the fix: %#", (schema, message) =>
  expect(schemaProblem(schema)).toMatch(message),
);

test.each([
  [true],
  [false],
  [{ id: 5, nullable: true, "x-meta": { type: "nonsense", $ref: "nowhere" }, examples: [{ type: 1 }] }],
  [{ properties: { next: { $ref: "#" }, type: { type: "string" } } }],
  [{ $ref: "#/components/schemas/A", components: { schemas: { A: { type: "string" } } } }],
  [{ $ref: "#/$defs/Page[100%]", $defs: { "Page[100%]": {} } }],
  [{ items: [{ type: "string" }], additionalItems: false, dependencies: { a: ["b"] } }],
])("accepts %j", (schema) => expect(schemaProblem(schema)).toBeUndefined());

test("nothing throws, whatever the schema and the value", () => {
  const keyword = fc.constantFrom(
    ...[
      "type",
      "$ref",
      "$id",
      "$schema",
      "items",
      "properties",
      "anyOf",
      "pattern",
      "format",
      "enum",
      "required",
    ],
    ...["dependencies", "$defs", "__proto__", "not", "patternProperties", "$dynamicRef", "$anchor"],
  );
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(keyword, tie("value"), { maxKeys: 2 }),
    value: fc.oneof(
      { depthSize: "small" },
      fc.constantFrom("#", "object", "toString", "%", true, 1, null),
      tie("schema"),
      fc.array(tie("schema"), { maxLength: 2 }),
    ),
  }));
  const law = (one, value) => {
    const problem = schemaProblem(one);
    if (problem) expect(problem).toMatch(/^at #/);
    else expect(findFaults(one, value).join()).not.toMatch(/could not be checked|too deeply/);
  };
  fc.assert(fc.property(schema, fc.jsonValue(), law), { seed: 3, numRuns: 1500 });
});

test("a zod schema's input side is enforced as zod would", () => {
  const tree = z.object({
    email: z.email(),
    id: z.uuid(),
    at: z.iso.datetime({ local: true }),
    minute: z.iso.datetime({ precision: -1 }),
    time: z.iso.time(),
    emoji: z.emoji(),
    code: z.string().startsWith("a-"),
    length: z.string().transform((text) => text.length),
    tries: z.int().default(3),
    get children() {
      return z.array(tree);
    },
  });
  const schema = toJsonSchema(tree);
  const value = {
    ...{ email: "a@example.com", id: "123e4567-e89b-42d3-a456-426614174000", emoji: "😀", code: "a-1" },
    ...{
      at: "2026-01-01T10:00:00",
      minute: "2026-01-01T10:00Z",
      time: "10:00:00",
      length: "abc",
      children: [],
    },
  };
  expect(tree.safeParse(value).success).toBe(true);
  expect(schemaProblem(schema)).toBeUndefined();
  expect(findFaults(schema, value)).toEqual([]);
  expect(findFaults(schema, { ...value, children: [{ ...value, code: "b" }] })[0]).toMatch(
    "/children/0/code",
  );
});

test("zod/mini converts, JSON passes through, and what cannot convert says why", () => {
  expect(toJsonSchema(mini.object({ a: mini.string() }))).toMatchObject({ type: "object", required: ["a"] });
  const plain = { _zod: { run: 1 }, _def: {} };
  expect(toJsonSchema(plain)).toBe(plain);
  expect(toJsonSchema(null)).toBe(null);
  expect(() => toJsonSchema(z3.string())).toThrow(/zod 3/);
  expect(() => toJsonSchema(z.object({ at: z.date() }))).toThrow(
    expect.objectContaining({ code: "INVALID_INPUT", message: expect.stringContaining("Date") }),
  );
});
