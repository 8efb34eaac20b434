import { renewLeases, subscribeAsRunner, WATCH_MS } from "@runlease/core/engine";
import type { Store } from "@runlease/core/redis";
import type { RunLease } from "./lease.js";
import { deadlineFor } from "./lease.js";

const RENEWALS_PER_LEASE = 5;
/** This also bounds how late a cancel is heard when its push is lost. */
const MAX_MS_BETWEEN_RENEWALS = 3000;
const DEADLINE_CHECK_MS = 100;
const LEASES_PER_SCRIPT = 500;

/** The leases that this worker holds: it renews them together, and passes on what scripts push to them. */
export class Leases {
  private readonly held = new Map<string, RunLease>();
  private readonly renewing = new Set<number>();
  private readonly stops: (() => void)[] = [];
  /** Pushes that overtook the reply to their claim. */
  private readonly claiming = new Map<string, Set<"stop" | "watch">>();
  private isDraining = false;

  constructor(
    private readonly store: Store,
    private readonly leaseMs: number,
  ) {}

  get size() {
    return this.held.size;
  }

  start(runner: string, shards: number[]) {
    const renewEveryMs = Math.min(this.leaseMs / RENEWALS_PER_LEASE, MAX_MS_BETWEEN_RENEWALS);
    const timers = [
      setInterval(() => shards.map((shard) => this.renew(shard)), renewEveryMs),
      setInterval(() => this.each((lease) => lease.isLive()), DEADLINE_CHECK_MS),
    ];
    this.stops.push(
      () => timers.map(clearInterval),
      ...shards.map((shard) =>
        subscribeAsRunner(this.store, shard, runner, (order, id) => this.obey(order, id)),
      ),
    );
  }

  /** Runs a claim, and holds the lease that it gives, if any. */
  async acquire<Claim extends { lease?: RunLease }>(runRef: string, claim: () => Promise<Claim>) {
    const early = new Set<"stop" | "watch">();
    this.claiming.set(runRef, early);
    const claimed = await claim().finally(() => this.claiming.delete(runRef));
    const { lease } = claimed;
    if (!lease) return claimed;
    this.held.get(runRef)?.lose();
    this.held.set(runRef, lease);
    for (const order of early) this.obey(order, runRef);
    if (this.isDraining) lease.beginDrain();
    return claimed;
  }

  release(lease: RunLease) {
    const { runRef } = lease.writer.job;
    if (this.held.get(runRef) === lease) this.held.delete(runRef);
  }

  /** Nothing new starts, and what is in flight goes on. */
  beginDrain() {
    this.isDraining = true;
    this.each((lease) => lease.beginDrain());
  }

  abortAll() {
    this.each((lease) => lease.abort());
  }

  close() {
    for (const stop of this.stops) stop();
    this.each((lease) => lease.lose());
  }

  private each(act: (lease: RunLease) => unknown) {
    for (const lease of this.held.values()) act(lease);
  }

  private obey(order: "stop" | "watch", runRef: string) {
    this.claiming.get(runRef)?.add(order);
    const lease = this.held.get(runRef);
    if (!lease) return;
    if (order === "stop") return lease.abort();
    lease.watchedUntilMs = performance.now() + WATCH_MS;
    lease.onWatcher?.();
  }

  private async renew(shard: number) {
    if (this.renewing.has(shard)) return;
    this.renewing.add(shard);
    const due = [...this.held.values()].filter((lease) => lease.writer.job.shard === shard && lease.isLive());
    const batches = [];
    while (due.length > 0) batches.push(this.renewBatch(shard, due.splice(0, LEASES_PER_SCRIPT)));
    // A renewal that fails leaves the deadlines as they were, so each lease ends by itself in time.
    await Promise.all(batches.map((batch) => batch.catch(this.store.troubles.reporter("renew-leases"))));
    this.renewing.delete(shard);
  }

  private async renewBatch(shard: number, leases: RunLease[]) {
    const askedAtMs = performance.now();
    const writers = leases.map(({ writer }) => writer);
    const results = await renewLeases(this.store, shard, writers, this.leaseMs);
    for (const [index, lease] of leases.entries()) {
      const [status, watchedMs = 0] = results[index] ?? [];
      if (status === "lost") lease.lose();
      else lease.deadlineMs = deadlineFor(askedAtMs, this.leaseMs);
      if (status === "stop") lease.abort();
      if (watchedMs > 0) lease.watchedUntilMs = askedAtMs + watchedMs;
    }
  }
}
