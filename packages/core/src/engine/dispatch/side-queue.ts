import type { Job, JobsOptions } from "bullmq";
import { Queue, Worker } from "bullmq";
import type { Logger } from "../../logging/loggable.js";
import type { Store } from "../../redis/store.js";
import { STALL_SWEEP_MS, sweepStalled } from "./stall-sweep.js";

/** Short, since a job may safely be done twice, and a lost one waits this long. */
const LOCK_MS = 5000;

export interface BackgroundOptions {
  shards: number[];
  log: Logger;
  /** Closes the queues. A job that is cut short stalls, and another process takes it. */
  signal: AbortSignal;
}

export interface Work<Data> {
  concurrency: number;
  /** Resolves to true if the job is done, and to false if it is to be tried again. So it is if this throws. */
  process(job: Job<Data>): Promise<boolean>;
  backoffMs(failures: number): number;
}

/** The connection drops a socket that is silent for five seconds, and BullMQ would block for ten. */
class BrieflyBlockingWorker<Data> extends Worker<Data> {
  override get maximumBlockTimeout() {
    return 2;
  }
}

/** A BullMQ queue on each shard, for work other than runs. Jobs hold names and no content. */
export class SideQueue<Data extends object> {
  private readonly queues: Queue[];

  constructor(
    private readonly store: Store,
    private readonly name: string,
    private readonly options: BackgroundOptions,
  ) {
    this.queues = options.shards.map((shard) => {
      const queue = new Queue(name, {
        ...this.place(shard),
        skipWaitingForReady: true,
        streams: { events: { maxLen: 100 } },
      });
      queue.on("error", this.store.troubles.reporter("side-queue"));
      options.signal.addEventListener(
        "abort",
        () => void queue.close().catch(this.store.troubles.reporter("closing")),
      );
      return queue;
    });
  }

  /** Adding an id that is there already does nothing. */
  async add(shard: number, jobId: string, data: Data, delay = 0): Promise<void> {
    const options: JobsOptions = {
      jobId,
      delay,
      attempts: Number.MAX_SAFE_INTEGER,
      backoff: { type: "custom" },
      removeOnComplete: true,
      stackTraceLimit: 0,
    };
    await this.store.command(shard, async () => this.queues[shard]?.add(this.name, data, options));
  }

  /** A job that is being worked on stays. */
  async remove(shard: number, jobId: string): Promise<void> {
    await this.store.command(shard, async () => this.queues[shard]?.remove(jobId));
  }

  consume({ concurrency, process, backoffMs }: Work<Data>): void {
    const { shards, signal } = this.options;
    const processor = async (job: Job<Data>) => {
      const isDone = await process(job).catch((error) => {
        if (!signal.aborted) this.store.troubles.report("side-queue", error, { queue: this.name });
      });
      // BullMQ stores the message in the clear.
      if (!isDone) throw new Error("RETRY");
    };
    for (const shard of shards) {
      const worker = new BrieflyBlockingWorker<Data>(this.name, processor, {
        ...this.place(shard),
        concurrency,
        drainDelay: 2,
        runRetryDelay: 500,
        lockDuration: LOCK_MS,
        stalledInterval: STALL_SWEEP_MS,
        maxStalledCount: Number.MAX_SAFE_INTEGER,
        skipStalledCheck: true,
        settings: { backoffStrategy: backoffMs },
      });
      worker.on("error", this.store.troubles.reporter("side-queue"));
      signal.addEventListener(
        "abort",
        () => void worker.close(true).catch(this.store.troubles.reporter("closing")),
      );
      void sweepStalled(worker, this.store.troubles, () => signal.aborted);
    }
  }

  /** Not the prefix of the runs' queues, where a pool could have this name. */
  private place(shard: number) {
    return {
      connection: this.store.link.connection,
      prefix: this.store.key(shard, "side"),
      skipVersionCheck: true,
    };
  }
}
