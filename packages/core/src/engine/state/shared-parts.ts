import { createHash } from "node:crypto";
import type { AcceptedRequest, Json } from "@runlease/contract";
import { shorten } from "@runlease/contract";
import { LRUCache } from "lru-cache";
import type { Codec } from "../../redis/codec.js";
import type { Store } from "../../redis/store.js";
import { wantsString } from "../../schema/result.js";
import type { StoredRequest } from "./stored-run.js";

/** The fields that the rows of a bulk job tend to have in common. */
const SHARED_FIELDS = ["task", "system", "resultSchema"] as const;
type SharedField = (typeof SHARED_FIELDS)[number];

/** A smaller part would cost more as a key of its own, and a larger one is too much for one reply. */
const SHARED_CHARS = { least: 512, most: 1024 * 1024 };
const CACHED_CHARS = 8 * 1024 * 1024;

export interface SharedValue {
  digest: string;
  encoded: string;
  json: string;
}

const caches = new WeakMap<Codec, LRUCache<string, SharedValue>>();

function cacheOf(codec: Codec) {
  const cache =
    caches.get(codec) ??
    new LRUCache<string, SharedValue>({
      maxSize: CACHED_CHARS,
      sizeCalculation: ({ json, encoded }) => json.length + encoded.length,
    });
  caches.set(codec, cache);
  return cache;
}

const placeOf = (digest: string) => `${digest}:shared`;

/** A value as it is stored once. Nothing is shared between spaces, or between encryption keys. */
export function sharedValue(
  codec: Codec,
  space: string,
  value: Json,
  json = JSON.stringify(value),
): SharedValue {
  // Three of these fit a field of a run's hash in Redis's compact encoding.
  const digest = createHash("sha256")
    .update(JSON.stringify([codec.keyId, space]))
    .update(json)
    .digest("base64url")
    .slice(0, 20);
  const cache = cacheOf(codec);
  const shared = cache.get(digest) ?? { digest, json, encoded: codec.encode(value, placeOf(digest)) };
  cache.set(digest, shared);
  return shared;
}

/** Undefined if it has gone with the last run that had it. */
export async function readShared<Value>(
  store: Store,
  shard: number,
  digest: string,
): Promise<Value | undefined> {
  const cache = cacheOf(store.codec);
  const known = cache.get(digest);
  if (known) return JSON.parse(known.json);
  const encoded = await store.command(shard, (redis) =>
    redis.hget(store.key(shard, `setup:${digest}`), "content"),
  );
  if (encoded === null) return undefined;
  const value = store.codec.decode<Value>(encoded, placeOf(digest));
  cache.set(digest, { digest, encoded, json: JSON.stringify(value) });
  return value;
}

/** What an older release sees in place of a part: enough to list the run, and to read its result. */
const standIn = (request: AcceptedRequest, field: SharedField) =>
  field === "resultSchema"
    ? wantsString(request.resultSchema)
      ? { type: "string" }
      : true
    : shorten(request[field] ?? "", 80);

/** The body without its large parts, and those parts. */
export function splitShared(
  codec: Codec,
  body: StoredRequest,
): { body: StoredRequest; parts: SharedValue[] } {
  const [parts, shared, standIns]: [SharedValue[], Record<string, string>, Record<string, Json>] = [
    [],
    {},
    {},
  ];
  for (const field of SHARED_FIELDS) {
    const value = body.request[field] ?? null;
    const json = JSON.stringify(value);
    if (json.length < SHARED_CHARS.least || json.length > SHARED_CHARS.most) continue;
    const part = sharedValue(codec, body.request.space, value, json);
    parts.push(part);
    shared[field] = part.digest;
    standIns[field] = standIn(body.request, field);
  }
  return {
    body: parts.length > 0 ? { ...body, shared, request: { ...body.request, ...standIns } } : body,
    parts,
  };
}

/** The body with its large parts back in it. It still has `shared` if one of them is gone. */
export async function joinShared(store: Store, shard: number, stored: StoredRequest): Promise<StoredRequest> {
  const { shared, ...body } = stored;
  if (!shared) return stored;
  const read = async ([field, digest]: [string, string]) => [field, await readShared(store, shard, digest)];
  const parts = await Promise.all(Object.entries(shared).map(read));
  if (parts.some(([, value]) => value === undefined)) return stored;
  return { ...body, request: { ...body.request, ...Object.fromEntries(parts) } };
}
