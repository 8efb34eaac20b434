import type { WorkerInfo } from "@runlease/contract";
import { FORMS, storedPool } from "@runlease/contract";
import { BOOLEAN, NUMBER, shaped, TEXT } from "../../redis/field-types.js";
import { pieceByPiece } from "../../redis/pieces.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import heartbeatLua from "./heartbeat.lua";
import workersLua from "./workers.lua";

const heartbeat = defineScript(heartbeatLua, {
  args: {
    runner: TEXT,
    pools: shaped<string[]>(),
    toolset: TEXT,
    tools: shaped<string[]>(),
    info: TEXT,
    ttlMs: NUMBER,
    graceMs: NUMBER,
    isServing: BOOLEAN,
  },
  reply: shaped<[hasMore: number, hasBatches: number]>(),
});
const liveWorkers = defineScript(workersLua, {
  args: {},
  reply: shaped<string[]>(),
  isReadOnly: true,
});

/** Each shard keeps its own register, so that its scripts can route runs by it. Returns the shards where the pool has batches. */
export async function announceWorker(
  store: Store,
  worker: WorkerInfo,
  options: { toolset: string; tools: string[]; ttlMs: number; graceMs: number },
): Promise<number[]> {
  const { id: runner, pool, status } = worker;
  const info = JSON.stringify(worker);
  // An unready worker still counts: runs that need its tools should wait for it, not fail.
  const pools = FORMS.map((form) => storedPool(pool, form));
  const args = { runner, pools, info, isServing: status !== "draining", ...options };
  const withBatches = new Set<number>();
  const beat = (shard: number) =>
    pieceByPiece(async () => {
      const [hasMore, hasBatches] = await store.run(shard, heartbeat, args);
      if (hasBatches) withBatches.add(shard);
      return hasMore === 1;
    });
  await Promise.all((await store.shards()).map(beat));
  return [...withBatches];
}

export async function withdrawWorker(store: Store, id: string): Promise<void> {
  const expire = (shard: number) =>
    store.command(shard, (redis) => redis.zadd(store.key(shard, "workers"), 0, id));
  await Promise.all((await store.shards()).map(expire));
}

export async function listWorkers(store: Store): Promise<WorkerInfo[]> {
  const workers: WorkerInfo[] = (await store.run(0, liveWorkers, {})).map((info) => JSON.parse(info));
  return workers.sort((a, b) => a.id.localeCompare(b.id));
}
