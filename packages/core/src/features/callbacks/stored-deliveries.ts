import type { CallbackEvent, DecisionKind, RunErrorCode, RunState, WaitingFor } from "@runlease/contract";
import { findRun } from "../../engine/runs/read-runs.js";
import { pendingCalls } from "../../engine/runs/record-of.js";
import { decodeCallback } from "../../engine/state/stored-run.js";
import { UnreadableError } from "../../redis/codec.js";
import type { Shape } from "../../redis/field-types.js";
import { NUMBER, optional, shaped, TEXT, textOf } from "../../redis/field-types.js";
import { defineScript, fromPairs } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import { sha256 } from "../../request/request-hash.js";
import { shardOfRef } from "../../request/run-ref.js";
import placeLua from "./place-delivery.lua";
import takeLua from "./take-deliveries.lua";

const place = defineScript(placeLua, {
  args: {
    id: TEXT,
    action: textOf<"add" | "retry" | "drop">(),
    host: optional(TEXT),
    attempts: optional(NUMBER),
    delayMs: optional(NUMBER),
  },
  reply: shaped<number>(),
});

const take = defineScript(takeLua, {
  args: { most: NUMBER, perHost: NUMBER, forMs: NUMBER },
  reply: shaped<[taken: [id: string, host: string][], nextInMs: number | null]>(),
});

const ITEMS_PER_SCAN = 2000;

/** What callbacks.lua noted when the run moved. */
interface Noted {
  runRef: string;
  rootRef?: string;
  space: string;
  /** The term of its run's user. */
  user?: string;
  digest: string;
  state: RunState;
  atMs: number;
  errorCode?: RunErrorCode;
  /** `from` and `to` bound the journal entries that hold the calls. */
  waiting?: { kind: DecisionKind; untilMs?: number; from: number; to: number; asks: string[] };
}

/** The wait as it was then, whatever has been decided since. Only erasing the run takes its calls away. */
async function waitingFor(store: Store, { runRef, waiting }: Noted): Promise<WaitingFor | undefined> {
  if (!waiting) return undefined;
  const { kind, untilMs, from, to } = waiting;
  const run = await findRun(store, runRef, { journalFrom: from });
  const asks = new Map(Object.entries(fromPairs(waiting.asks)).map(([id, ask]) => [id, JSON.parse(ask)]));
  return {
    kind,
    until: untilMs === undefined ? undefined : new Date(untilMs).toISOString(),
    calls: run && pendingCalls({ ...run, asks, entries: run.journal.slice(0, to - from) }),
  };
}

/** A delivery's id starts with its run's. */
export const runOfDelivery = (id: string) => id.split("_", 2).join("_");

const shardOf = (id: string) => shardOfRef(runOfDelivery(id)) ?? 0;

async function readStored(store: Store, id: string) {
  const shard = shardOf(id);
  const { event, target, attempts } = await store.command(shard, (redis) =>
    redis.hgetall(store.key(shard, `delivery:${id}`)),
  );
  return event && target
    ? { noted: JSON.parse(event) as Noted, target, attempts: Number(attempts ?? 0) }
    : undefined;
}

/** Undefined once it has been sent or given up. `open` needs the key that it is encrypted with. */
export async function readDelivery(store: Store, id: string) {
  const stored = await readStored(store, id);
  return stored && { attempts: stored.attempts, open: () => opened(store, stored.noted, stored.target) };
}

async function opened(store: Store, noted: Noted, target: string) {
  const { runRef, rootRef, space, state, errorCode } = noted;
  const { url, metadata } = decodeCallback(store.codec, noted.digest, target);
  const event: CallbackEvent = {
    type: noted.waiting ? "run.waiting" : "run.finished",
    timestamp: new Date(noted.atMs).toISOString(),
    data: { runRef, rootRef, space, state, errorCode, waitingFor: await waitingFor(store, noted), metadata },
  };
  return { url, event };
}

/** A digest, since the URL is content. */
function hostOf(store: Store, { digest }: Noted, target: string): string {
  try {
    return sha256(new URL(decodeCallback(store.codec, digest, target).url).host).slice(0, 16);
  } catch (error) {
    if (error instanceof UnreadableError) return "unread";
    throw error;
  }
}

/** Puts a delivery that a script has noted into the outbox. */
export async function fileDelivery(store: Store, id: string): Promise<void> {
  const stored = await readStored(store, id);
  if (stored)
    await store.run(shardOf(id), place, {
      id,
      action: "add",
      host: hostOf(store, stored.noted, stored.target),
    });
}

export const takeDeliveries = (store: Store, shard: number, terms: Shape<typeof take.args>) =>
  store.run(shard, take, terms);

export const retryDelivery = (
  store: Store,
  terms: { id: string; host: string; attempts: number; delayMs: number },
) => store.run(shardOf(terms.id), place, { action: "retry", ...terms });

/** Returns whether it was still there. */
export const dropDelivery = async (store: Store, id: string, host?: string): Promise<boolean> =>
  (await store.run(shardOf(id), place, { id, action: "drop", host })) === 1;

/** Drops a shard's pending deliveries that `isMeant` picks, and gives how many. Each has an item by which it lapses. */
export async function dropDeliveries(
  store: Store,
  shard: number,
  isMeant: (noted: Noted) => boolean,
): Promise<number> {
  let [cursor, dropped] = ["0", 0];
  do {
    const [next, items] = await store.command(shard, (redis) =>
      redis.zscan(store.key(shard, "due"), cursor, "MATCH", "lapse:*", "COUNT", ITEMS_PER_SCAN),
    );
    cursor = next;
    const ids = Object.keys(fromPairs(items)).map((item) => item.slice("lapse:".length));
    const events = await Promise.all(
      ids.map((id) =>
        store.command(shard, (redis) => redis.hget(store.key(shard, `delivery:${id}`), "event")),
      ),
    );
    for (const [at, id] of ids.entries())
      if (events[at] && isMeant(JSON.parse(events[at])) && (await dropDelivery(store, id))) dropped++;
  } while (cursor !== "0");
  return dropped;
}
