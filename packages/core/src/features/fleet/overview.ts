import type { Overview, OverviewQuery, WaitingKind } from "@runlease/contract";
import { overviewQuerySchema, parseInput } from "@runlease/contract";
import { listWorkers } from "../../engine/leases/workers.js";
import type { Store } from "../../redis/store.js";
import { readGates } from "../gates/gates.js";
import { readMinutes } from "./minutes.js";
import { readTotals } from "./totals.js";

export async function readOverview(store: Store, query: OverviewQuery = {}): Promise<Overview> {
  const { minutes } = parseInput(overviewQuerySchema, query);
  const [{ totals, pools }, workers, gates, { now, history }] = await Promise.all([
    readTotals(store),
    listWorkers(store),
    readGates(store),
    readMinutes(store, minutes),
  ]);
  const waiting: Overview["waiting"] = {};
  for (const { name, labels, value } of totals) {
    const kind = labels.waiting_for as WaitingKind | "";
    if (name === "runs" && kind && value > 0) waiting[kind] = (waiting[kind] ?? 0) + value;
  }
  return { now, pools: pools.sort((a, b) => a.pool.localeCompare(b.pool)), waiting, workers, gates, history };
}
