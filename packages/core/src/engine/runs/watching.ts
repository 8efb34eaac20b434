import { NUMBER, shaped, TEXT } from "../../redis/field-types.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import watchLua from "./watch.lua";

const watch = defineScript(watchLua, {
  args: { id: TEXT, forMs: NUMBER },
  reply: shaped<null>(),
});

/** Longer than any renewal interval that is worth having, so that a worker never takes a watcher for gone. */
export const WATCH_MS = 30_000;

/** Text of the model call in flight. It is published and never stored. */
export interface TextDelta {
  /** Differs for every call. */
  call: string;
  /** The journal's length when the call began. */
  entries: number;
  /** Where this text starts within the call's. */
  offset: number;
  text: string;
}

const deltaPlace = (id: string) => `${id}:delta`;

/** The run's worker answers by sending the text of the call in flight from its start. */
export async function announceWatcher(store: Store, id: string): Promise<void> {
  await store.run(await store.shardOfRun(id), watch, { id, forMs: WATCH_MS });
}

export function publishDelta(store: Store, shard: number, id: string, delta: TextDelta): void {
  if (!store.link.isReady) return;
  const message = store.codec.encode(delta, deltaPlace(id));
  store.link.connection
    .publish(store.key(shard, `live:${id}`), message)
    .catch(store.troubles.reporter("publish"));
}

/** `onGap` is called when messages may have been missed, and first when the subscription is in place. */
export function subscribeToChanges(
  store: Store,
  shard: number,
  id: string,
  listener: { onChange(): void; onGap(): void; onDelta(delta: TextDelta): void },
): () => void {
  return store.subscriptions.subscribe(store.key(shard, `live:${id}`), (message) => {
    if (message === null) return listener.onGap();
    if (!message) return listener.onChange();
    try {
      listener.onDelta(store.codec.decode(message, deltaPlace(id)));
    } catch {
      // A key that this process lacks. The next read of the run reports it.
      listener.onChange();
    }
  });
}

/** `listener` is told whether the run has certainly finished, or only may have. */
export const subscribeToFinish = (
  store: Store,
  shard: number,
  id: string,
  listener: (isSure: boolean) => void,
) => store.subscriptions.subscribe(store.key(shard, `done:${id}`), (message) => listener(message !== null));

/** What scripts push to the worker that holds a run. */
export function subscribeAsRunner(
  store: Store,
  shard: number,
  runner: string,
  listener: (order: "stop" | "watch", runRef: string) => void,
): () => void {
  return store.subscriptions.subscribe(store.key(shard, `runner:${runner}`), (message) => {
    const [order, runRef] = message?.split(" ") ?? [];
    if ((order === "stop" || order === "watch") && runRef) listener(order, runRef);
  });
}
