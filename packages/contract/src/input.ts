import { z } from "zod";
import { invalid } from "./errors.js";
import type { Json, JsonObject } from "./json.js";
import { isJsonObject, pathText } from "./json.js";
import { toPlainJson } from "./plain-json.js";

function describeIssue(issue: z.core.$ZodIssue) {
  if (issue.code === "unrecognized_keys") {
    const names = issue.keys.slice(0, 5).map((key) => `"${pathText([...issue.path, key])}"`);
    return `Unknown field ${names.join(", ")}. Remove it or correct its spelling.`;
  }
  return issue.path.length > 0 ? `${pathText(issue.path)}: ${issue.message}` : issue.message;
}

/** Checks a caller's value against a shape, or throws INVALID_INPUT naming the fields at fault. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const parsed = schema.safeParse(value === undefined ? value : toPlainJson(value));
  if (parsed.success) return parsed.data;
  throw invalid(parsed.error.issues.slice(0, 5).map(describeIssue).join("; "));
}

// These pass their value through, where z.record would drop a key named __proto__.
export const anyJson = z.unknown() as z.ZodType<Json, unknown>;
export const jsonObject = z
  .unknown()
  .refine(isJsonObject, "must be a JSON object")
  .meta({ type: "object", additionalProperties: true }) as z.ZodType<JsonObject, Record<string, unknown>>;

/** A name becomes part of a Redis key, where a control character separates the parts. */
export const nameSchema = z
  .string()
  .min(1)
  .max(200)
  .refine((name) => !/\p{Cc}/u.test(name), "must hold no control characters");

export const poolSchema = z.string().regex(/^[\w.-]{1,40}$/, "use 1 to 40 letters, digits, _ . or -");

export const textSchema = z
  .string({ error: (issue) => (issue.input === undefined ? "is required, as a string" : "must be a string") })
  .refine((text) => text.trim() !== "", "must not be blank");

export const timeSchema = z.iso.datetime({
  offset: true,
  error: "must be an ISO 8601 time with a zone, such as 2030-01-31T09:00:00Z",
});
