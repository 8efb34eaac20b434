import canonicalize from "canonicalize";
import { z } from "zod";
import type { Json } from "./json.js";
import { isJsonObject } from "./json.js";

/** A list of clauses. A clause is an atom (any JSON value) or `{ anyOf: [atoms] }`. */
export type Label = Json[];

export const isAnyOf = (clause: unknown): clause is { anyOf: Json } =>
  isJsonObject(clause) && "anyOf" in clause;

export const json = z.json();

/** Atoms are compared by their canonical text, so a value that has none would make `fits` throw. */
function isComparable(value: unknown) {
  try {
    return canonicalize(value) !== undefined && json.safeParse(value).success;
  } catch {
    return false;
  }
}

function isClause(clause: unknown) {
  if (!isComparable(clause)) return false;
  if (!isAnyOf(clause)) return true;
  const { anyOf, ...rest } = clause;
  return Array.isArray(anyOf) && anyOf.length > 0 && !anyOf.some(isAnyOf) && Object.keys(rest).length === 0;
}

export const labelSchema = z
  .array(
    z.unknown().refine(isClause, 'a clause is a JSON value, or {"anyOf": [values]} with at least one value'),
    'a label is a list of clauses, such as ["payments"]',
  )
  .max(64) as z.ZodType<Label, Label>;
