import { pause } from "../../logging/promises.js";
import { NUMBER, shaped } from "../../redis/field-types.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import reconcileLua from "./reconcile.lua";

const reconcile = defineScript(reconcileLua, {
  args: { most: NUMBER },
  reply: shaped<[hasMore: number, items: string[]]>(),
});

const BATCH = 100;
const EVERY_MS = 250;

/** Handles the due items `<kind>:<subject>` of one kind. It may be given an item twice. */
export type DueHandler = (subject: string, shard: number) => Promise<void>;
export type DueHandlers = Record<string, DueHandler>;

/** One batch of a shard's due items. Returns whether more are due. */
export async function reconcileShard(store: Store, shard: number, handlers: DueHandlers = {}) {
  const [hasMore, items] = await store.run(shard, reconcile, { most: BATCH });
  const handled = await Promise.allSettled(
    items.map(async (item) => {
      const colon = item.indexOf(":");
      const handle = handlers[item.slice(0, colon)];
      // A kind that this release does not know is left for one that does.
      if (!handle) return;
      await handle(item.slice(colon + 1), shard);
      await store.command(shard, (redis) => redis.zrem(store.key(shard, "due"), item));
    }),
  );
  await store.queues.flush();
  for (const outcome of handled)
    if (outcome.status === "rejected") store.troubles.report("due-item", outcome.reason);
  return hasMore === 1;
}

/** Works through what is due until the signal fires. Any number of processes may do so at once. */
export async function runReconciler(
  store: Store,
  options: { handlers?: DueHandlers; signal: AbortSignal },
): Promise<void> {
  const { handlers, signal } = options;
  const loop = async (shard: number) => {
    while (!signal.aborted) {
      const hasMore = await reconcileShard(store, shard, handlers).catch(
        store.troubles.reporter("reconcile"),
      );
      if (!hasMore) await pause(EVERY_MS, signal);
    }
  };
  await Promise.all((await store.shards()).map(loop));
}
