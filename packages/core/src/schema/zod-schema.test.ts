import { expect, test } from "vitest";
import { z as ours } from "zod";
import { z as z3 } from "zod-3.25/v4";
import { z as z41 } from "zod-4.1";
import { toJsonSchema } from "./zod-schema.js";

test.each([
  ["our zod", ours],
  ["zod 4.1", z41],
  ["zod 3.25's v4", z3],
])("descriptions from %s are kept, wherever they stand", (_, z) => {
  const schema = z
    .object({
      cents: z.number().int().min(1).describe("In cents"),
      note: z.string().describe("Inside").optional(),
      tags: z
        .array(z.string().meta({ description: "A tag", examples: ["red"] }))
        .default([])
        .describe("Outside"),
    })
    .describe("A refund");
  expect(toJsonSchema(schema)).toMatchObject({
    description: "A refund",
    required: ["cents"],
    properties: {
      cents: { type: "integer", minimum: 1, description: "In cents" },
      note: { type: "string", description: "Inside" },
      tags: { description: "Outside", items: { description: "A tag", examples: ["red"] } },
    },
  });
});
