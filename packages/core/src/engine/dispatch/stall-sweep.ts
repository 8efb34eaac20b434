import { setTimeout as sleep } from "node:timers/promises";
import type { Worker } from "bullmq";
import type { Troubles } from "../../redis/troubles.js";

export const STALL_SWEEP_MS = 2000;

/** Requeues jobs whose locks have run out. BullMQ's own timer ends for good at any error but a lost connection. */
export async function sweepStalled(
  worker: Pick<Worker, "getBackend" | "opts">,
  troubles: Troubles,
  isStopped: () => boolean,
) {
  while (!isStopped()) {
    await worker.getBackend().moveStalledJobsToWait().catch(troubles.reporter("sweep-stalled"));
    // A little longer than the key that throttles sweeps, or we would be turned away by our own.
    await sleep((worker.opts.stalledInterval ?? STALL_SWEEP_MS) + 10, undefined, { ref: false });
  }
}
