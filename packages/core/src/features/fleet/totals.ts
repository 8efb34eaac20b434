import { FORMS, poolOf, storedPool } from "@runlease/contract";
import { SETTLEMENT } from "../../engine/budgets/settlement-type.js";
import { optional, shaped } from "../../redis/field-types.js";
import { SEP } from "../../redis/keys.js";
import { defineScript, fromPairs } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import type { Settlement } from "../../usage/settlement.js";
import countProbeLua from "./count-probe.lua";
import totalsLua from "./read-totals.lua";

type StoredPool = [
  name: string,
  running: number,
  runnable: number,
  oldestRunnableMs: number,
  dueBatches: number,
];

const totals = defineScript(totalsLua, {
  args: { pools: optional(shaped<string[]>()) },
  reply: shaped<[totals: string[], pools: StoredPool[], spaces: string[], models: string[]]>(),
  isReadOnly: true,
});
const probe = defineScript(countProbeLua, {
  args: { settlement: SETTLEMENT },
  reply: shaped<null>(),
});

/** The labels of each total, in the order in which the scripts join them. Costs are in nano-dollars. */
const LABELS = {
  runs: ["pool", "state", "waiting_for"],
  finished: ["outcome", "error_code"],
  tokens: ["model", "space", "type"],
  cost: ["model", "space"],
  interruptedCost: ["model"],
  unmetered: ["model"],
  batchCost: [],
  saved: ["by"],
  writePremium: [],
  lostLeases: [],
  agentFinished: ["agent", "outcome"],
  agentTokens: ["agent", "type"],
  agentCost: ["agent"],
};

/** As in spending.lua, which applies them to each shard. */
const MAX_SPACES = 100;
const MAX_MODELS = 50;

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
  /** Absent if there are none. */
  dueBatches?: number;
}

/** A due batch counts as one slot, so that a fleet that was scaled to zero comes back for it. */
export const demandOf = ({ running, runnable, dueBatches = 0 }: PoolLoad) => running + runnable + dueBatches;

/** The sums over all shards. With `pool`, only that pool's load is read. */
export async function readTotals(
  store: Store,
  pool?: string,
): Promise<{ totals: Total[]; pools: PoolLoad[] }> {
  const shards = await Promise.all(
    (await store.shards()).map((shard) =>
      store.run(shard, totals, { pools: pool ? FORMS.map((form) => storedPool(pool, form)) : undefined }),
    ),
  );
  const surplus: Record<string, Set<string>> = {
    space: latecomers(
      shards.map((shard) => shard[2]),
      MAX_SPACES,
    ),
    model: latecomers(
      shards.map((shard) => shard[3]),
      MAX_MODELS,
    ),
  };
  const sums = new Map<string, Total>();
  const pools = new Map<string, PoolLoad>();
  for (const [counts, loads] of shards) {
    for (const [field, value] of Object.entries(fromPairs(counts))) {
      const series = parseSeries(field, surplus);
      if (!series) continue;
      const key = JSON.stringify(series);
      sums.set(key, { ...series, value: (sums.get(key)?.value ?? 0) + Number(value) });
    }
    for (const [stored, running, runnable, oldestMs, dueBatches] of loads) {
      const name = poolOf(stored);
      const load = pools.get(name) ?? { pool: name, running: 0, runnable: 0, oldestRunnableMs: 0 };
      load.running += running;
      load.runnable += runnable;
      load.oldestRunnableMs = Math.max(load.oldestRunnableMs, oldestMs);
      if (dueBatches > 0) load.dueBatches = (load.dueBatches ?? 0) + dueBatches;
      pools.set(name, load);
    }
  }
  return { totals: [...sums.values()], pools: [...pools.values()] };
}

/** The labels past the fleet's first `most`. A new one is always last, so no series loses its name. */
function latecomers(firstSeenByShard: string[][], most: number): Set<string> {
  const seen = firstSeenByShard.flatMap((pairs) => Object.entries(fromPairs(pairs)));
  seen.sort(([a, aMs], [b, bMs]) => Number(aMs) - Number(bMs) || (a < b ? -1 : 1));
  return new Set([...new Set(seen.map(([label]) => label))].slice(most));
}

function parseSeries(field: string, surplus: Record<string, Set<string>>): Omit<Total, "value"> | undefined {
  const [name, ...values] = field.split(SEP) as [TotalName, ...string[]];
  // A newer release may keep totals that this one does not know.
  if (!(name in LABELS)) return undefined;
  const labels = LABELS[name].map((label, i) => {
    const value = label === "pool" ? poolOf(values[i] ?? "") : (values[i] ?? "");
    return [label, surplus[label]?.has(value) ? "other" : value];
  });
  return { name, labels: Object.fromEntries(labels) };
}

export async function countProbe(store: Store, settlement: Settlement): Promise<void> {
  await store.run(0, probe, { settlement });
}
