import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { runReconciler } from "../engine/due/reconciler.js";
import { runArchiver } from "../features/archive/archiver.js";
import { isArchiving, setArchiving } from "../features/archive/state.js";
import { callbackHandlers, sendCallbacks } from "../features/callbacks/deliveries.js";
import type { Deployment } from "../features/callbacks/deployment.js";
import { groupHandlers } from "../features/groups/stored-groups.js";
import { indexOlder } from "../features/sessions/older-sessions.js";
import { sessionHandlers } from "../features/sessions/replace-session.js";
import { scheduleHandlers } from "../features/tasks/scheduler.js";
import type { Logger } from "../logging/loggable.js";
import { markHandled, pause } from "../logging/promises.js";
import { isUnavailable } from "../redis/redis-link.js";
import { deploymentWarnings } from "../redis/server-info.js";

export interface Maintenance {
  /** Whether the first try reached Redis. It rejects if this process may not join the deployment. */
  started: Promise<boolean>;
  /** Resolves once Redis has been reached, and rejects if this process may not join, or is closed first. */
  connected: Promise<void>;
  /** Rejects if this process may not join, or may no longer stay. It never resolves. */
  refused: Promise<never>;
  /** Closes the store too. */
  close(): Promise<void>;
}

const RETRY_MS = 200;
const HAND_BACK_MS = 100;

const INDEX_EVERY_MS = 10_000;
const SCAN_EVERY_MS = 3_600_000;

async function agreeOnArchive(store: Deployment, shards: number[], log: Logger) {
  if (store.archive || store.turnsArchiveOff)
    await Promise.all(shards.map((shard) => setArchiving(store, shard, !store.turnsArchiveOff)));
  else if (await isArchiving(store, 0))
    log.warn(
      "This deployment has an archive, and this process has no RUNLEASE_ARCHIVE_URL. It reads only Redis, and can erase nothing.",
    );
}

/** A search or an erasure does this too, and then has little left to do. */
async function keepIndexing(store: Deployment, shards: number[], signal: AbortSignal) {
  while (!signal.aborted) {
    for (const shard of shards)
      await indexOlder(store, shard, SCAN_EVERY_MS, signal).catch(store.troubles.reporter("index"));
    await pause(INDEX_EVERY_MS, signal);
  }
}

/** What workers and producers alike do in the background. It waits for a Redis that is not up yet. */
export function startMaintenance(store: Deployment, { log }: { log: Logger }): Maintenance {
  const closing = new AbortController();
  const { signal } = closing;
  // Each shard's loops listen.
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

  const refused = new Promise<never>((_, reject) => {
    store.agreement.onRefusal = reject;
    connected.catch((error) => signal.aborted || reject(error));
  });

  async function work() {
    const shards = await store.shards();
    if (signal.aborted) return;
    const handlers = {
      ...scheduleHandlers(store, log),
      ...callbackHandlers(store, log),
      ...groupHandlers(store),
      ...sessionHandlers(store),
    };
    // Before the reconciler starts, whose retention goes by it.
    await agreeOnArchive(store, shards, log).catch(store.troubles.reporter("archive"));
    await Promise.all([
      store.archive && runArchiver(store, store.archive.db, signal),
      keepIndexing(store, shards, signal),
      runReconciler(store, { handlers, signal }),
      sendCallbacks(store, { shards, log, signal }),
    ]);
  }
  const working = Promise.allSettled([
    connected.then(() => work().catch(store.troubles.reporter("reconcile"))),
  ]);

  return {
    started: firstTry.then((outage) => !outage),
    connected,
    refused: markHandled(refused),
    async close() {
      closing.abort();
      // Callbacks that are cut short get a moment to go back into the outbox.
      await Promise.race([working, sleep(HAND_BACK_MS, undefined, { ref: false })]);
      await store.close();
      await working;
    },
  };
}
