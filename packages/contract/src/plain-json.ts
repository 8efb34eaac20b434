import { invalid } from "./errors.js";
import type { Json } from "./json.js";
import { MAX_NESTING, pathText } from "./json.js";

/** A copy that is plain JSON. Values that JSON would silently change, such as NaN or a Map, are refused. */
export function toPlainJson(value: unknown, path: PropertyKey[] = []): Json {
  const refuse = (why: string) => invalid(`${pathText(path) || "The value"}: ${why}`);
  if (value === null || typeof value === "boolean") return value;
  if (typeof value === "string") {
    if (value.isWellFormed()) return value;
    throw refuse("holds half of a surrogate pair. Send well-formed Unicode text.");
  }
  if (typeof value === "number") {
    if (Number.isFinite(value)) return value;
    throw refuse(`${value} is not a JSON number. Send a finite number or a string.`);
  }
  if (typeof value !== "object")
    throw refuse(`a value of type ${typeof value} is not JSON. Convert it first.`);
  if (path.length > MAX_NESTING) throw refuse(`is nested more than ${MAX_NESTING} levels deep. Flatten it.`);
  if ("toJSON" in value && typeof value.toJSON === "function") return toPlainJson(value.toJSON(), path);

  const child = (item: unknown, key: PropertyKey) => {
    path.push(key);
    const plain = toPlainJson(item, path);
    path.pop();
    return plain;
  };
  if (Array.isArray(value)) return Array.from(value, child);
  if (Symbol.iterator in value) throw refuse("a Map, Set or typed array is not JSON. Convert it first.");
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  if (!entries.every(([key]) => key.isWellFormed()))
    throw refuse("has a key that is not well-formed Unicode.");
  return Object.fromEntries(entries.map(([key, item]) => [key, child(item, key)]));
}
