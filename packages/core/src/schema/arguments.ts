import type { Json, JsonObject, JsonSchema } from "@runlease/contract";
import { isJsonObject, listOf, parseJson } from "@runlease/contract";
import { prepare } from "./prepare.js";

/** The subschemas that may apply to a value, with references and combinators followed. */
function applicable(nodes: (Json | undefined)[], targets: Record<string, Json>): JsonObject[] {
  const found = new Set(nodes.filter(isJsonObject));
  for (const node of found) {
    const inner = [
      typeof node.$ref === "string" ? targets[node.$ref] : undefined,
      ...[node.allOf, node.anyOf, node.oneOf].flatMap(listOf),
      node.then,
      node.else,
      ...Object.values({ ...Object(node.dependentSchemas), ...Object(node.dependencies) }),
    ];
    for (const each of inner) if (isJsonObject(each)) found.add(each);
  }
  return [...found];
}

const declared = ({ properties }: JsonObject, name: string) =>
  isJsonObject(properties) && Object.hasOwn(properties, name) ? properties[name] : undefined;

function itemSchema({ prefixItems, items, additionalItems }: JsonObject, index: number) {
  return Array.isArray(items) ? (items[index] ?? additionalItems) : (listOf(prefixItems)[index] ?? items);
}

/** The list or object that a string spells, where the schema takes one of those and no string. */
function evidentValue(text: string, schemas: JsonObject[]): Json {
  const types = schemas.flatMap(({ type }) => type ?? []);
  const spelt = { "[": "array", "{": "object" }[text.trimStart().charAt(0)];
  if (!spelt || !types.includes(spelt) || types.includes("string")) return text;
  try {
    return parseJson(text) as Json;
  } catch {
    // Validation tells the model.
    return text;
  }
}

const maySpellJson = (value: Json): boolean =>
  typeof value === "string"
    ? /^\s*[[{]/.test(value)
    : typeof value === "object" && Object.values(value ?? {}).some(maySpellJson);

/**
 * A copy of a call's arguments, as its tool's schema has them. Models often send a list or an object as a JSON string.
 * `originalNames` undoes the renaming of properties for the provider.
 */
export function readArguments(schema: JsonSchema, args: Json, originalNames?: Map<string, string>): Json {
  if (!originalNames?.size && !maySpellJson(args)) return JSON.parse(JSON.stringify(args));
  const prepared = prepare(schema);
  if (!prepared.ok) return args;
  const { root, targets } = prepared.graph;

  function read(given: Json, nodes: (Json | undefined)[]): Json {
    if (given === null || typeof given === "number" || typeof given === "boolean") return given;
    const schemas = applicable(nodes, targets);
    const value = typeof given === "string" ? evidentValue(given, schemas) : given;
    if (Array.isArray(value)) {
      return value.map((item, index) =>
        read(
          item,
          schemas.map((each) => itemSchema(each, index)),
        ),
      );
    }
    if (!isJsonObject(value)) return value;
    const entries = Object.entries(value).map(([key, item]) => {
      const original = originalNames?.get(key);
      const isRenamed =
        original !== undefined && schemas.some((each) => declared(each, original) !== undefined);
      const name = isRenamed && !Object.hasOwn(value, original) ? original : key;
      const own = schemas.map(
        (each) => declared(each, name) ?? (each.patternProperties ? undefined : each.additionalProperties),
      );
      return [name, read(item, own)];
    });
    return Object.fromEntries(entries);
  }

  return read(args, [root]);
}
