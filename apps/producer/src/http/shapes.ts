import { anyRequestSchema, HTTP_STATUS, jsonObject, recordSchema } from "@runlease/contract";
import { z } from "zod";

const errorSchema = z.object({
  error: z.object({
    code: z.enum([...Object.keys(HTTP_STATUS), "INTERNAL"]),
    message: z.string().describe("Names the cause and the fix."),
  }),
});

const messageSchema = z.object({
  role: z.enum(["user", "assistant"]),
  content: z.array(jsonObject).describe("Content blocks, as the Messages API has them."),
});

/** The shapes that several routes share, each described once in the OpenAPI document. */
const NAMED = { Run: recordSchema, RunRequest: anyRequestSchema, Message: messageSchema, Error: errorSchema };

export const namedSchemas = () =>
  Object.fromEntries(
    Object.entries(NAMED).map(([name, schema]) => {
      const { $schema, ...json } = z.toJSONSchema(schema, { io: name === "RunRequest" ? "input" : "output" });
      return [name, json];
    }),
  );

/** Stands for a named shape in a body or a response. It has the shape's type, and checks nothing. */
export const named = <Name extends keyof typeof NAMED>(name: Name, description?: string) =>
  z.unknown().meta({ $ref: `#/components/schemas/${name}`, description }) as z.ZodType<
    z.output<(typeof NAMED)[Name]>
  >;

export const noContent = (description: string) => z.undefined().describe(description);

/** A response that is not one JSON value. */
export const sentAs = (contentType: string, description: string, schema: z.ZodType = z.string()) => ({
  description,
  content: { [contentType]: { schema } },
});
