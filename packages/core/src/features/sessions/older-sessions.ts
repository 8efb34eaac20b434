import { indexOlderRuns, userTermOf } from "../../engine/runs/older-runs.js";
import type { SessionName } from "../../engine/state/stored-run.js";
import { NUMBER, optional, shaped, TEXT } from "../../redis/field-types.js";
import { pieceByPiece } from "../../redis/pieces.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import listSessionLua from "./list-session.lua";
import scanSessionsLua from "./scan-sessions.lua";
import { sessionRuns } from "./stored-sessions.js";

const scan = defineScript(scanSessionsLua, {
  args: { cursor: TEXT },
  reply: shaped<[cursor: string, found: [space: string, session: string][]]>(),
  isReadOnly: true,
});

type Found = SessionName & { lastId: string; users: string[]; isWhole: boolean };

const list = defineScript(listSessionLua, {
  args: {
    found: optional(shaped<Found>("space", "session", "lastId", "users", "isWhole")),
    unscannedMs: optional(NUMBER),
  },
  reply: shaped<null>(),
});

const EXCHANGES_AT_ONCE = 100;

async function listFound(store: Store, shard: number, name: SessionName) {
  const ids = await sessionRuns(store, name, "exchanges");
  const lastId = ids.at(-1) ?? "";
  while (ids.length > 0) {
    const terms = await Promise.all(ids.splice(0, EXCHANGES_AT_ONCE).map((id) => userTermOf(store, id)));
    const users = [...new Set(terms.filter((term) => term !== undefined))];
    await store.run(shard, list, { found: { ...name, lastId, users, isWhole: ids.length === 0 } });
  }
}

/**
 * Indexes the runs and conversations that an older release has stored. A scan is needed only after one has stored a
 * run, and is put off if the last is less than `staleMs` old.
 */
export async function indexOlder(
  store: Store,
  shard: number,
  staleMs: number,
  signal?: AbortSignal,
): Promise<void> {
  const { unscannedMs, scannedAtMs } = await indexOlderRuns(store, shard, signal);
  if (unscannedMs === null || (staleMs > 0 && store.agreement.nowMs - scannedAtMs < staleMs)) return;
  let cursor = "0";
  await pieceByPiece(async () => {
    const [next, found] = await store.run(shard, scan, { cursor });
    for (const [space, session] of found) await listFound(store, shard, { space, session });
    cursor = next;
    return cursor !== "0" && !signal?.aborted;
  });
  if (!signal?.aborted) await store.run(shard, list, { unscannedMs });
}
