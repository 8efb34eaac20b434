import { z } from "zod";
import { parseInput } from "../run/input.js";
import { WAITING_KINDS, type WaitingKind } from "../run/record.js";
import { gateStateSchema, readGates } from "../store/gates.js";
import { minuteSchema, readMinutes } from "../store/minutes.js";
import type { Store } from "../store/store.js";
import { readTotals } from "../store/totals.js";
import { listWorkers, workerInfoSchema } from "../store/workers.js";

export const overviewQuerySchema = z.strictObject({
  minutes: z.coerce.number<number | string>().int().min(1).max(1440).default(60).describe("Of history."),
});

export const overviewSchema = z.object({
  now: z.string().describe("On Redis's clock."),
  pools: z.array(
    z.object({
      pool: z.string(),
      running: z.number(),
      runnable: z.number().describe("Runs that lack only a free slot."),
      oldestRunnableMs: z.number(),
    }),
  ),
  waiting: z.partialRecord(z.enum(WAITING_KINDS), z.number()).describe("Runs, by the kind of waitingFor."),
  workers: z.array(workerInfoSchema),
  gates: z.array(gateStateSchema),
  history: z.array(minuteSchema).describe("Oldest first, without idle minutes."),
});

export type OverviewQuery = z.input<typeof overviewQuerySchema>;
export type Overview = z.infer<typeof overviewSchema>;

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
