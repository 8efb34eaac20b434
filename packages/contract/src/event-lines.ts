import { z } from "zod";
import { canonicalJson } from "./canonical-json.js";
import { invalid, messageOf } from "./errors.js";
import { parseInput } from "./input.js";

const text = z.string().optional();
const integer = z.int().optional();
const flag = z.boolean().optional();

const sessionTokens = {
  input_tokens: integer,
  output_tokens: integer,
  cache_read_input_tokens: integer,
  cache_creation_input_tokens: integer,
  cost_usd: z.number().optional(),
};

const event = <Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) =>
  z.object({ kind: z.literal(kind), ...shape });

// Readers break on a new kind or enum value, so there are only ever new optional fields.
export const runEventSchema = z.discriminatedUnion("kind", [
  event("Route", { protocol: z.string(), accepted: z.boolean() }),
  event("Turn", {
    turn: z.int(),
    phase: z.enum(["Classification", "Selection", "Arguments"]),
    model: z.string(),
    turn_stop: z.string(),
  }),
  event("ToolCall", { turn: z.int(), call_id: z.string(), name: z.string(), arguments: z.string() }),
  event("Usage", {
    turn: z.int(),
    model: z.string(),
    input_tokens: integer,
    output_tokens: integer,
    cached_input_tokens: integer,
    cache_creation_input_tokens: integer,
    reasoning_output_tokens: integer,
    final_usage: z.boolean(),
    compaction: text,
  }),
  event("Approval", { actions: z.array(z.string()) }),
  event("Session", {
    transcript_digest: text,
    source: text,
    adapter: text,
    model: text,
    models: z.array(z.object({ name: z.string(), ...sessionTokens })).optional(),
    turns: integer,
    tokens_basis: text,
    ...sessionTokens,
    duration_ms: integer,
    duration_api_ms: integer,
    first_timestamp_ms: integer,
    last_timestamp_ms: integer,
    is_error: flag,
    stop_reason: text,
    tool_calls: z
      .array(z.object({ call_id: text, name: text, answered: z.boolean(), error: flag }))
      .optional(),
    unk: integer,
    projection_error: text,
  }),
  event("Terminal", {
    stop_reason: text,
    exit_status: z.int(),
    protocol: text,
    steps: integer,
    error: text,
    unperformed_actions: z.array(z.string()).optional(),
  }),
]);

export type RunEvent = z.infer<typeof runEventSchema>;
export type EventOf<Kind extends RunEvent["kind"]> = Extract<RunEvent, { kind: Kind }>;

export interface RunEventLine {
  schema_version: 1;
  event: RunEvent;
}

/** The flat wire form, without its newline: keys in alphabetical order, and absent fields left out. */
export function encodeRunEventLine({ schema_version, event }: RunEventLine): string {
  return canonicalJson({ ...event, schema_version });
}

const versionSchema = z.object({ schema_version: z.literal(1) });

/** Reads one line of the wire form. Fields that it does not know are ignored. */
export function decodeRunEventLine(line: string): RunEventLine {
  let flat: unknown;
  try {
    flat = JSON.parse(line);
  } catch (error) {
    throw invalid(`A run event line is not JSON: ${messageOf(error)}`);
  }
  return { ...parseInput(versionSchema, flat), event: parseInput(runEventSchema, flat) };
}
