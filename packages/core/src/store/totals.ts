import type { Settlement } from "../usage/settlement.js";
import { SEP } from "./keys.js";
import countProbeLua from "./lua/count-probe.lua?raw";
import totalsLua from "./lua/totals.lua?raw";
import { defineScript, fromPairs } from "./script.js";
import type { Store } from "./store.js";

type StoredPool = [name: string, running: number, runnable: number, oldestRunnableMs: number];

const totals = defineScript<[string[], StoredPool[]]>(totalsLua);
const probe = defineScript<null>(countProbeLua);

/** The labels of each total, in the order in which the scripts join them. Costs are in nano-dollars. */
const LABELS = {
  runs: ["pool", "state", "waiting_for"],
  finished: ["outcome", "error_code"],
  tokens: ["model", "space", "type"],
  cost: ["model", "space"],
  interruptedCost: ["model"],
  unmetered: ["model"],
  lostLeases: [],
};

export type TotalName = keyof typeof LABELS;

export interface Total {
  name: TotalName;
  labels: Record<string, string>;
  value: number;
}

export interface PoolLoad {
  pool: string;
  running: number;
  runnable: number;
  oldestRunnableMs: number;
}

/** The sums over all shards. With `pool`, only that pool's load is read. */
export async function readTotals(
  store: Store,
  pool?: string,
): Promise<{ totals: Total[]; pools: PoolLoad[] }> {
  const shards = await Promise.all((await store.shards()).map((shard) => store.run(shard, totals, { pool })));
  const sums = new Map<string, number>();
  const pools = new Map<string, PoolLoad>();
  for (const [counts, loads] of shards) {
    for (const [field, value] of Object.entries(fromPairs(counts))) {
      sums.set(field, (sums.get(field) ?? 0) + Number(value));
    }
    for (const [name, running, runnable, oldestMs] of loads) {
      const load = pools.get(name) ?? { pool: name, running: 0, runnable: 0, oldestRunnableMs: 0 };
      load.running += running;
      load.runnable += runnable;
      load.oldestRunnableMs = Math.max(load.oldestRunnableMs, oldestMs);
      pools.set(name, load);
    }
  }
  return {
    totals: [...sums].flatMap(([field, value]) => parseTotal(field, value)),
    pools: [...pools.values()],
  };
}

function parseTotal(field: string, value: number): Total[] {
  const [name, ...values] = field.split(SEP) as [TotalName, ...string[]];
  // A newer release may keep totals that this one does not know.
  if (!(name in LABELS)) return [];
  return [
    { name, labels: Object.fromEntries(LABELS[name].map((label, i) => [label, values[i] ?? ""])), value },
  ];
}

export async function countProbe(store: Store, settlement: Settlement): Promise<void> {
  await store.run(0, probe, { settlement });
}
