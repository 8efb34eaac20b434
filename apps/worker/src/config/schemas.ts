import type { JsonObject, JsonSchema, StandardSchema } from "@runlease/contract";
import { isJsonObject, isStandardSchema, isZodSchema, listOf, messageOf } from "@runlease/contract";
import { schemaProblem, toJsonSchema } from "@runlease/core/schema";
import { z } from "zod";

export interface ToolInput {
  jsonSchema: JsonObject;
  /** When present it parses the arguments, so that its defaults, refinements and transforms apply. */
  parser?: StandardSchema;
  /** The tool judges its own arguments, as an MCP server does, so they reach it unchecked. */
  isAdvisory?: boolean;
}

/** A union of objects, or a reference to one, names no type of its own. */
const describesObject = (schema: JsonObject) =>
  schema.type === undefined
    ? ["properties", "$ref", "allOf", "anyOf", "oneOf"].some((keyword) => keyword in schema) &&
      [schema.anyOf, schema.oneOf]
        .flatMap(listOf)
        .every((branch) => isJsonObject(branch) && (branch.type ?? "object") === "object")
    : schema.type === "object";

function readSchema(given: unknown): JsonSchema {
  const schema = toJsonSchema(given);
  const problem = schemaProblem(schema);
  if (problem) throw new Error(`is not a valid JSON Schema ${problem}`);
  return JSON.parse(JSON.stringify(schema));
}

function parserOf(schema: unknown): StandardSchema | undefined {
  if (!isZodSchema(schema)) return isStandardSchema(schema) ? schema : undefined;
  // zod's own `validate` first tries without waiting, and so starts an asynchronous refinement twice.
  const validate = async (value: unknown) => {
    const { data, error } = await (schema as z.ZodType).safeParseAsync(value);
    return { value: data, issues: error?.issues };
  };
  return { "~standard": { validate } };
}

function readInput(given: unknown): ToolInput {
  const schema = readSchema(given);
  if (!isJsonObject(schema) || !describesObject(schema)) {
    throw new Error(
      'must describe an object: write { type: "object", properties: { … } } or z.object({ … })',
    );
  }
  return { jsonSchema: schema, parser: parserOf(given) };
}

const schemaField = <Read>(read: (given: unknown) => Read, absent: JsonObject) =>
  z
    .unknown()
    .default(absent)
    .transform((given, context) => {
      try {
        return read(given);
      } catch (error) {
        context.addIssue(messageOf(error));
        return z.NEVER;
      }
    });

export const inputSchemaField = (absent: JsonObject) => schemaField(readInput, absent);
export const resultSchemaField = schemaField(readSchema, { type: "string" });
