import type { JsonObject, Label } from "@runlease/contract";
import { isJsonObject, labelSchema, listOf, messageOf } from "@runlease/contract";
import type { OnCrash, Share, ToolCaller, ToolContext } from "@runlease/core/agent";
import { SPAWN_AGENT } from "@runlease/core/agent";
import { isZodSchema, schemaProblem, toJsonSchema } from "@runlease/core/schema";
import { z } from "zod";
import { durationMs, fields } from "./fields.js";

type AnyArgs = Record<string, unknown>;

// Taken from a method, so that tools with different arguments fit in one list.
export type ApprovalRule<Args = AnyArgs> = {
  rule(args: Args, caller: ToolCaller): boolean | Promise<boolean>;
}["rule"];

export interface ToolPolicy<Args = AnyArgs> {
  /** Whether a person must approve a call first. A rule that throws or hangs counts as true. */
  needsApproval?: boolean | ApprovalRule<Args>;
  /** For a call of unknown outcome: "ask" a person (default), "retry" with the same key, or "report" to the model. */
  onCrash?: OnCrash;
  /** The confidentiality of what the tool returns. */
  label?: Label;
  /** 60,000 by default. */
  timeoutMs?: number;
}

export interface Tool<Args = AnyArgs> extends ToolPolicy<Args> {
  name: string;
  description?: string;
  /** A JSON Schema or a zod 4 schema of an object. Without one, the tool is offered with no parameters. */
  inputSchema?: { _zod: { output: Args } } | { [keyword: string]: unknown };
  /** A string goes to the model as it is, anything else as JSON, and a thrown error as an error result. */
  execute(args: Args, context: ToolContext): unknown;
}

export const SPAWN_TOOL_NAME = SPAWN_AGENT.name;
export const MAX_TOOL_NAME_CHARS = 64;

export const policyFields = {
  needsApproval: z
    .custom<boolean | ApprovalRule>(
      (value) => typeof value === "boolean" || typeof value === "function",
      "must be true, false or a function of (args, caller)",
    )
    .optional(),
  onCrash: z.enum(["ask", "retry", "report"], 'must be "ask", "retry" or "report"').optional(),
  label: labelSchema.optional(),
  timeoutMs: durationMs.optional(),
};

export interface ToolInput {
  jsonSchema: JsonObject;
  /** When present it parses the arguments, so that its defaults, refinements and transforms apply. */
  zodSchema?: Pick<z.ZodType, "safeParseAsync">;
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

function readInput(given: unknown): ToolInput {
  const schema = toJsonSchema(given);
  const problem = schemaProblem(schema);
  if (problem) throw new Error(`is not a valid JSON Schema ${problem}`);
  if (!isJsonObject(schema) || !describesObject(schema)) {
    throw new Error(
      'must describe an object: write { type: "object", properties: { … } } or z.object({ … })',
    );
  }
  const jsonSchema = JSON.parse(JSON.stringify(schema));
  return isZodSchema(given) ? { jsonSchema, zodSchema: given as z.ZodType } : { jsonSchema };
}

export const toolSchema = fields({
  name: z
    .string()
    .regex(
      new RegExp(`^[\\w-]{1,${MAX_TOOL_NAME_CHARS}}$`),
      `must be 1 to ${MAX_TOOL_NAME_CHARS} letters, digits, "_" or "-"`,
    )
    .refine((name) => name !== SPAWN_TOOL_NAME, `"${SPAWN_TOOL_NAME}" is built in; choose another name`),
  description: z.string().optional(),
  inputSchema: z
    .unknown()
    .default({ type: "object", properties: {} })
    .transform((given, context) => {
      try {
        return readInput(given);
      } catch (error) {
        context.addIssue(messageOf(error));
        return z.NEVER;
      }
    }),
  execute: z.custom<Tool["execute"]>(
    (value) => typeof value === "function",
    "must be a function of (args, context)",
  ),
  ...policyFields,
});

export type CheckedTool = z.output<typeof toolSchema> & {
  /** What its server says about all of its tools. */
  instructions?: string;
  /** Limits the calls to its server. */
  share?: Share;
};
