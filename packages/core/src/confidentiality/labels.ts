import type { Json, Label } from "@runlease/contract";
import { isAnyOf } from "@runlease/contract";
import canonicalize from "canonicalize";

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
