import { BatchLostError, HeldBatch } from "@runlease/core/features";
import { loggable, pause } from "@runlease/core/logging";
import pLimit from "p-limit";
import { collect, giveUp } from "./collect.js";
import { find } from "./find.js";
import { send } from "./send.js";
import type { BatchParts, Visit } from "./visit.js";
import { statusOf } from "./visit.js";

/** Each can hold a whole batch in memory. */
const VISITS_AT_ONCE = 3;
/** Another worker may have made a batch due sooner. */
const LONGEST_SLEEP_MS = 1000;

/** A batch that was sent so long ago, and still cannot be read, is given up. */
const LONGEST_TROUBLE_MS = 3 * 86_400_000;

async function nextFor(visit: Visit) {
  const { fields, takenAtMs } = visit.batch;
  const { remote, triedAt } = fields;
  if (!triedAt) return send(visit);
  try {
    return await (remote ? collect(visit, remote) : find(visit));
  } catch (error) {
    if (statusOf(error) === undefined || takenAtMs - triedAt < LONGEST_TROUBLE_MS) throw error;
    return giveUp(visit);
  }
}

/** Sends, finds and collects its pool's batches, as any worker of the pool may. While there are none it does nothing. */
export class BatchKeeper {
  readonly #loops = new Map<number, Promise<void>>();
  readonly #visits = new Set<Promise<void>>();
  readonly #inTurn = pLimit(VISITS_AT_ONCE);
  readonly #draining = new AbortController();
  readonly #closing = new AbortController();
  #wakes = 0;

  constructor(
    private readonly parts: BatchParts,
    /** `pool` is as it is stored. */
    private readonly terms: { pool: string; leaseMs: number; gatherMs: number },
  ) {}

  /** The shard has batches of this pool, or has just got one. */
  wake(shard: number): void {
    this.#wakes++;
    if (this.#loops.has(shard) || this.#draining.signal.aborted) return;
    const loop = this.#work(shard).catch(this.parts.store.troubles.reporter("batches"));
    this.#loops.set(
      shard,
      loop.finally(() => this.#loops.delete(shard)),
    );
  }

  /** Takes no more, and resolves once those in hand are done. */
  async drain(): Promise<void> {
    this.#draining.abort();
    await Promise.all(this.#loops.values());
    await Promise.all(this.#visits);
  }

  close(): void {
    this.#closing.abort();
  }

  async #work(shard: number) {
    const { signal } = this.#draining;
    const longestMs = Math.max(10, Math.min(LONGEST_SLEEP_MS, this.parts.pollMs, this.terms.gatherMs));
    while (!signal.aborted) {
      const wakes = this.#wakes;
      // While the provider refuses this worker, its batches are left to others.
      const nextInMs = this.parts.account.problem ? longestMs : await this.#takeOne(shard);
      if (nextInMs === undefined && wakes === this.#wakes) return;
      if (nextInMs) await pause(Math.min(nextInMs, longestMs), signal);
    }
  }

  /** Resolves once a batch has been taken, which is only when there is room to see to it. */
  #takeOne(shard: number): Promise<number | undefined> {
    const { pool, leaseMs } = this.terms;
    return new Promise((resolve, reject) => {
      const visit = this.#inTurn(async () => {
        const taken = this.#draining.signal.aborted
          ? undefined
          : await HeldBatch.take(this.parts.store, shard, pool, leaseMs);
        resolve(taken instanceof HeldBatch ? 0 : taken);
        if (taken instanceof HeldBatch) await this.#visit(taken);
      }).catch(reject);
      this.#visits.add(visit);
      void visit.then(() => this.#visits.delete(visit));
    });
  }

  async #visit(batch: HeldBatch) {
    const { store, log, pollMs } = this.parts;
    const lost = new AbortController();
    const abort = () => lost.abort();
    this.#closing.signal.addEventListener("abort", abort);
    const renewing = setInterval(
      () => batch.update().catch((error) => error instanceof BatchLostError && abort()),
      this.terms.leaseMs / 5,
    );
    try {
      await nextFor({ ...this.parts, batch, signal: lost.signal });
    } catch (error) {
      if (error instanceof BatchLostError) return;
      store.troubles.count("batches");
      log.warn(
        { batch: batch.fields.remote, error: loggable(error) },
        "a batch could not be seen to, and is tried again",
      );
      // If this fails too, the lease runs out.
      await batch.update({ againInMs: pollMs }).catch(() => undefined);
    } finally {
      clearInterval(renewing);
      this.#closing.signal.removeEventListener("abort", abort);
    }
  }
}
