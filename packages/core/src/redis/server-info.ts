import { RunleaseError } from "@runlease/contract";
import { shaped, TEXT } from "./field-types.js";
import infoLua from "./info.lua";
import { defineScript } from "./script.js";
import type { Store } from "./store.js";
import { INLINE_BYTES } from "./uploads.js";

const info = defineScript(infoLua, {
  args: { section: TEXT },
  reply: shaped<string>(),
  isReadOnly: true,
});

/** New work stops here, which leaves running work the room to finish. */
export const FULL_AT = 0.8;
const MEMORY_FRESH_MS = 200;

export type ServerInfo = Record<string, string | undefined>;

export const parseInfo = (text: string): ServerInfo =>
  Object.fromEntries([...text.matchAll(/^(\w+):(.*?)\r?$/gm)].map(([, name, value]) => [name, value]));

export async function serverInfo(store: Store, shard: number, section = "default"): Promise<ServerInfo> {
  return parseInfo(await store.run(shard, info, { section }));
}

/** The part of `maxmemory` in use, or 0 if there is no limit. */
export function memoryShare({ used_memory, mem_not_counted_for_evict = "0", maxmemory }: ServerInfo): number {
  const limit = Number(maxmemory);
  return limit > 0 ? (Number(used_memory) - Number(mem_not_counted_for_evict)) / limit : 0;
}

const readings = new WeakMap<Store, Map<number, { atMs: number; memory: Promise<ServerInfo> }>>();

/** Whether Redis is too full for new work of this size. */
export async function isFull(store: Store, shard: number, bytes = 0): Promise<boolean> {
  const byShard = readings.get(store) ?? new Map();
  readings.set(store, byShard);
  let last = byShard.get(shard);
  // A few large values can fill what is left, so those go by a fresh reading.
  if (!last || bytes > INLINE_BYTES || performance.now() - last.atMs >= MEMORY_FRESH_MS) {
    last = { atMs: performance.now(), memory: serverInfo(store, shard, "memory") };
    byShard.set(shard, last);
    last.memory.catch(() => byShard.delete(shard));
  }
  const memory: ServerInfo = await last.memory;
  return Number(memory.maxmemory) > 0 && memoryShare(memory) + bytes / Number(memory.maxmemory) > FULL_AT;
}

/** The ways in which this server's settings can lose acknowledged runs. */
function durabilityWarnings({ maxmemory_policy: policy, aof_enabled: aof }: ServerInfo): string[] {
  return [
    policy !== "noeviction" &&
      `Redis may evict runs and locks (maxmemory-policy is ${policy}). Set maxmemory-policy to noeviction.`,
    aof !== "1" &&
      "Redis is not persistent (appendonly is off), so a restart loses runs and can repeat their tools. Set appendonly to yes.",
  ].filter((warning) => typeof warning === "string");
}

export async function deploymentWarnings(store: Store): Promise<string[]> {
  const servers = await Promise.all((await store.shards()).map((shard) => serverInfo(store, shard)));
  return [...new Set(servers.flatMap(durabilityWarnings))];
}

/**
 * Resolves if every shard takes writes and the background work is well, and throws UNAVAILABLE if not. Both probes change nothing. A full Redis
 * refuses only the one for `needsRoom`: reading and deleting runs still work then, and are the way out.
 */
export async function ping(store: Store, { needsRoom = false } = {}): Promise<void> {
  const probe = (shard: number) => {
    const absent = store.key(shard, "absent");
    return store.command<unknown>(shard, (redis) =>
      needsRoom ? redis.set(absent, "", "XX") : redis.del(absent),
    );
  };
  await Promise.all((await store.shards()).map(probe));
  const { problem } = store.troubles;
  if (problem) throw new RunleaseError("UNAVAILABLE", problem);
}
