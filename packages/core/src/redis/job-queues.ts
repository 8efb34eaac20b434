import type { JobsOptions } from "bullmq";
import { Queue } from "bullmq";
import { shaped } from "./field-types.js";
import halfAddedLua from "./half-added.lua";
import { isOutage } from "./redis-link.js";
import type { Runner } from "./runner.js";
import { defineScript } from "./script.js";

/** A job that a script wants added. It stays in the due set until that is done. */
export type JobOffer = [runRef: string, generation: number, queue: string, priority: number];

const halfAdded = defineScript(halfAddedLua, {
  args: { jobs: shaped<{ queue: string; id: string }[]>("queue", "id") },
  reply: shaped<null>(),
});

const MAX_OPEN_QUEUES = 256;

/** A worker of an older release retries through BullMQ, which must never give up on a job. */
const JOB_OPTIONS: JobsOptions = {
  attempts: Number.MAX_SAFE_INTEGER,
  backoff: { type: "custom" },
  removeOnComplete: true,
  removeOnFail: true,
  stackTraceLimit: 0,
};

export const jobId = (runRef: string, generation: number) => `r-${runRef}-${generation}`;

export function parseJobId(id: string) {
  const [, runRef = "", generation] = id.split("-");
  return { runRef, generation: Number(generation) };
}

/** BullMQ's key prefix within a shard. The scripts build lock keys from the same parts. */
export const queuePrefix = (shardPrefix: string) => `${shardPrefix}queue`;

/** Adds the jobs that scripts offer. A failure is left to the reconciler, so nobody need wait for this. */
export class JobQueues {
  private readonly queues = new Map<string, Queue>();
  private readonly adding = new Set<Promise<unknown>>();

  constructor(private readonly store: Runner) {}

  add(shard: number, offers: JobOffer[]): void {
    const adding = this.store.link
      .send(shard, async (redis) => {
        await Promise.all(
          offers.map(([runRef, generation, queue, priority]) =>
            this.queue(shard, queue).add(
              "run",
              {},
              { ...JOB_OPTIONS, jobId: jobId(runRef, generation), priority },
            ),
          ),
        );
        const items = offers.map(([runRef, generation]) => `job:${runRef}:${generation}`);
        await redis.zrem(this.store.key(shard, "due"), items);
      })
      .catch((error) => {
        this.store.troubles.report("add-job", error);
        return isOutage(error) ? undefined : this.removeHalfAdded(shard, offers);
      })
      .finally(() => this.adding.delete(adding));
    this.adding.add(adding);
  }

  /** Waits for the jobs offered so far. It never rejects. */
  async flush(): Promise<void> {
    await Promise.all(this.adding);
  }

  async close(): Promise<void> {
    await this.flush();
    for (const queue of this.queues.values()) queue.close().catch(this.store.troubles.reporter("closing"));
  }

  /** BullMQ stores a job before it queues it. If it fails in between, adding that id again would do nothing. */
  private async removeHalfAdded(shard: number, offers: JobOffer[]) {
    const jobs = offers.map(([runRef, generation, queue]) => ({
      queue: `${queuePrefix("")}:${queue}:`,
      id: jobId(runRef, generation),
    }));
    await this.store.run(shard, halfAdded, { jobs }).catch(this.store.troubles.reporter("add-job"));
  }

  private queue(shard: number, name: string): Queue {
    const key = `${shard}:${name}`;
    const known = this.queues.get(key);
    if (known) return known;
    const [oldest] = this.queues;
    if (oldest && this.queues.size >= MAX_OPEN_QUEUES) {
      this.queues.delete(oldest[0]);
      void this.flush().then(() => oldest[1].close().catch(this.store.troubles.reporter("closing")));
    }
    const queue = new Queue(name, {
      connection: this.store.link.connection,
      prefix: queuePrefix(this.store.key(shard, "")),
      // With either check, a queue opened during an outage stays broken afterwards.
      skipWaitingForReady: true,
      skipVersionCheck: true,
      streams: { events: { maxLen: 100 } },
    });
    queue.on("error", this.store.troubles.reporter("connection"));
    this.queues.set(key, queue);
    return queue;
  }
}
