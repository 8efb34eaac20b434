import type { Label } from "@runlease/contract";
import { labelSchema, TEN_YEARS_MS } from "@runlease/contract";
import type { OnCrash, Share, ToolCaller, ToolContext } from "@runlease/core/agent";
import { SPAWN_AGENT } from "@runlease/core/agent";
import { z } from "zod";
import { durationMs, fields } from "./fields.js";
import { inputSchemaField } from "./schemas.js";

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
  /** Whether a chat's end user sees its arguments and results, and not only its name. */
  visible?: boolean;
  /** 60,000 by default. */
  timeoutMs?: number;
}

export type Deferral = boolean | { timeoutMs?: number };

export interface Tool<Args = AnyArgs> extends ToolPolicy<Args> {
  name: string;
  /** A run that began with one version never runs another. */
  version?: string;
  /** `execute` only starts the work. Whoever has its `completionToken` gives the result later, within `timeoutMs`. */
  deferred?: Deferral;
  description?: string;
  /** A JSON Schema of an object, or a zod 4 or other Standard Schema of one. Without one, the tool is offered with no parameters. */
  inputSchema?:
    | { _zod: { output: Args } }
    | { "~standard": { types?: { output: Args } | undefined } }
    | { [keyword: string]: unknown };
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
  visible: z.boolean("must be true or false").optional(),
  timeoutMs: durationMs.optional(),
};

export const toolSchema = fields({
  name: z
    .string()
    .regex(
      new RegExp(`^[\\w-]{1,${MAX_TOOL_NAME_CHARS}}$`),
      `must be 1 to ${MAX_TOOL_NAME_CHARS} letters, digits, "_" or "-"`,
    )
    .refine((name) => name !== SPAWN_TOOL_NAME, `"${SPAWN_TOOL_NAME}" is built in; choose another name`),
  version: z
    .string('must be a string, such as "2"')
    .regex(/^[!-~]{1,64}$/, "must be 1 to 64 ASCII characters, with no spaces")
    .optional(),
  description: z.string().optional(),
  inputSchema: inputSchemaField({ type: "object", properties: {} }),
  deferred: z
    .union(
      [z.boolean(), fields({ timeoutMs: z.int().min(1).max(TEN_YEARS_MS).optional() })],
      "must be true, or { timeoutMs } with a whole number of milliseconds",
    )
    .optional(),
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
