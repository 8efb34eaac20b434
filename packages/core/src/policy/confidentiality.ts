import canonicalize from "canonicalize";
import { z } from "zod";
import { isJsonObject, type Json } from "../run/json.js";

/** A list of clauses. A clause is an atom (any JSON value) or `{ anyOf: [atoms] }`. */
export type Label = Json[];

const isAnyOf = (clause: unknown): clause is { anyOf: Json } => isJsonObject(clause) && "anyOf" in clause;

const json = z.json();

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

function alternatives(clause: Json) {
  const atoms = isAnyOf(clause) && Array.isArray(clause.anyOf) ? clause.anyOf : [clause];
  return new Set(atoms.map((atom) => canonicalize(atom)));
}

/** Whether data with this label may be seen under a ceiling. No ceiling admits everything. */
export function fits(label: Label, ceiling: Label | undefined): boolean {
  if (ceiling === undefined) return true;
  const allowed = ceiling.map((clause) => [...alternatives(clause)]).filter((atoms) => atoms.length > 0);
  return label.every((clause) => {
    const offered = alternatives(clause);
    return allowed.some((atoms) => atoms.every((atom) => offered.has(atom)));
  });
}

/** The label of data made from all of these: each distinct clause once, in the order first seen. */
export function joinLabels(...labels: Label[]): Label {
  const clauses = new Map<string, Json>();
  for (const clause of labels.flat()) {
    const key = JSON.stringify([...alternatives(clause)].sort());
    if (!clauses.has(key)) clauses.set(key, clause);
  }
  return [...clauses.values()];
}
