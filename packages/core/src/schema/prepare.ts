import type { JsonObject, JsonSchema } from "@runlease/contract";
import { messageOf } from "@runlease/contract";
import type { SchemaGraph } from "./schema-graph.js";
import { buildGraph } from "./schema-graph.js";

export type Prepared = { ok: true; graph: SchemaGraph } | { ok: false; problem: string };

const MAX_CACHED_SCHEMAS = 500;
const MAX_CACHED_CHARS = 4_000_000;

// Keyed by text, since each run brings its own copy of a schema. The least recently used is first.
const cache = new Map<string, Prepared>();
let cachedChars = 0;

const pinned = new WeakMap<object, Prepared>();

/** For a schema that never changes and is used on every call, as a tool's is. It is then found without its text. */
export function pinSchema(schema: JsonObject): void {
  pinned.set(schema, prepare(schema));
}

export function prepare(schema: JsonSchema): Prepared {
  const known = typeof schema === "object" && pinned.get(schema);
  if (known) return known;
  try {
    return prepareText(JSON.stringify(schema));
  } catch (error) {
    const tooDeep = "at #: is nested too deeply, or chains too many references; flatten it";
    return { ok: false, problem: error instanceof RangeError ? tooDeep : messageOf(error) };
  }
}

function prepareText(text: string): Prepared {
  const prepared = cache.get(text) ?? { ok: true, graph: buildGraph(JSON.parse(text)) };
  if (!cache.delete(text)) cachedChars += text.length;
  cache.set(text, prepared);
  for (const oldest of cache.keys()) {
    if (cache.size <= MAX_CACHED_SCHEMAS && cachedChars <= MAX_CACHED_CHARS) break;
    cache.delete(oldest);
    cachedChars -= oldest.length;
  }
  return prepared;
}
