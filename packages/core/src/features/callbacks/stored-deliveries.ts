import type { CallbackEvent, DecisionKind, RunErrorCode, RunState, WaitingFor } from "@runlease/contract";
import { findRun } from "../../engine/runs/read-runs.js";
import { pendingCalls } from "../../engine/runs/record-of.js";
import { decodeCallback } from "../../engine/state/stored-run.js";
import { fromPairs } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import { shardOfRef } from "../../request/run-ref.js";

/** What callbacks.lua noted when the run moved. */
interface Noted {
  runRef: string;
  rootRef?: string;
  space: string;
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

/** Undefined once it has been sent or given up. */
export async function readDelivery(store: Store, id: string) {
  const shard = shardOf(id);
  const stored = await store.command(shard, (redis) => redis.hgetall(store.key(shard, `delivery:${id}`)));
  if (!stored.event || !stored.target) return undefined;
  const noted: Noted = JSON.parse(stored.event);
  const { runRef, rootRef, space, state, errorCode } = noted;
  const { url, metadata } = decodeCallback(store.codec, noted.digest, stored.target);
  const event: CallbackEvent = {
    type: noted.waiting ? "run.waiting" : "run.finished",
    timestamp: new Date(noted.atMs).toISOString(),
    data: { runRef, rootRef, space, state, errorCode, waitingFor: await waitingFor(store, noted), metadata },
  };
  return { url, event };
}

/** Returns whether it was still there. */
export async function dropDelivery(store: Store, id: string): Promise<boolean> {
  const shard = shardOf(id);
  const [dropped] = await store.command(shard, (redis) =>
    Promise.all([
      redis.del(store.key(shard, `delivery:${id}`)),
      redis.zrem(store.key(shard, "due"), `lapse:${id}`),
    ]),
  );
  return dropped === 1;
}
