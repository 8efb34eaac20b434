import { invalid, messageOf, RunleaseError } from "./errors.js";

interface ZodLike {
  _zod?: { run?: unknown };
  _def?: unknown;
  safeParse?: unknown;
  "~standard"?: {
    vendor?: string;
    validate?: unknown;
    jsonSchema?: { input(options: { target: string }): unknown };
  };
}

/** By shape, since the caller's zod may be another copy than ours. Parsed JSON holds no function, so never passes. */
export const isZodSchema = (value: unknown) =>
  typeof (value as ZodLike | undefined)?._zod?.run === "function";

/** What is used of https://standardschema.dev. */
export interface StandardSchema {
  "~standard": { validate(value: unknown): StandardResult | Promise<StandardResult> };
}

interface StandardResult {
  value?: unknown;
  issues?: readonly { message: string; path?: readonly (PropertyKey | { key: PropertyKey })[] }[];
}

export const isStandardSchema = (value: unknown): value is StandardSchema =>
  typeof (value as ZodLike | undefined)?.["~standard"]?.validate === "function";

const FIXES = new Map<string | undefined, string>([
  ["valibot", "Wrap it in toStandardJsonSchema from @valibot/to-json-schema."],
  ["zod", 'Use zod 4.2 or newer, or convert it with z.toJSONSchema(schema, { io: "input" }).'],
]);

/**
 * The JSON Schema of what a zod 4 schema, or another Standard Schema, accepts. Anything else is returned as it is.
 * `convertZod` is for the zod schemas that cannot convert themselves.
 */
export function standardToJsonSchema(schema: unknown, convertZod?: (schema: unknown) => unknown): unknown {
  const like = schema as ZodLike | undefined;
  const converter = like?.["~standard"]?.jsonSchema;
  const vendor = isZodSchema(schema) ? "zod" : like?.["~standard"]?.vendor;
  if (!(convertZod && isZodSchema(schema)) && typeof converter?.input !== "function") {
    if (like?._def && typeof like.safeParse === "function") {
      throw invalid('A zod 3 schema cannot be converted to JSON Schema. Use zod 4, or import from "zod/v4".');
    }
    if (!isStandardSchema(schema)) return schema;
    throw invalid(`This ${vendor} schema gives no JSON Schema. ${FIXES.get(vendor) ?? "Convert it first."}`);
  }
  try {
    const converted = converter?.input({ target: "draft-2020-12" }) ?? convertZod?.(schema);
    return JSON.parse(JSON.stringify(converted));
  } catch (cause) {
    const fix = `Use only types that JSON has, such as ${vendor === "zod" ? "z.iso.datetime()" : "a string"} for a date.`;
    const message = `The ${vendor} schema cannot be converted to JSON Schema: ${messageOf(cause)}. ${fix}`;
    throw new RunleaseError("INVALID_INPUT", message, { cause });
  }
}
