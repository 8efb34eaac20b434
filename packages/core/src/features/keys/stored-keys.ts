import { randomBytes } from "node:crypto";
import type { ApiKey, KeySettings, NewApiKey } from "@runlease/contract";
import { RunleaseError } from "@runlease/contract";
import { GLOBAL } from "../../redis/keys.js";
import type { Store } from "../../redis/store.js";
import { sha256 } from "../../request/request-hash.js";

const MAX_API_KEYS = 10_000;

/** A key has 256 random bits, so a plain hash of it cannot be searched. */
export interface StoredApiKey {
  info: ApiKey;
  sha256: string;
}

const table = (store: Store) => store.key(GLOBAL, "api-keys");

/** The id that a key carries, or undefined if the text is not shaped like a key. */
export function idOfKey(key: string): string | undefined {
  const [, id] = /^rl_([0-9a-f]{16})_[0-9a-f]{64}$/.exec(key) ?? [];
  return id && `key_${id}`;
}

export async function createApiKey(store: Store, settings: Required<KeySettings>): Promise<NewApiKey> {
  if ((await store.command(GLOBAL, (redis) => redis.hlen(table(store)))) >= MAX_API_KEYS) {
    throw new RunleaseError("LIMIT_REACHED", `There are ${MAX_API_KEYS} API keys already. Revoke some.`);
  }
  const id = randomBytes(8).toString("hex");
  const key = `rl_${id}_${randomBytes(32).toString("hex")}`;
  const info = { id: `key_${id}`, ...settings, createdAt: new Date(store.agreement.nowMs).toISOString() };
  const stored: StoredApiKey = { info, sha256: sha256(key) };
  await store.command(GLOBAL, (redis) => redis.hset(table(store), info.id, JSON.stringify(stored)));
  return { ...info, key };
}

export async function findApiKey(store: Store, id: string): Promise<StoredApiKey | undefined> {
  const stored = await store.command(GLOBAL, (redis) => redis.hget(table(store), id));
  return stored === null ? undefined : JSON.parse(stored);
}

/** Newest first. */
export async function listApiKeys(store: Store): Promise<ApiKey[]> {
  const stored = await store.command(GLOBAL, (redis) => redis.hvals(table(store)));
  return stored
    .map((text) => (JSON.parse(text) as StoredApiKey).info)
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}

export async function deleteApiKey(store: Store, id: string): Promise<void> {
  await store.command(GLOBAL, (redis) => redis.hdel(table(store), id));
}
