import { createContext, Script } from "node:vm";
import type { Schema } from "@cfworker/json-schema";
import { dereference, validate } from "@cfworker/json-schema";
import type { Json, JsonObject, JsonSchema } from "@runlease/contract";
import { isAnyType, isJsonObject, listOf } from "@runlease/contract";
import { highest, lowest, numberSamples, stringSamples } from "./sample-scalar.js";
import { resolvePointer } from "./schema-pointer.js";

/** Below this depth only what is required is made, which ends recursive schemas. */
const FULL_DEPTH = 4;
const MAX_DEPTH = 100;
const MAX_STEPS = 20_000;
const PATTERN_TIMEOUT_MS = 2000;

const TYPE_HINTS = {
  object: ["properties", "required", "additionalProperties", "minProperties"],
  array: ["items", "prefixItems", "minItems", "contains"],
  number: ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
};

export interface SampleOptions {
  /** A property takes the value of the input of the same name, if that fits. */
  inputs: JsonObject;
  /** Whether to make up optional properties too. */
  optional: boolean;
}

/** Where a value goes. `variant` tells an array's items apart. */
interface Place {
  name: string;
  depth: number;
  variant: number;
}

const isSchema = (value: Json | undefined): value is JsonSchema =>
  typeof value === "boolean" || isJsonObject(value);
const propertiesOf = (part: JsonObject) => (isJsonObject(part.properties) ? part.properties : {});
const looseName = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** Inputs by name, with `order_id` equal to `orderId`. Outer names win over nested ones. */
function indexInputs(inputs: JsonObject): Map<string, Json> {
  const byName = new Map<string, Json>();
  const queue = [{ prefix: "", object: inputs }];
  for (const { prefix, object } of queue) {
    for (const [name, value] of Object.entries(object)) {
      for (const key of [looseName(name), looseName(prefix + name)])
        if (!byName.has(key)) byName.set(key, value);
      if (isJsonObject(value)) queue.push({ prefix: name, object: value });
    }
  }
  return byName;
}

/** Proposes values and lets the validator choose, so a keyword that it cannot reason about is still heeded. */
class Sampler {
  readonly #root: JsonSchema;
  readonly #lookup: ReturnType<typeof dereference>;
  readonly #inputs: Map<string, Json>;
  readonly #optional: boolean;
  #steps = 0;

  constructor(root: JsonSchema, options: SampleOptions) {
    this.#root = root;
    this.#lookup = dereference(root as Schema | boolean);
    this.#inputs = indexInputs(options.inputs);
    this.#optional = options.optional;
  }

  /** A value that fits all of the schemas, if one is found. */
  sample(schemas: JsonSchema[], place: Place): Json | undefined {
    if (place.depth > MAX_DEPTH || schemas.includes(false)) return undefined;
    for (const value of this.#candidates(schemas, place)) {
      if (++this.#steps > MAX_STEPS) return undefined;
      if (value !== undefined && schemas.every((schema) => this.#fits(value, schema))) return value;
    }
    return undefined;
  }

  #fits(value: Json, schema: JsonSchema): boolean {
    return validate(value, schema as Schema | boolean, "2020-12", this.#lookup).valid;
  }

  *#candidates(schemas: JsonSchema[], place: Place): Generator<Json | undefined> {
    if (place.name && place.variant === 0) yield this.#inputs.get(looseName(place.name));
    for (const parts of this.#alternatives(schemas, [], place.depth)) {
      const listed = parts.flatMap((part) => [
        ...listOf(part.examples),
        ...[part.default ?? undefined, part.const].filter((value) => value !== undefined),
        ...listOf(part.enum),
      ]);
      yield* listed.slice(place.variant);
      if (parts.some((part) => part.enum || "const" in part)) yield* listed;
      else for (const type of typesOf(parts)) yield* this.#ofType(type, parts, place);
    }
  }

  /** Each way to choose among the unions, as the flat list of schemas that then all apply. */
  *#alternatives(pending: (Json | undefined)[], parts: JsonObject[], depth: number): Generator<JsonObject[]> {
    if (++this.#steps > MAX_STEPS) return;
    const [next, ...rest] = pending;
    if (pending.length === 0) yield parts;
    else if (Array.isArray(next)) {
      // Deep down, a branch that refers to nothing is the way out of a recursion.
      const branches = depth < FULL_DEPTH ? next : next.toSorted((a, b) => refersOn(a) - refersOn(b));
      for (const branch of branches) yield* this.#alternatives([branch, ...rest], parts, depth);
    } else if (!isJsonObject(next) || parts.includes(next)) yield* this.#alternatives(rest, parts, depth);
    else {
      const conditional = isSchema(next.if)
        ? [{ allOf: [next.if, next.then ?? true] }, next.else ?? true]
        : undefined;
      const inner = [this.#target(next), ...listOf(next.allOf), next.anyOf, next.oneOf, conditional];
      yield* this.#alternatives([...inner.filter(Boolean), ...rest], [...parts, next], depth);
    }
  }

  #target(schema: JsonObject): Json | undefined {
    if (typeof schema.$ref !== "string") return undefined;
    const absolute = (schema as Schema).__absolute_ref__ ?? "";
    return (this.#lookup[absolute] as Json | undefined) ?? resolvePointer(this.#root, schema.$ref);
  }

  *#ofType(type: Json, parts: JsonObject[], place: Place): Generator<Json | undefined> {
    const full = place.depth < FULL_DEPTH;
    if (type === "null") yield null;
    else if (type === "boolean") yield* place.variant % 2 ? [false, true] : [true, false];
    else if (type === "number" || type === "integer") yield* numberSamples(parts, place.variant);
    else if (type === "array") {
      if (full) yield this.#array(parts, place, 1);
      yield this.#array(parts, place, 0);
    } else if (type === "object") {
      yield this.#object(parts, place, full && this.#optional);
      if (full) yield this.#object(parts, place, !this.#optional);
    } else yield* stringSamples(parts, place.name, place.variant);
  }

  #array(parts: JsonObject[], place: Place, wanted: number): Json | undefined {
    const tupleOf = (part: JsonObject) => listOf(part.prefixItems ?? part.items);
    const contained = parts.some((part) => part.contains) ? Math.max(1, highest(parts, "minContains")) : 0;
    const least = Math.max(
      wanted,
      contained,
      highest(parts, "minItems"),
      ...parts.map((part) => tupleOf(part).length),
    );
    const items: Json[] = [];
    for (let index = 0; index < Math.min(least, lowest(parts, "maxItems")); index++) {
      const schemas = parts.flatMap((part) => [
        tupleOf(part)[index] ?? (Array.isArray(part.items) ? part.additionalItems : part.items),
        index < contained ? part.contains : undefined,
      ]);
      const variant = place.variant + index;
      const item = this.sample(schemas.filter(isSchema), {
        name: place.name,
        depth: place.depth + 1,
        variant,
      });
      if (item === undefined) return undefined;
      items.push(item);
    }
    return items;
  }

  #object(parts: JsonObject[], place: Place, optional: boolean): Json | undefined {
    const required = parts.flatMap((part) => listOf(part.required)).map(String);
    const declared = parts.flatMap((part) => Object.keys(propertiesOf(part)));
    const isWanted = (name: string) =>
      optional || required.includes(name) || (place.depth === 0 && this.#inputs.has(looseName(name)));
    const names = new Set([...declared.filter(isWanted), ...required]);
    const nameSchemas = [{ type: "string" }, ...parts.map((part) => part.propertyNames).filter(isSchema)];
    for (let variant = 0; names.size < highest(parts, "minProperties"); variant++) {
      const name =
        declared[variant] ?? this.sample(nameSchemas, { name: "", depth: place.depth + 1, variant });
      if (typeof name !== "string") return undefined;
      names.add(name);
    }

    const entries: [string, Json][] = [];
    for (const name of names) {
      const schemas = parts.flatMap((part) => propertySchemas(part, name));
      const value = this.sample(schemas, { name, depth: place.depth + 1, variant: place.variant });
      if (value !== undefined) entries.push([name, value]);
      else if (required.includes(name)) return undefined;
    }
    return Object.fromEntries(entries);
  }
}

const refersOn = (schema: Json) => Number(JSON.stringify(schema).includes('"$ref"'));

function propertySchemas(part: JsonObject, name: string): JsonSchema[] {
  const patterned = Object.entries(isJsonObject(part.patternProperties) ? part.patternProperties : {})
    .filter(([pattern]) => new RegExp(pattern, "u").test(name))
    .map(([, schema]) => schema);
  const named = [propertiesOf(part)[name], ...patterned].filter(isSchema);
  return named.length > 0 ? named : [part.additionalProperties].filter(isSchema);
}

function typesOf(parts: JsonObject[]): Json[] {
  const declared = parts.find((part) => part.type)?.type;
  if (declared) return [declared].flat().toSorted((a, b) => Number(a === "null") - Number(b === "null"));
  const hinted = Object.entries(TYPE_HINTS)
    .filter(([, keywords]) => parts.some((part) => keywords.some((keyword) => keyword in part)))
    .map(([type]) => type);
  return [...hinted, "string", "number", "null"];
}

const callWork = new Script("work()");

/** A value that fits the schema, or null if none is found: the caller's own validation then says what is wrong. */
export function sampleOf(schema: JsonSchema, options: SampleOptions): Json {
  const text = JSON.stringify(schema);
  // The validator marks the schema that it is given, so it gets a copy.
  const copy: JsonSchema = JSON.parse(text, (key, value) =>
    key === "type" && isAnyType(value) ? undefined : value,
  );
  const work = () => new Sampler(copy, options).sample([copy], { name: "", depth: 0, variant: 0 }) ?? null;
  try {
    // A pattern can backtrack without end, and only the vm's timeout interrupts that.
    if (!text.includes('"pattern')) return work();
    return callWork.runInContext(createContext({ work }), { timeout: PATTERN_TIMEOUT_MS });
  } catch {
    return null;
  }
}
