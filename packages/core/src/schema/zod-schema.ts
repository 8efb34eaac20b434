import { invalid, messageOf, RunleaseError } from "@runlease/contract";
import { z } from "zod";

interface ZodLike {
  _zod?: { run?: unknown };
  _def?: unknown;
  safeParse?: unknown;
  "~standard"?: { jsonSchema?: { input(options: { target: string }): unknown } };
}

/** By shape, since the caller's zod may be another copy than ours. Parsed JSON holds no function, so never passes. */
export const isZodSchema = (value: unknown): value is z.core.$ZodType =>
  typeof (value as ZodLike | undefined)?._zod?.run === "function";

/** Before 4.2, each copy of zod kept descriptions in a registry of its own, which only its schemas can read. */
const ownMetadata = Object.assign(z.registry<z.core.GlobalMeta>(), {
  get: (schema: z.core.$ZodType & { meta?(): z.core.GlobalMeta | undefined }) =>
    schema.meta?.() ?? z.globalRegistry.get(schema),
});

/** The JSON Schema of what a zod 4 schema accepts. Anything else is returned as it is. */
export function toJsonSchema(schema: unknown): unknown {
  const like = schema as ZodLike | undefined;
  if (!isZodSchema(schema)) {
    if (!like?._def || typeof like.safeParse !== "function") return schema;
    throw invalid('A zod 3 schema cannot be converted to JSON Schema. Use zod 4, or import from "zod/v4".');
  }
  try {
    const converter = like?.["~standard"]?.jsonSchema;
    const converted =
      converter?.input({ target: "draft-2020-12" }) ??
      z.toJSONSchema(schema, { io: "input", metadata: ownMetadata });
    return JSON.parse(JSON.stringify(converted));
  } catch (cause) {
    const fix = "Use only types that JSON has, such as z.iso.datetime() for a date.";
    const message = `The zod schema cannot be converted to JSON Schema: ${messageOf(cause)}. ${fix}`;
    throw new RunleaseError("INVALID_INPUT", message, { cause });
  }
}
