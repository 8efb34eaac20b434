import type { WorkerInfo } from "@runlease/contract";
import { poolOf } from "@runlease/contract";
import type { Lookups } from "@runlease/core/agent";
import { newRunRef } from "@runlease/core/agent";
import { findRun, journalOf, listWorkers, shardTimeMs } from "@runlease/core/engine";
import {
  awaitedBy,
  findAgent,
  readCompletion,
  readSession,
  spaceCeiling,
  tokenFor,
} from "@runlease/core/features";
import type { Store } from "@runlease/core/redis";
import { isFull } from "@runlease/core/redis";
import type { RunLease } from "./lease/lease.js";
import { priceAbilityFor } from "./presence.js";

/** As often as workers announce themselves. */
const REGISTER_KEPT_MS = 1000;

/** What the driver may read besides its own run. */
export class RunLookups {
  private register: { workers: WorkerInfo[]; atMs: number } | undefined;

  constructor(private readonly store: Store) {}

  of(lease: RunLease): Lookups {
    const { store } = this;
    const { shard, runRef } = lease.writer.job;
    const { space, session = "" } = lease.writer.fields;
    const pool = () => poolOf(lease.writer.fields.pool);
    return {
      spaceCeiling: () => lease.patiently(() => spaceCeiling(store, space)),
      session: (reading) => lease.patiently(() => readSession(store, { space, session }, reading)),
      journal: (to) => lease.patiently(() => journalOf(store, runRef, { from: 0, to })),
      child: async (childRef) => (await lease.patiently(() => findRun(store, childRef)))?.record,
      priceElsewhere: async (model) =>
        priceAbilityFor(model, pool(), await lease.patiently(() => listWorkers(store))),
      poolHas: async (tool) =>
        (await lease.patiently(() => this.recentWorkers())).some(
          (worker) => worker.pool === pool() && worker.status !== "draining" && worker.tools.includes(tool),
        ),
      agent: (name, version) =>
        lease.patiently(
          async () => (version && (await findAgent(store, name, version))) || findAgent(store, name),
        ),
      completion: (digest) => lease.patiently(() => readCompletion(store, shard, digest, runRef)),
      nowMs: () => lease.patiently(() => shardTimeMs(store, shard)),
      isRedisFull: () => lease.patiently(() => isFull(store, shard)),
      newRef: () => newRunRef(shard),
      isAwaitedElsewhere: async (key) =>
        ((await lease.patiently(() => awaitedBy(store, shard, key))) ?? runRef) !== runRef,
      tokenFor: (key) => lease.patiently(() => tokenFor(store, shard, key)),
    };
  }

  private async recentWorkers(): Promise<WorkerInfo[]> {
    if (!this.register || performance.now() - this.register.atMs > REGISTER_KEPT_MS) {
      this.register = { workers: await listWorkers(this.store), atMs: performance.now() };
    }
    return this.register.workers;
  }
}
