import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import type { PublishedAgent, WorkerInfo } from "@runlease/contract";
import { CURRENT_FORM, storedPool } from "@runlease/contract";
import { pricedAs, sha256, toolAbility } from "@runlease/core/agent";
import { announceWorker, withdrawWorker } from "@runlease/core/engine";
import { holdAgents, publishAgents } from "@runlease/core/features";
import type { Store } from "@runlease/core/redis";
import { isUnavailable } from "@runlease/core/redis";

const HEARTBEAT_MS = 1000;

/** Short enough to leave a run's hash in Redis's compact encoding. */
export const newWorkerId = () =>
  `${hostname()
    .replace(/[^\w.-]/g, "")
    .slice(0, 50)}-${randomUUID().slice(0, 8)}`;

/** No tool's name can hold a space. */
const priceAbility = (model: string) => `the price of ${model}`;

/** What runs are routed by: a worker's tools and their versions, and the models that its config has prices for. */
export const abilitiesOf = ({ tools, toolVersions = {}, prices = {} }: WorkerInfo) => [
  ...tools,
  ...Object.entries(toolVersions).map(([name, version]) => toolAbility(name, version)),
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
  agents: PublishedAgent[];
  describe(): WorkerInfo;
  /** The pool has batches on this shard. */
  onBatches(shard: number): void;
}

/** Keeps a worker in the register, by which runs find the tools that they need, and its agents published. */
export class Presence {
  private timer: NodeJS.Timeout | undefined;
  private isClosed = false;
  private beating: Promise<void> | undefined;

  constructor(private readonly options: PresenceOptions) {}

  /** Rejects if an agent may not be published. After an outage, a later beat publishes them. */
  async start(): Promise<void> {
    const { store, agents } = this.options;
    await publishAgents(store, agents).catch((error) => isUnavailable(error) || Promise.reject(error));
    if (this.isClosed) return;
    this.timer = setInterval(() => this.beat(), Math.min(HEARTBEAT_MS, this.options.leaseMs / 3));
    return this.beat();
  }

  beat(): Promise<void> {
    const { store, leaseMs, graceMs, agents, describe } = this.options;
    const worker = describe();
    const tools = abilitiesOf(worker);
    const toolset = toolsetQueue(worker.pool, tools);
    this.beating ??= announceWorker(store, worker, { toolset, tools, ttlMs: leaseMs, graceMs })
      .then((shards) => shards.map(this.options.onBatches))
      // After that, so that a version is not current before its tools can be found.
      .then(() => holdAgents(store, worker.id, agents, worker.status === "draining" ? 0 : leaseMs))
      .catch(store.troubles.reporter("heartbeat"))
      .finally(() => {
        this.beating = undefined;
      });
    return this.beating;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    if (!this.timer) return;
    clearInterval(this.timer);
    await this.beating;
    const { store, agents, describe } = this.options;
    const { id } = describe();
    await Promise.all([withdrawWorker(store, id), holdAgents(store, id, agents, 0)]).catch(
      store.troubles.reporter("closing"),
    );
  }
}
