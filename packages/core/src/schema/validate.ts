import { createContext, Script } from "node:vm";
import type { OutputUnit, Schema } from "@cfworker/json-schema";
import { validate } from "@cfworker/json-schema";
import type { Json, JsonSchema } from "@runlease/contract";
import { isJsonObject, shorten } from "@runlease/contract";
import { prepare } from "./prepare.js";
import type { SchemaGraph } from "./schema-graph.js";

const MAX_FAULTS = 8;
const TIME_LIMIT_MS = 1_000;

/** Errors that only announce the more exact ones after them. */
const HEADINGS = new Set([
  ...[
    "$ref",
    "allOf",
    "if",
    "dependentSchemas",
    "prefixItems",
    "items",
    "additionalItems",
    "unevaluatedItems",
  ],
  ...["properties", "patternProperties", "additionalProperties", "unevaluatedProperties"],
]);

// The context isolates nothing. Its timeout is the only way to interrupt a regular expression.
const callTask = new Script("task()");
let timed: { task?: () => OutputUnit[] } | undefined;

function withTimeLimit(task: () => OutputUnit[]): OutputUnit[] {
  timed ??= createContext({});
  timed.task = task;
  try {
    return callTask.runInContext(timed, { timeout: TIME_LIMIT_MS });
  } finally {
    timed.task = undefined;
  }
}

function errorsOf({ root, targets }: SchemaGraph, value: Json) {
  const run = (stopEarly: boolean) =>
    validate(value, root as Schema, "2020-12", targets as Record<string, Schema>, stopEarly).errors;
  try {
    return run(false);
  } catch (error) {
    // The validator spreads its errors into calls, which overflows the stack when there are very many.
    if (error instanceof RangeError) return run(true);
    throw error;
  }
}

const segments = (location: string) =>
  location
    .split("/")
    .slice(1)
    .map((segment) => decodeURIComponent(segment).replaceAll("~1", "/").replaceAll("~0", "~"));

function keywordValue({ root, targets }: SchemaGraph, location: string) {
  let node: Json | undefined = root;
  for (const key of segments(location)) {
    node = Array.isArray(node) ? node[Number(key)] : isJsonObject(node) ? node[key] : undefined;
    if (key === "$ref" && typeof node === "string") node = targets[node];
  }
  return node;
}

function sentence(graph: SchemaGraph, { keyword, keywordLocation, error }: OutputUnit) {
  switch (keyword) {
    case "false":
      return "This is not allowed here; leave it out.";
    case "pattern":
      return `String does not match the pattern ${keywordValue(graph, keywordLocation)}`;
    case "maxProperties":
      return `Object has more than ${keywordValue(graph, keywordLocation)} properties.`;
    case "anyOf":
      return "Value must fit one of the alternatives, and fits none.";
    default:
      return error.replace(/^Instance/, "Value");
  }
}

function describe(graph: SchemaGraph, unit: OutputUnit) {
  const path = shorten(decodeURIComponent(unit.instanceLocation.slice(1)), 120) || "the top level";
  const branch = /.*\/(?:anyOf|oneOf)\/(\d+)\//.exec(unit.keywordLocation)?.[1];
  const alternative = branch === undefined ? "" : ` (alternative ${Number(branch) + 1})`;
  return `At ${path}${alternative}: ${shorten(sentence(graph, unit), 300)}`;
}

function whyUnchecked(error: unknown) {
  if (error instanceof URIError)
    return "A property name holds half of a surrogate pair; use well-formed text.";
  if (error instanceof RangeError)
    return "The value is too large or too deeply nested to check; simplify it.";
  return `The value could not be checked against the schema within ${TIME_LIMIT_MS} ms; make it shorter, and match each pattern exactly.`;
}

/** What is wrong with a value, in a few sentences for a model to repair from. Empty when valid. Never throws. */
export function findFaults(schema: JsonSchema, value: Json): string[] {
  const prepared = prepare(schema);
  if (!prepared.ok) return [`The schema is invalid ${prepared.problem}`];
  const { graph } = prepared;
  try {
    const errors = graph.mayRunLong ? withTimeLimit(() => errorsOf(graph, value)) : errorsOf(graph, value);
    const exact = errors.filter(({ keyword }) => !HEADINGS.has(keyword));
    const faults = [...new Set(exact.slice(0, MAX_FAULTS).map((unit) => describe(graph, unit)))];
    return exact.length > MAX_FAULTS ? [...faults, "There are more faults than these."] : faults;
  } catch (error) {
    return [whyUnchecked(error)];
  }
}
