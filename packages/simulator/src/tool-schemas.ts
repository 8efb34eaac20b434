import type { Json, JsonObject } from "@runlease/contract";
import { isJsonObject, listOf } from "@runlease/contract";
import { Rejection } from "./rejection.js";

// Written apart from the code that adapts schemas, so that a slip there cannot hide itself here.

const PROPERTY_KEY = /^[a-zA-Z0-9_.-]{1,64}$/;
const TYPES: Json[] = ["string", "number", "integer", "boolean", "null", "object", "array"];
const ONE_SCHEMA = [
  "items",
  "additionalProperties",
  "not",
  "if",
  "then",
  "else",
  "contains",
  "propertyNames",
];
const SCHEMA_LISTS = ["allOf", "anyOf", "oneOf", "prefixItems"];
const SCHEMA_MAPS = ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas"];

const valuesOf = (map: Json | undefined) => (isJsonObject(map) ? Object.values(map) : []);

function checkSubschema(schema: Json | undefined, path: string): void {
  if (schema === undefined || typeof schema === "boolean") return;
  const isValid =
    isJsonObject(schema) &&
    [schema.type ?? []].flat().every((type) => TYPES.includes(type)) &&
    (schema.required === undefined || Array.isArray(schema.required)) &&
    ![schema.exclusiveMinimum, schema.exclusiveMaximum].some((bound) => typeof bound === "boolean");
  if (!isValid)
    throw new Rejection(`${path}: JSON schema is invalid. It must match JSON Schema draft 2020-12`);
  if (!Object.keys(schema.properties ?? {}).every((key) => PROPERTY_KEY.test(key))) {
    throw new Rejection(`${path}.properties: Property keys should match pattern '${PROPERTY_KEY.source}'`);
  }
  const children = [
    ...ONE_SCHEMA.map((keyword) => schema[keyword]),
    ...SCHEMA_LISTS.flatMap((keyword) => listOf(schema[keyword])),
    ...SCHEMA_MAPS.flatMap((keyword) => valuesOf(schema[keyword])),
  ];
  for (const child of children) checkSubschema(child, path);
}

export function checkToolSchema(schema: JsonObject, path: string): void {
  if (schema.oneOf || schema.anyOf || schema.allOf) {
    throw new Rejection(`${path}: oneOf, allOf and anyOf are not supported at the top level`);
  }
  if (schema.type !== "object") throw new Rejection(`${path}.type: Input should be 'object'`);
  checkSubschema(schema, path);
}
