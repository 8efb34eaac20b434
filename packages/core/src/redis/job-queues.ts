import type { JobsOptions } from "bullmq";
import { Queue } from "bullmq";
import type { Shape } from "./field-types.js";
import { shaped } from "./field-types.js";
import halfAddedLua from "./half-added.lua";
import type { RedisLink } from "./redis-link.js";
import { isOutage } from "./redis-link.js";
import { defineScript } from "./script.js";
import type { Troubles } from "./troubles.js";

/** A job that a script wants added. It stays in the due set until that is done. */
export type JobOffer = [runRef: string, generation: number, queue: string, priority: number];

const halfAdded = defineScript(halfAddedLua, {
  args: { jobs: shaped<{ queue: string; id: string }[]>("queue", "id") },
  reply: shaped<null>(),
});

const MAX_OPEN_QUEUES = 256;

/** Our scripts count failures, so BullMQ never gives up on a job. */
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

  constructor(
    private readonly link: RedisLink,
    private readonly troubles: Troubles,
    private readonly shardPrefix: (shard: number) => string,
  ) {}

  add(shard: number, offers: JobOffer[]): void {
    const adding = this.link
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
        await redis.zrem(`${this.shardPrefix(shard)}due`, items);
      })
      .catch((error) => {
        this.troubles.report("add-job", error);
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
    for (const queue of this.queues.values()) queue.close().catch(this.troubles.reporter("closing"));
  }

  /** BullMQ stores a job before it queues it. If it fails in between, adding that id again would do nothing. */
  private async removeHalfAdded(shard: number, offers: JobOffer[]) {
    const jobs = offers.map(([runRef, generation, queue]) => ({
      queue: `${queuePrefix("")}:${queue}:`,
      id: jobId(runRef, generation),
    }));
    const args: Shape<typeof halfAdded.args> = { jobs };
    await this.link
      .send(shard, (redis) => redis.eval(halfAdded.text, 1, this.shardPrefix(shard), JSON.stringify(args)))
      .catch(this.troubles.reporter("add-job"));
  }

  private queue(shard: number, name: string): Queue {
    const key = `${shard}:${name}`;
    const known = this.queues.get(key);
    if (known) return known;
    const [oldest] = this.queues;
    if (oldest && this.queues.size >= MAX_OPEN_QUEUES) {
      this.queues.delete(oldest[0]);
      void this.flush().then(() => oldest[1].close().catch(this.troubles.reporter("closing")));
    }
    const queue = new Queue(name, {
      connection: this.link.connection,
      prefix: queuePrefix(this.shardPrefix(shard)),
      // With either check, a queue opened during an outage stays broken afterwards.
      skipWaitingForReady: true,
      skipVersionCheck: true,
      streams: { events: { maxLen: 100 } },
    });
    queue.on("error", this.troubles.reporter("connection"));
    this.queues.set(key, queue);
    return queue;
  }
}
