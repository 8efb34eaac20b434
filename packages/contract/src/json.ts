export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** A JSON Schema, draft 2020-12 or draft-07. */
export type JsonSchema = JsonObject | boolean;

export const isJsonObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const listOf = (value: Json | undefined) => (Array.isArray(value) ? value : []);

export const MAX_NESTING = 100;

/** A place in a value, for a message: `inputs.rows[3].id`. */
export const pathText = (path: PropertyKey[]) =>
  path
    .slice(0, 8)
    .map((part, index) =>
      typeof part === "number" ? `[${part}]` : `${index ? "." : ""}${String(part).slice(0, 60)}`,
    )
    .join("") + (path.length > 8 ? "…" : "");

/** Generators write TypeScript's names for a value of any type, which JSON Schema says by naming none. */
export const isAnyType = (type: Json | undefined) =>
  [type].flat().some((one) => one === "unknown" || one === "any");

/** Absent fields are left out, so that the library's values equal those that came as JSON. */
export function withoutUndefined<Value extends object>(value: Value): Value {
  const result: Partial<Value> = {};
  for (const key in value) if (value[key] !== undefined) result[key] = value[key];
  return result as Value;
}
