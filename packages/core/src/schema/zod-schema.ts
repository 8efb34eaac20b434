import { standardToJsonSchema } from "@runlease/contract";
import { z } from "zod";

/** Before 4.2, each copy of zod kept descriptions in a registry of its own, which only its schemas can read. */
const ownMetadata = Object.assign(z.registry<z.core.GlobalMeta>(), {
  get: (schema: z.core.$ZodType & { meta?(): z.core.GlobalMeta | undefined }) =>
    schema.meta?.() ?? z.globalRegistry.get(schema),
});

const convertZod = (schema: unknown) =>
  z.toJSONSchema(schema as z.core.$ZodType, { io: "input", metadata: ownMetadata });

/** The JSON Schema of what any zod 4 schema, or another Standard Schema, accepts. Anything else is returned as it is. */
export const toJsonSchema = (schema: unknown) => standardToJsonSchema(schema, convertZod);
