import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { runReconciler } from "../engine/due/reconciler.js";
import { startCallbacks } from "../features/callbacks/deliveries.js";
import type { Deployment } from "../features/callbacks/deployment.js";
import { startSchedules } from "../features/tasks/scheduler.js";
import type { Logger } from "../logging/loggable.js";
import { loggable } from "../logging/loggable.js";
import { isUnavailable } from "../redis/redis-link.js";
import { deploymentWarnings } from "../redis/server-info.js";

export interface Maintenance {
  /** Whether the first try reached Redis. It rejects if this process may not join the deployment. */
  started: Promise<boolean>;
  /** Resolves once Redis has been reached, and rejects if this process may not join, or is closed first. */
  connected: Promise<void>;
  close(): Promise<void>;
}

const RETRY_MS = 200;

/** What workers and producers alike do in the background. It waits for a Redis that is not up yet. */
export function startMaintenance(store: Deployment, { log }: { log: Logger }): Maintenance {
  const closing = new AbortController();
  const { signal } = closing;
  // Each shard's queues listen.
  setMaxListeners(0, signal);

  const tryToJoin = () =>
    deploymentWarnings(store).then(
      (warnings) => {
        for (const warning of warnings) log.warn(warning);
      },
      (error: Error) => (isUnavailable(error) ? error : Promise.reject(error)),
    );

  const firstTry = tryToJoin();
  const connected = firstTry.then(async (outage) => {
    if (!outage) return;
    log.warn(`${outage.message} Waiting for it.`);
    do await sleep(RETRY_MS, undefined, { signal });
    while (await tryToJoin());
  });

  const onError = (error: unknown) => log.error({ error: loggable(error) }, "maintenance failed");
  async function work() {
    const shards = await store.shards();
    signal.throwIfAborted();
    const options = { shards, log, signal };
    const handlers = { ...startSchedules(store, options), ...startCallbacks(store, options) };
    await runReconciler(store, { handlers, signal, onError });
  }
  const working = connected.then(work).catch(() => {});

  return {
    started: firstTry.then((outage) => !outage),
    connected,
    async close() {
      closing.abort();
      await working;
    },
  };
}
