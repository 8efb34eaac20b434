import { shaped } from "../../redis/field-types.js";
import { ErasedError, pieceByPiece } from "../../redis/pieces.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import { userTerms } from "../state/terms.js";
import findOlderLua from "./find-older.lua";
import indexOlderLua from "./index-older.lua";
import { bodyOf } from "./snapshots.js";

const findOlder = defineScript(findOlderLua, {
  args: {},
  reply:
    shaped<[ids: string[], reached: string, last: string, unscannedMs: number | null, scannedAtMs: number]>(),
});

const indexOlder = defineScript(indexOlderLua, {
  args: { runs: shaped<{ id: string; user?: string }[]>("id", "user") },
  reply: shaped<null>(),
});

/** The request of a run, or of a conversation's part, unless it has none or is gone. */
export const findBody = (store: Store, id: string) =>
  bodyOf(store, id).catch((error) => (error instanceof ErasedError ? undefined : Promise.reject(error)));

export async function userTermOf(store: Store, id: string): Promise<string | undefined> {
  const userId = (await findBody(store, id))?.request.userId;
  return userId === undefined ? undefined : userTerms(store.codec, userId)[0];
}

/**
 * An older release does not index runs by user or list conversations. This does it for those that one has stored so far,
 * and is one quick script if there are none. It gives when such runs were last seen, and their conversations looked for.
 */
export async function indexOlderRuns(store: Store, shard: number, signal?: AbortSignal) {
  let goal: number | undefined;
  let scan = { unscannedMs: null as number | null, scannedAtMs: 0 };
  await pieceByPiece(async () => {
    const [ids, reached, last, unscannedMs, scannedAtMs] = await store.run(shard, findOlder, {});
    scan = { unscannedMs, scannedAtMs };
    goal ??= Number(last);
    if (Number(reached) >= Math.min(goal, Number(last)) || signal?.aborted) return false;
    const runs = await Promise.all(ids.map(async (id) => ({ id, user: await userTermOf(store, id) })));
    if (runs.length > 0) await store.run(shard, indexOlder, { runs });
    return true;
  });
  return scan;
}
