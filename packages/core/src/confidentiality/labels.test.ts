import { labelSchema } from "@runlease/contract";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fits, joinLabels } from "./labels.js";

const atom = fc.constantFrom("a", "b", 1, null, ["a"], { x: 1, y: 2 }, { y: 2, x: 1 });
const clause = fc.oneof(atom, fc.record({ anyOf: fc.array(atom, { minLength: 1, maxLength: 3 }) }));
const label = fc.array(clause, { maxLength: 4 });
const holds = (law) => fc.assert(fc.property(label, label, label, law), { seed: 7, numRuns: 400 });

test.each([
  [["a"], ["a", "b"], true],
  [["a", "c"], ["a", "b"], false],
  [[], [], true],
  [["a"], [], false],
  [["a"], undefined, true],
  [[{ anyOf: ["a", "b"] }], ["a"], true],
  [["a"], [{ anyOf: ["a", "b"] }], false],
  [[{ anyOf: ["a", "b", "c"] }], [{ anyOf: ["b", "a"] }], true],
  [["a"], [{ anyOf: [] }], false],
  [[{ x: 1, y: 2 }], [{ y: 2, x: 1 }], true],
  [["1"], [1], false],
  [[["a"]], ["a"], false],
])("%j under %j: %s", (data, ceiling, expected) => expect(fits(data, ceiling)).toBe(expected));

test("a label fits itself", () => holds((a) => fits(a, a)));
test("fitting is transitive", () => holds((a, b, c) => !(fits(a, b) && fits(b, c)) || fits(a, c)));
test("a wider ceiling admits no less", () => holds((a, b, c) => !fits(a, b) || fits(a, [...b, ...c])));
test("a join fits exactly when both parts do", () =>
  holds((a, b, c) => fits(joinLabels(a, b), c) === (fits(a, c) && fits(b, c))));
test("joining is associative and idempotent, and commutes up to order", () =>
  holds((a, b, c) => {
    expect(joinLabels(joinLabels(a, b), c)).toEqual(joinLabels(a, joinLabels(b, c)));
    expect(joinLabels(a, a, [])).toEqual(joinLabels(a));
    expect(joinLabels(a, b)).toHaveLength(joinLabels(b, a).length);
    expect(labelSchema.parse(joinLabels(a, b))).toEqual(joinLabels(a, b));
  }));

test.each([
  ["a"],
  [[{ anyOf: [] }]],
  [[{ anyOf: "a" }]],
  [[{ anyOf: ["a"], other: 1 }]],
  [[{ anyOf: [{ anyOf: ["a"] }] }]],
  [[Number.NaN]],
  [["\ud800"]],
  [[() => 1]],
  [[undefined]],
])("a malformed label is refused: %#", (bad) => expect(labelSchema.safeParse(bad).success).toBe(false));
