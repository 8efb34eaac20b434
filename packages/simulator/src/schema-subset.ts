import type { Json, JsonObject } from "@runlease/contract";
import { isJsonObject, listOf } from "@runlease/contract";
import { Rejection } from "./rejection.js";
import { resolvePointer } from "./schema-pointer.js";

const KEYWORDS = new Set([
  ...["type", "properties", "required", "additionalProperties", "items", "minItems", "enum", "const"],
  ...["anyOf", "allOf", "$ref", "$defs", "definitions", "pattern", "format", "default"],
  ...[
    "title",
    "description",
    "examples",
    "$schema",
    "$id",
    "$comment",
    "deprecated",
    "readOnly",
    "writeOnly",
  ],
]);
const FORMATS = new Set<Json>([
  "date-time",
  "time",
  "date",
  "duration",
  "email",
  "hostname",
  "uri",
  "ipv4",
  "ipv6",
  "uuid",
]);
const MAX_OPTIONAL_PARAMETERS = 24;
const MAX_UNION_PARAMETERS = 16;

const entriesOf = (value: Json | undefined) => (isJsonObject(value) ? Object.entries(value) : []);
const isPrimitive = (value: Json | undefined) => value === null || typeof value !== "object";
const isSimplePattern = (pattern: string) =>
  [...pattern.matchAll(/\\.|\(\?<?[=!]/g)].every(([token]) => !/^(\(|\\[1-9kbB])/.test(token));

function faultOf(schema: JsonObject): string | undefined {
  const unknown = Object.keys(schema).find((keyword) => !KEYWORDS.has(keyword));
  if (unknown) return `'${unknown}' is not supported`;
  const isObject = schema.properties !== undefined || [schema.type].flat().includes("object");
  if (schema.anyOf && (schema.type || schema.properties)) {
    return "'anyOf' cannot stand beside 'type' or 'properties'";
  }
  if (isObject && schema.additionalProperties !== false) return "'additionalProperties' must be false";
  if (![undefined, 0, 1].some((count) => count === schema.minItems)) return "'minItems' must be 0 or 1";
  if (schema.format !== undefined && !FORMATS.has(schema.format)) {
    return `the format ${JSON.stringify(schema.format)} is not supported`;
  }
  if (![schema.const, ...listOf(schema.enum)].every(isPrimitive))
    return "'enum' and 'const' must be primitive";
  if (typeof schema.pattern === "string" && !isSimplePattern(schema.pattern)) {
    return "'pattern' cannot hold lookaround, backreferences or word boundaries";
  }
  if (listOf(schema.allOf).some((part) => isJsonObject(part) && part.$ref))
    return "'allOf' cannot hold a '$ref'";
  return undefined;
}

function childrenOf(schema: JsonObject): [string, Json][] {
  const children: [string, Json][] = schema.items === undefined ? [] : [["items", schema.items]];
  for (const keyword of ["properties", "$defs", "definitions"]) {
    for (const [name, child] of entriesOf(schema[keyword])) children.push([`${keyword}.${name}`, child]);
  }
  for (const keyword of ["anyOf", "allOf"]) {
    for (const [index, child] of listOf(schema[keyword]).entries())
      children.push([`${keyword}.${index}`, child]);
  }
  return children;
}

/** Holds a request's output format and strict tools, keyed by their paths, to the structured-output subset. */
export function checkSchemaSubset(roots: Map<string, JsonObject>): void {
  const open = new Set<JsonObject>();
  const checked = new Set<JsonObject>();
  let optional = 0;
  let unions = 0;

  function visit(schema: Json | undefined, root: JsonObject, path: string): void {
    if (!isJsonObject(schema))
      throw new Rejection(`${path}: a schema must be an object, or a local '$ref' to one`);
    if (open.has(schema)) throw new Rejection(`${path}: recursive schemas are not supported`);
    if (checked.has(schema)) return;
    const fault = faultOf(schema);
    if (fault) throw new Rejection(`${path}: ${fault}`);
    for (const [name, property] of entriesOf(schema.properties)) {
      if (!listOf(schema.required).includes(name)) optional += 1;
      if (isJsonObject(property) && (property.anyOf || Array.isArray(property.type))) unions += 1;
    }
    open.add(schema);
    if (typeof schema.$ref === "string") visit(resolvePointer(root, schema.$ref), root, `${path}.$ref`);
    for (const [name, child] of childrenOf(schema)) visit(child, root, `${path}.${name}`);
    open.delete(schema);
    checked.add(schema);
  }

  for (const [path, root] of roots) visit(root, root, path);
  if (optional > MAX_OPTIONAL_PARAMETERS) {
    throw new Rejection(
      `Schemas have too many optional parameters: ${optional} > ${MAX_OPTIONAL_PARAMETERS}`,
    );
  }
  if (unions > MAX_UNION_PARAMETERS) {
    throw new Rejection(
      `Schemas have too many parameters with union types: ${unions} > ${MAX_UNION_PARAMETERS}`,
    );
  }
}
