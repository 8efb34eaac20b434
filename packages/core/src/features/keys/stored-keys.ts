import { randomBytes } from "node:crypto";
import type { ApiKey, NewApiKey } from "@runlease/contract";
import { invalid, RunleaseError } from "@runlease/contract";
import type { Connection } from "../../redis/connection.js";
import { GLOBAL } from "../../redis/keys.js";
import type { Store } from "../../redis/store.js";
import { sha256 } from "../../request/request-hash.js";

const MAX_API_KEYS = 10_000;

/** A key has 256 random bits, so a plain hash of it cannot be searched. */
export interface StoredApiKey {
  info: ApiKey;
  sha256: string;
}

/** An older producer would ignore `agents` and `expiresAt`, so keys that have them are where it does not look. */
const TABLES = ["api-keys", "limited-api-keys"] as const;
const inTables = <Reply>(store: Store, send: (redis: Connection, table: string) => Promise<Reply>) =>
  Promise.all(TABLES.map((table) => store.command(GLOBAL, (redis) => send(redis, store.key(GLOBAL, table)))));

export const hasExpired = (store: Store, { expiresAt }: Pick<ApiKey, "expiresAt">) =>
  expiresAt !== undefined && Date.parse(expiresAt) <= store.agreement.nowMs;

async function makeRoom(store: Store) {
  const [plain = 0, limited = 0] = await inTables(store, (redis, table) => redis.hlen(table));
  if (plain + limited < MAX_API_KEYS) return;
  const expired = (await listApiKeys(store)).filter((key) => hasExpired(store, key));
  if (expired.length === 0)
    throw new RunleaseError("LIMIT_REACHED", `There are ${MAX_API_KEYS} API keys already. Revoke some.`);
  await Promise.all(expired.map(({ id }) => deleteApiKey(store, id)));
}

/** The id that a key carries, or undefined if the text is not shaped like a key. */
export function idOfKey(key: string): string | undefined {
  const [, id] = /^rl_([0-9a-f]{16})_[0-9a-f]{64}$/.exec(key) ?? [];
  return id && `key_${id}`;
}

export async function createApiKey(
  store: Store,
  settings: Omit<ApiKey, "id" | "createdAt">,
): Promise<NewApiKey> {
  const { agents, scopes, expiresAt } = settings;
  if (agents && scopes.includes("admin")) {
    throw invalid(
      "scopes: a key that is limited to agents cannot be admin, or it could make one that is not. Remove one of the two.",
    );
  }
  await makeRoom(store);
  if (hasExpired(store, settings)) throw invalid("expiresAt: is in the past. Give a later time.");
  const id = randomBytes(8).toString("hex");
  const key = `rl_${id}_${randomBytes(32).toString("hex")}`;
  const info = { id: `key_${id}`, ...settings, createdAt: new Date(store.agreement.nowMs).toISOString() };
  const stored: StoredApiKey = { info, sha256: sha256(key) };
  const table = store.key(GLOBAL, TABLES[agents || expiresAt ? 1 : 0]);
  await store.command(GLOBAL, (redis) => redis.hset(table, info.id, JSON.stringify(stored)));
  return { ...info, key };
}

export async function findApiKey(store: Store, id: string): Promise<StoredApiKey | undefined> {
  const stored = (await inTables(store, (redis, table) => redis.hget(table, id))).find(Boolean);
  return stored ? JSON.parse(stored) : undefined;
}

/** Newest first. */
export async function listApiKeys(store: Store): Promise<ApiKey[]> {
  const stored = (await inTables(store, (redis, table) => redis.hvals(table))).flat();
  return stored
    .map((text) => (JSON.parse(text) as StoredApiKey).info)
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}

export async function deleteApiKey(store: Store, id: string): Promise<void> {
  await inTables(store, (redis, table) => redis.hdel(table, id));
}
