import type { Json, JsonObject, JsonSchema } from "@runlease/contract";
import { isJsonObject } from "@runlease/contract";
import { IN_PLACE } from "./keywords.js";
import { prepare } from "./prepare.js";
import type { SchemaGraph } from "./schema-graph.js";

// The provider's limits for one request.
const MAX_OPTIONAL_PROPERTIES = 24;
const MAX_UNIONS = 16;
// References are written out, so these bound the work and the size of the request.
const MAX_STEPS = 2_000;
const MAX_DEPTH = 40;
const MAX_CHARS = 100_000;

const FORMATS = new Set<Json | undefined>([
  ...["date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"],
]);

/** A schema in the provider's subset that admits at least what its source does, or undefined if there is none. */
type Relaxed = JsonObject | undefined;
type Relax = (node: Json | undefined) => Relaxed;

const listOf = (value: Json | undefined) =>
  Array.isArray(value) ? value : value === undefined ? [] : [value];

function union(branches: Relaxed[]): Relaxed {
  if (!branches.every((branch) => branch !== undefined)) return undefined;
  const flat = branches.flatMap((branch) => (branch.anyOf ? (branch.anyOf as JsonObject[]) : [branch]));
  return flat.length > 1 ? { anyOf: flat } : flat[0];
}

function relaxValues(values: Json[]): Relaxed {
  const typeOf = (value: Json) => (value === null ? "null" : typeof value);
  const types = new Set(values.map(typeOf));
  if (types.has("object")) return undefined;
  const ofType = (type: string) => [...new Set(values.filter((value) => typeOf(value) === type))];
  return union(
    [...types].map((type): JsonObject => (type === "null" ? { type } : { type, enum: ofType(type) })),
  );
}

function relaxObject(node: JsonObject, relax: Relax): Relaxed {
  const standsAlone = ["$ref", "additionalProperties", ...IN_PLACE].every((keyword) => !(keyword in node));
  const isClosed =
    node.additionalProperties === false || (node.unevaluatedProperties === false && standsAlone);
  // The provider's objects are all closed, and closing an open one would exclude answers with further keys.
  if (!isClosed || "patternProperties" in node) return undefined;
  const entries: [string, Json][] = [];
  for (const [name, schema] of Object.entries(node.properties ?? {})) {
    if (schema === false) continue;
    const relaxed = relax(schema);
    if (!relaxed) return undefined;
    entries.push([name, relaxed]);
  }
  const required = entries.map(([name]) => name).filter((name) => listOf(node.required).includes(name));
  return { type: "object", properties: Object.fromEntries(entries), required, additionalProperties: false };
}

function relaxArray(node: JsonObject, relax: Relax): Relaxed {
  const isOldTuple = Array.isArray(node.items);
  const leading = [...listOf(node.prefixItems), ...(isOldTuple ? listOf(node.items) : [])];
  const rest = isOldTuple ? node.additionalItems : node.items;
  const mayHaveRest = !(typeof node.maxItems === "number" && node.maxItems <= leading.length);
  const members = mayHaveRest || ("prefixItems" in node && isOldTuple) ? [...leading, rest] : leading;
  const items = union(members.filter((member) => member !== false).map(relax));
  return items && { type: "array", items, ...(node.minItems ? { minItems: 1 } : {}) };
}

function relaxType(type: Json, node: JsonObject, relax: Relax): Relaxed {
  if (type === "object") return relaxObject(node, relax);
  if (type === "array") return relaxArray(node, relax);
  return type === "string" && FORMATS.has(node.format) ? { type, format: String(node.format) } : { type };
}

function relaxGraph({ root, targets }: SchemaGraph): Relaxed {
  let steps = 0;

  function relaxAt(node: Json | undefined, depth: number): Relaxed {
    // Recursion, which the provider refuses, ends here too.
    if (!isJsonObject(node) || depth > MAX_DEPTH || ++steps > MAX_STEPS) return undefined;
    const relax: Relax = (child) => relaxAt(child, depth + 1);
    const anyOf = (branches: Json | undefined) => union(listOf(branches).map(relax));
    // A valid answer meets all of these, so any one of them alone excludes none.
    let relaxed =
      relaxValues(node.const === undefined ? listOf(node.enum) : [node.const]) ??
      union(listOf(node.type).map((type) => relaxType(type, node, relax))) ??
      (typeof node.$ref === "string" ? relax(targets[node.$ref]) : undefined) ??
      anyOf(node.anyOf) ??
      anyOf(node.oneOf);
    for (const member of listOf(node.allOf)) relaxed ??= relax(member);
    const { description } = node;
    return relaxed && typeof description === "string" ? { ...relaxed, description } : relaxed;
  }

  const relaxed = relaxAt(root, 0);
  return relaxed?.type === "object" && isWithinLimits(relaxed) ? relaxed : undefined;
}

function isWithinLimits(root: JsonObject) {
  let optional = 0;
  let unions = 0;
  let chars = 0;
  const nodes: Json[] = [root];
  for (const node of nodes) {
    if (!isJsonObject(node)) continue;
    const { properties = {}, items, anyOf, ...rest } = node;
    const members = Object.values(properties ?? {});
    optional += members.length - listOf(node.required).length;
    if (anyOf) unions += 1;
    const text = JSON.stringify([rest, Object.keys(properties ?? {})]);
    chars += text.length;
    // JSON.stringify escapes only unpaired surrogates, which the provider refuses.
    if (chars > MAX_CHARS || /\\ud[89a-f]/.test(text)) return false;
    nodes.push(...members, ...listOf(items), ...listOf(anyOf));
  }
  return optional <= MAX_OPTIONAL_PROPERTIES && unions <= MAX_UNIONS;
}

const cache = new WeakMap<SchemaGraph, Relaxed>();

/**
 * The schema for the provider's structured output, or undefined when that would exclude a valid answer.
 * The result is shared between callers and must not be changed.
 */
export function providerSchema(schema: JsonSchema): JsonObject | undefined {
  const prepared = prepare(schema);
  if (!prepared.ok) return undefined;
  if (!cache.has(prepared.graph)) cache.set(prepared.graph, relaxGraph(prepared.graph));
  return cache.get(prepared.graph);
}
