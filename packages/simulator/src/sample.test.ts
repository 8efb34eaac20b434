import { Validator } from "@cfworker/json-schema";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { sampleOf } from "./sample.js";

const sample = (schema, inputs = {}) => sampleOf(schema, { inputs, optional: true });

const Tree = z.object({
  name: z.string(),
  get children() {
    return z.array(Tree);
  },
  get parent() {
    return Tree.nullable();
  },
});

describe.each(["draft-2020-12", "draft-7"])("zod's %s output", (target) => {
  test.each(
    Object.entries({
      strings: z.tuple([
        z.string().min(40),
        z.string().max(3),
        z.string().length(5),
        z.string().startsWith("a."),
      ]),
      formats: z.tuple([z.email(), z.uuid(), z.url(), z.iso.datetime(), z.iso.date(), z.ipv4(), z.ipv6()]),
      moreFormats: z.tuple([z.iso.duration(), z.ulid(), z.nanoid(), z.base64(), z.e164(), z.hostname()]),
      patterns: z.tuple([
        z.string().regex(/^ORD-\d{4}-[A-Z]{2,}$/),
        z.string().regex(/^(?:red|green)(_[a-f0-9]+)?$/),
        z
          .string()
          .regex(/^[a-z]+$/)
          .min(30),
        z.string().endsWith(".pdf").min(12),
      ]),
      numbers: z.tuple([
        z.int().min(10).max(10),
        z.number().gt(0).lt(1),
        z.int().negative(),
        z.int().gt(7).multipleOf(5),
        z.number().min(0.2).max(0.3),
      ]),
      choices: z.object({ a: z.enum(["x", "y"]), b: z.literal(null), c: z.union([z.int(), z.string()]) }),
      discriminated: z.discriminatedUnion("kind", [
        z.object({ kind: z.literal("refund"), cents: z.int() }),
        z.object({ kind: z.literal("none") }),
      ]),
      collections: z.object({
        list: z.array(z.object({ id: z.uuid() })).min(3),
        none: z.array(z.string()).max(0),
        map: z.record(z.string(), z.number()),
        keyed: z.record(z.enum(["a", "b"]), z.boolean()),
      }),
      intersection: z.intersection(z.looseObject({ a: z.string() }), z.looseObject({ b: z.int() })),
      recursive: Tree,
      json: z.object({ value: z.json() }),
    }),
  )("%s", (_, shape) => {
    expect(shape.safeParse(sample(z.toJSONSchema(shape, { target }))).error).toBeUndefined();
  });
});

test.each(
  Object.entries({
    pydantic: {
      $defs: {
        Level: { enum: ["low", "high"], title: "Level", type: "string" },
        Line: { type: "object", properties: { sku: { type: "string", format: "uuid4" } }, required: ["sku"] },
      },
      type: "object",
      properties: {
        level: { allOf: [{ $ref: "#/$defs/Level" }] },
        note: { anyOf: [{ type: "string" }, { type: "null" }], default: null },
        lines: { type: "array", items: { $ref: "#/$defs/Line" }, minItems: 3, uniqueItems: true },
        tags: { type: "array", items: { $ref: "#/$defs/Level" }, minItems: 2, uniqueItems: true },
      },
      required: ["level", "lines", "tags"],
    },
    overlappingOneOf: { oneOf: [{ type: "integer" }, { type: "number", minimum: 0 }] },
    not: { type: "integer", not: { const: 1 } },
    contains: { type: "array", contains: { const: 7 } },
    minProperties: { type: "object", minProperties: 2, additionalProperties: { type: "integer" } },
    wrongDefault: { type: "integer", default: "none" },
  }),
)("fits %s", (_, schema) => {
  const value = sample(schema);
  expect(value).not.toBeNull();
  expect(new Validator(schema, "2020-12").validate(value).errors).toEqual([]);
});

test("prefers inputs that fit, then examples, default and enum", () => {
  const properties = {
    order_id: { type: "string" },
    ticketId: { type: "integer" },
    cents: { type: "integer", examples: [250], default: 5 },
    currency: { enum: ["EUR", "USD"], default: "USD" },
  };
  expect(sample({ properties }, { orderId: "o-7", ticket: { id: 9 }, cents: "many" })).toEqual({
    order_id: "o-7",
    ticketId: 9,
    cents: 250,
    currency: "USD",
  });
});

test.each([
  false,
  { type: "object", properties: { next: { $ref: "#" } }, required: ["next"] },
  { type: "array", minItems: 1e9 },
  { type: "string", pattern: "(" },
  { $ref: "#/nowhere" },
])("gives up on %j", (schema) => {
  expect(sample(schema)).toBeNull();
});

test("a pattern that backtracks without end on an input is interrupted", () => {
  const schema = { properties: { code: { type: "string", pattern: "^(a+)+$" } } };
  expect(sample(schema, { code: `${"a".repeat(64)}!` })).toBeNull();
});
