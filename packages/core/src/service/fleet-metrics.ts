import { outcomeOf, RUN_ERROR_CODES, STATES } from "@runlease/contract";
import { Counter, Gauge, Registry } from "prom-client";
import { listWorkers } from "../engine/leases/workers.js";
import { readBacklog } from "../features/archive/state.js";
import type { Total, TotalName } from "../features/fleet/totals.js";
import { demandOf, readTotals } from "../features/fleet/totals.js";
import { memoryShare, serverInfo } from "../redis/server-info.js";
import type { Store } from "../redis/store.js";
import { toUsd } from "../usage/cost.js";

export const METRICS_CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

const COUNTERS: Record<Exclude<TotalName, "runs">, [name: string, help: string, labelNames: string[]]> = {
  finished: [
    "runlease_runs_finished_total",
    "Runs that reached a terminal state.",
    ["outcome", "error_code"],
  ],
  tokens: [
    "runlease_tokens_total",
    "Tokens that the provider reported. The types are disjoint.",
    ["model", "space", "type"],
  ],
  cost: ["runlease_cost_usd_total", "Estimated cost in US dollars.", ["model", "space"]],
  interruptedCost: [
    "runlease_interrupted_cost_usd_total",
    "The part of the cost that bought no reply, or one that was discarded.",
    ["model"],
  ],
  unmetered: [
    "runlease_unmetered_calls_total",
    "Calls that may have been billed and reported no counts.",
    ["model"],
  ],
  batchCost: ["runlease_batch_cost_usd_total", "The part of the cost that was in the batch lane.", []],
  saved: ["runlease_saved_usd_total", "What cache reads, batches and deduplication saved.", ["by"]],
  writePremium: ["runlease_cache_write_premium_usd_total", "What cache writes cost above plain input.", []],
  lostLeases: ["runlease_runs_reclaimed_total", "Runs taken up again after their worker lost its lease.", []],
  agentFinished: [
    "runlease_agent_runs_finished_total",
    "Runs of an agent that reached a terminal state.",
    ["agent", "outcome"],
  ],
  agentTokens: [
    "runlease_agent_tokens_total",
    "The part of the tokens that an agent's runs used.",
    ["agent", "type"],
  ],
  agentCost: ["runlease_agent_cost_usd_total", "The part of the cost that an agent's runs had.", ["agent"]],
};

const FINISHES = ["" as const, ...RUN_ERROR_CODES].map((code) => ({
  outcome: outcomeOf(code),
  error_code: code,
}));

/** The share of each model's prompt tokens that the cache served. */
function cacheHitRatios(totals: Total[]): [model: string, ratio: number][] {
  const prompts = new Map<string, { read: number; all: number }>();
  for (const { name, labels, value } of totals) {
    if (name !== "tokens" || labels.type === "output" || value === 0) continue;
    const { model = "", type } = labels;
    const { read = 0, all = 0 } = prompts.get(model) ?? {};
    prompts.set(model, { read: read + (type === "cache_read" ? value : 0), all: all + value });
  }
  return [...prompts].map(([model, { read, all }]) => [model, read / all]);
}

const memoryOfShards = async (store: Store) =>
  Promise.all((await store.shards()).map((shard) => serverInfo(store, shard, "memory")));

/** The fleet's totals, read from Redis at each scrape, so that any one process can give them. */
export async function fleetMetrics(store: Store): Promise<string> {
  const [{ totals, pools }, workers, servers, backlog] = await Promise.all([
    readTotals(store),
    listWorkers(store),
    memoryOfShards(store),
    readBacklog(store),
  ]);
  const registry = new Registry();
  const registers = [registry];
  const gauge = (name: string, help: string, labelNames: string[]) =>
    new Gauge({ name, help, labelNames, registers });

  const runs = gauge("runlease_runs", "Stored runs.", ["pool", "state", "waiting_for"]);
  for (const state of STATES) runs.set({ pool: "default", state, waiting_for: "" }, 0);
  for (const { name, labels, value } of totals) if (name === "runs") runs.set(labels, value);

  for (const [total, [name, help, labelNames]] of Object.entries(COUNTERS)) {
    const counter = new Counter({ name, help, labelNames, registers });
    // A series that first appears at 1 shows no increase, so the known ones start at 0.
    if (total === "finished") for (const labels of FINISHES) counter.inc(labels, 0);
    const scale = name.includes("_usd_") ? toUsd : Number;
    for (const each of totals) if (each.name === total) counter.inc(each.labels, scale(each.value));
  }

  const cacheHits = gauge("runlease_cache_hit_ratio", "Cache reads over all prompt tokens so far.", [
    "model",
  ]);
  for (const [model, ratio] of cacheHitRatios(totals)) cacheHits.set({ model }, ratio);

  const oldest = gauge("runlease_oldest_runnable_seconds", "How long a run has waited for a free slot.", [
    "pool",
  ]);
  const demand = gauge("runlease_demand_slots", "Running and runnable runs, and batches that are due.", [
    "pool",
  ]);
  const idle = { pool: "default", running: 0, runnable: 0, oldestRunnableMs: 0 };
  for (const load of [idle, ...pools]) {
    oldest.set({ pool: load.pool }, load.oldestRunnableMs / 1000);
    demand.set({ pool: load.pool }, demandOf(load));
  }

  const live = gauge("runlease_workers", "Live workers.", ["pool", "status"]);
  for (const { pool } of [idle, ...pools]) live.set({ pool, status: "ready" }, 0);
  for (const { pool, status } of workers) live.inc({ pool, status });

  const memory = gauge("runlease_redis_memory_ratio", "The part of maxmemory in use, or 0 with no limit.", [
    "shard",
  ]);
  for (const [shard, server] of servers.entries()) memory.set({ shard }, memoryShare(server));

  const { trees = 0, lagMs = 0 } = backlog ?? {};
  gauge("runlease_archive_backlog", "Finished trees that wait to be copied to the archive.", []).set(trees);
  gauge("runlease_archive_lag_seconds", "How long the first of those has waited.", []).set(lagMs / 1000);
  return registry.metrics();
}
