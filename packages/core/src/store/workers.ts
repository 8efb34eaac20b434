import { z } from "zod";
import { FORMS, storedPool } from "../run/form.js";
import { pricesSchema } from "../usage/prices.js";
import heartbeatLua from "./lua/heartbeat.lua?raw";
import workersLua from "./lua/workers.lua?raw";
import { Content, defineScript } from "./script.js";
import type { Store } from "./store.js";

const heartbeat = defineScript<null>(heartbeatLua);
const liveWorkers = defineScript<string[]>(workersLua);

export const workerInfoSchema = z.object({
  id: z.string(),
  pool: z.string(),
  status: z.enum(["ready", "unready", "draining"]),
  reason: z.string().optional().describe("Why it is unready."),
  concurrency: z.number(),
  running: z.number(),
  model: z.string(),
  prices: pricesSchema.optional().describe("Those that its config sets."),
  tools: z.array(z.string()),
  form: z.number().optional().describe("The newest form of run that it takes. Absent means 1."),
  encryptionKeyIds: z.array(z.string()),
  startedAt: z.string(),
  lastSeenAt: z.string(),
});

export type WorkerInfo = z.infer<typeof workerInfoSchema>;

/** Each shard keeps its own register, so that its scripts can route runs by it. */
export async function announceWorker(
  store: Store,
  worker: WorkerInfo,
  options: { toolset: string; ttlMs: number; graceMs: number },
): Promise<void> {
  const content = new Content();
  const { id: runner, pool, tools, status } = worker;
  const info = content.add(JSON.stringify(worker));
  // An unready worker still counts: runs that need its tools should wait for it, not fail.
  const pools = FORMS.map((form) => storedPool(pool, form));
  const args = { runner, pools, tools, info, isServing: status !== "draining", ...options };
  await Promise.all((await store.shards()).map((shard) => store.run(shard, heartbeat, args, content)));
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
