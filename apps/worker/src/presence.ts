import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import type { WorkerInfo } from "@runlease/contract";
import { CURRENT_FORM, storedPool } from "@runlease/contract";
import { sha256 } from "@runlease/core/agent";
import { announceWorker, withdrawWorker } from "@runlease/core/engine";
import type { Store } from "@runlease/core/redis";

const HEARTBEAT_MS = 1000;

/** Short enough to leave a run's hash in Redis's compact encoding. */
export const newWorkerId = () =>
  `${hostname()
    .replace(/[^\w.-]/g, "")
    .slice(0, 50)}-${randomUUID().slice(0, 8)}`;

/** The queue that only workers of this form with exactly these tools read. No pool's name can hold a `~`. */
export const toolsetQueue = (pool: string, tools: string[]) =>
  `${storedPool(pool, CURRENT_FORM)}~${sha256(tools.toSorted().join()).slice(0, 12)}`;

export interface PresenceOptions {
  store: Store;
  leaseMs: number;
  graceMs: number;
  describe(): WorkerInfo;
}

/** Keeps a worker in the register, by which runs find the tools that they need. */
export class Presence {
  private timer: NodeJS.Timeout | undefined;
  private beating: Promise<void> | undefined;

  constructor(private readonly options: PresenceOptions) {}

  start(): Promise<void> {
    this.timer = setInterval(() => this.beat(), Math.min(HEARTBEAT_MS, this.options.leaseMs / 3));
    return this.beat();
  }

  beat(): Promise<void> {
    const { store, leaseMs, graceMs, describe } = this.options;
    const worker = describe();
    const toolset = toolsetQueue(worker.pool, worker.tools);
    this.beating ??= announceWorker(store, worker, { toolset, ttlMs: leaseMs, graceMs })
      .catch(store.troubles.reporter("heartbeat"))
      .finally(() => {
        this.beating = undefined;
      });
    return this.beating;
  }

  async close(): Promise<void> {
    if (!this.timer) return;
    clearInterval(this.timer);
    await this.beating;
    await withdrawWorker(this.options.store, this.options.describe().id).catch(
      this.options.store.troubles.reporter("closing"),
    );
  }
}
