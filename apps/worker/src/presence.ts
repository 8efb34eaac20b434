import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import type { WorkerInfo } from "@runlease/contract";
import { CURRENT_FORM, storedPool } from "@runlease/contract";
import { pricedAs, sha256 } from "@runlease/core/agent";
import { announceWorker, withdrawWorker } from "@runlease/core/engine";
import type { Store } from "@runlease/core/redis";

const HEARTBEAT_MS = 1000;

/** Short enough to leave a run's hash in Redis's compact encoding. */
export const newWorkerId = () =>
  `${hostname()
    .replace(/[^\w.-]/g, "")
    .slice(0, 50)}-${randomUUID().slice(0, 8)}`;

/** No tool's name can hold a space. */
const priceAbility = (model: string) => `the price of ${model}`;

/** What runs are routed by: a worker's tools, and the models that its config has prices for. */
export const abilitiesOf = ({ tools, prices = {} }: Pick<WorkerInfo, "tools" | "prices">) => [
  ...tools,
  ...Object.keys(prices).map(priceAbility),
];

/** The ability by which a run reaches one of these workers that can price the model. */
export function priceAbilityFor(model: string, pool: string, workers: WorkerInfo[]): string | undefined {
  const able = workers.filter(
    (worker) => worker.pool === pool && worker.form && worker.status !== "draining",
  );
  const name = able.map(({ prices }) => pricedAs(model, prices)).find(Boolean);
  return name && priceAbility(name);
}

/** The queue that only workers of this form with exactly these abilities read. No pool's name can hold a `~`. */
export const toolsetQueue = (pool: string, abilities: string[]) =>
  `${storedPool(pool, CURRENT_FORM)}~${sha256(abilities.toSorted().join()).slice(0, 12)}`;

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
    const tools = abilitiesOf(worker);
    const toolset = toolsetQueue(worker.pool, tools);
    this.beating ??= announceWorker(store, worker, { toolset, tools, ttlMs: leaseMs, graceMs })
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
