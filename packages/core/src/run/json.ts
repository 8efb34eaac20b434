export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** A JSON Schema, draft 2020-12 or draft-07. */
export type JsonSchema = JsonObject | boolean;

export const isJsonObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const listOf = (value: Json | undefined) => (Array.isArray(value) ? value : []);
