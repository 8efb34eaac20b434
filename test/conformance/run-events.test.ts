import { readFileSync } from "node:fs";
import { runEventSchema } from "@runlease/contract";
import { decodeRunEventLine, encodeRunEventLine } from "runlease";
import { expect, test } from "vitest";
import { z } from "zod";
import { reference } from "./reference.js";

const read = (name) => readFileSync(reference("spec", name), "utf8");

/** Each type's bullets, as { field: type }. */
const types = Object.fromEntries(
  [...read("run-events.txt").matchAll(/^intake\.events\.(\w+) is .*:\n\n((?: {2}• .*\n)+)/gm)].map(
    ([, name, bullets]) => [
      name,
      Object.fromEntries([...bullets.matchAll(/• (\w+) — ([^,\n]+)/g)].map((match) => match.slice(1))),
    ],
  ),
);

const SCALARS = { String: "string", Boolean: "boolean", Integer: "integer", Decimal: "number" };

/** A type of the specification, in a form that a JSON Schema can be brought to as well. */
function specified(type) {
  const [, wrapper, inner] = /^(Optional|List)<(.*)>$/.exec(type) ?? [];
  if (wrapper) return { [wrapper]: specified(inner) };
  const fields = types[type.replace("intake.events.", "")];
  // The enums belong to other documents, and travel as strings.
  if (!fields) return type.startsWith("intake.") ? "string" : SCALARS[type];
  return Object.fromEntries(Object.entries(fields).map(([name, each]) => [name, specified(each)]));
}

function ours({ type, items, properties, required = [] }) {
  if (type === "array") return { List: ours(items) };
  if (type !== "object") return type;
  return Object.fromEntries(
    Object.entries(properties).map(([name, each]) => [
      name,
      required.includes(name) ? ours(each) : { Optional: ours(each) },
    ]),
  );
}

test("the kinds, their fields, and each field's type and optionality are the specification's", () => {
  const kinds = runEventSchema.options.map((option) => {
    const { kind: _, ...fields } = ours(z.toJSONSchema(option));
    return [option.shape.kind.value, fields];
  });
  expect(kinds).toHaveLength(7);
  const { Usage, ...others } = specified("RunEvent");
  // Its readers ignore a new optional field, which is how a compaction is shown.
  expect(Object.fromEntries(kinds)).toEqual({
    ...others,
    Usage: { ...Usage, compaction: { Optional: "string" } },
  });
});

test("the reference lines decode to the specified record, and encode to the same bytes", () => {
  const lines = read("meanings.md").match(/^\{.*"schema_version":1.*\}$/gm);
  expect(lines).toHaveLength(5);
  for (const line of lines) {
    expect(Object.keys(decodeRunEventLine(line))).toEqual(Object.keys(types.RunEventLine));
    expect(encodeRunEventLine(decodeRunEventLine(line))).toBe(line);
  }
});
