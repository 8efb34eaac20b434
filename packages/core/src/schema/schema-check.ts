import type { JsonSchema } from "@runlease/contract";
import { isZodSchema, shorten } from "@runlease/contract";
import { childPath } from "./keywords.js";
import { prepare } from "./prepare.js";

const MAX_DEPTH = 200;

/** A library caller can pass what JSON cannot hold. Serialising would drop it, and the constraint with it. */
function notJson(value: unknown, path: string, depth: number): string | undefined {
  const at = (problem: string) => `at ${shorten(path, 200)}: ${problem}`;
  if (isZodSchema(value)) return at("is a zod schema inside JSON; wrap the whole in z.object()");
  if (depth > MAX_DEPTH) return at("contains itself or is nested too deeply; use $ref for recursion");
  if (typeof value === "number") return Number.isFinite(value) ? undefined : at("must be a finite number");
  if (["function", "symbol", "bigint"].includes(typeof value) || value instanceof RegExp) {
    return at("is not JSON; give a plain JSON Schema or a zod 4 schema");
  }
  if (typeof value !== "object" || value === null) return undefined;
  for (const [key, child] of Object.entries(value)) {
    const problem = notJson(child, childPath(path, key), depth + 1);
    if (problem) return problem;
  }
  return undefined;
}

/** Why this is not a JSON Schema that can be enforced, as "at <pointer>: <what is wrong, and the fix>". */
export function schemaProblem(schema: unknown): string | undefined {
  const problem = notJson(schema, "#", 0);
  if (problem) return problem;
  const prepared = prepare((schema ?? null) as JsonSchema);
  return prepared.ok ? undefined : prepared.problem;
}
