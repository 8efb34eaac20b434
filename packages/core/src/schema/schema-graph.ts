import { format as knownFormats } from "@cfworker/json-schema";
import type { Json, JsonObject } from "@runlease/contract";
import { isAnyType, isJsonObject } from "@runlease/contract";
import {
  APPLICATORS,
  ASSERTIONS,
  IN_PLACE,
  mapSubschemas,
  respellExclusiveBounds,
  SchemaProblem,
} from "./keywords.js";
import { toUnicodePattern } from "./pattern.js";
import { indexSchema } from "./schema-index.js";

/**
 * A schema in one dialect: only keywords that are enforced (and `description`), patterns that suit the `u` flag,
 * and each reference reduced to a key of `targets`.
 */
export interface SchemaGraph {
  root: Json;
  targets: Record<string, Json>;
  /** It matches regular expressions, whose time nothing can foretell and only a thread's timeout can limit. */
  hasPatterns: boolean;
  /** It has `unevaluatedProperties` or `unevaluatedItems`. */
  hasUnevaluated: boolean;
}

/** For each dynamic anchor's name, the outermost schema that declared it on the way here. */
type Scope = Map<string, JsonObject>;

const MAX_SUBSCHEMAS = 50_000;
const QUICK_FORMATS = new Set<Json>(["date", "time", "date-time", "duration", "uuid", "ipv4"]);

function copyAssertions(schema: JsonObject) {
  const node = Object.fromEntries(Object.entries(schema).filter(([keyword]) => ASSERTIONS.has(keyword)));
  if (typeof schema.description === "string") node.description = schema.description;
  if (isAnyType(node.type)) delete node.type;
  if (typeof node.pattern === "string") node.pattern = toUnicodePattern(node.pattern);
  if (typeof node.format === "string" && !Object.hasOwn(knownFormats, node.format)) delete node.format;
  respellExclusiveBounds(node);
  return node;
}

function respellPatterns(byPattern: JsonObject) {
  const respelled = new Map<string, Json>();
  for (const [pattern, schema] of Object.entries(byPattern)) {
    const key = toUnicodePattern(pattern);
    const twin = respelled.get(key);
    respelled.set(key, twin === undefined ? schema : { allOf: [twin, schema] });
  }
  return Object.fromEntries(respelled);
}

/** Throws a SchemaProblem. `schema` must be a tree, as `JSON.parse` returns. */
export function buildGraph(schema: Json): SchemaGraph {
  const { places, refStandsAlone } = indexSchema(schema);
  const targets: Record<string, Json> = {};
  const pending = new Map<string, { key: string; target: Json; scope: Scope }>();
  const paths = new Map<Json, string>();

  // A target is copied once for each dynamic scope that reaches it, which makes `$dynamicRef` static.
  function refer(target: Json, scope: Scope) {
    const pathOf = (one: Json) => (isJsonObject(one) ? places.get(one)?.path : one);
    const identity = JSON.stringify([target, ...scope.values()].map(pathOf));
    const entry = pending.get(identity) ?? { key: `ref${pending.size}`, target, scope };
    pending.set(identity, entry);
    return entry.key;
  }

  function copy(source: Json, outer: Scope): Json {
    const place = isJsonObject(source) && places.get(source);
    if (!place) return source;
    if (paths.size >= MAX_SUBSCHEMAS) {
      throw new SchemaProblem("#", `has more than ${MAX_SUBSCHEMAS} subschemas; make it smaller`);
    }
    const { ref, dynamicRef, resource } = place;
    const scope = resource.dynamicAnchors.size > 0 ? new Map([...resource.dynamicAnchors, ...outer]) : outer;
    const own = refStandsAlone && ref !== undefined ? {} : source;
    const node = { ...copyAssertions(own), ...mapSubschemas(own, APPLICATORS, (one) => copy(one, scope)) };
    if (isJsonObject(node.patternProperties))
      node.patternProperties = respellPatterns(node.patternProperties);
    if (ref !== undefined) node.$ref = refer(ref, scope);
    if (dynamicRef) {
      const override = dynamicRef.anchor === undefined ? undefined : scope.get(dynamicRef.anchor);
      const $ref = refer(override ?? dynamicRef.target, scope);
      node.allOf = [...(Array.isArray(node.allOf) ? node.allOf : []), { $ref }];
    }
    paths.set(node, place.path);
    return node;
  }

  const root = copy(schema, new Map());
  for (const { key, target, scope } of pending.values()) targets[key] = copy(target, scope);

  const sizeInPlace = expandedSize(targets, IN_PLACE);
  for (const target of Object.values(targets)) {
    if (!Number.isNaN(sizeInPlace(target))) continue;
    const problem = "its $ref leads round in a loop on the same value; recurse under properties or items";
    throw new SchemaProblem(paths.get(target) ?? "#", problem);
  }
  const nodes = [...paths.keys()].filter(isJsonObject);
  const hasUnevaluated = nodes.some((node) => "unevaluatedProperties" in node || "unevaluatedItems" in node);
  return { root, targets, hasPatterns: nodes.some(hasPattern), hasUnevaluated };
}

const hasPattern = (node: JsonObject) =>
  "pattern" in node ||
  "patternProperties" in node ||
  (node.format !== undefined && !QUICK_FORMATS.has(node.format));

/** Counts the subschemas under `keywords` as if every reference were written out. A loop gives NaN. */
function expandedSize(targets: Record<string, Json>, keywords: string[]) {
  const sizes = new Map<Json, number>();
  return function sizeOf(node: Json): number {
    if (!isJsonObject(node)) return 1;
    const known = sizes.get(node);
    if (known !== undefined) return known;
    sizes.set(node, Number.NaN);
    let size = typeof node.$ref === "string" ? 1 + sizeOf(targets[node.$ref] ?? true) : 1;
    mapSubschemas(node, keywords, (subschema) => {
      size += sizeOf(subschema);
      return subschema;
    });
    sizes.set(node, size);
    return size;
  };
}
