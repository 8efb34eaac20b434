import { outcomeOf, RUN_ERROR_CODES } from "@runlease/contract";
import { pause } from "../../logging/promises.js";
import { NUMBER, shaped } from "../../redis/field-types.js";
import { SEP } from "../../redis/keys.js";
import { rest } from "../../redis/pieces.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import { copyTrees, TREES_AT_ONCE } from "./copying.js";
import type { Database } from "./database.js";
import { passOnDeletions } from "./deleting.js";
import { setArchiving } from "./state.js";
import takeLua from "./take.lua";
import { forgetErased, pruneTrees } from "./writing.js";

const take = defineScript(takeLua, {
  args: { most: NUMBER, forMs: NUMBER, endings: shaped<string[]>() },
  reply: shaped<
    | [
        nowMs: number,
        roots: string[],
        hasDeleted: number,
        spaces: [string, keptMs: number][],
        isSweeping: number,
      ]
    | null
  >(),
});

/** Long enough to gather a batch, which costs far less for each run than a row at a time. */
const EVERY_MS = 500;
const AFTER_FAILURE_MS = 1000;
const TAKEN_MS = 15_000;
const TIDY_EVERY_MS = 3_600_000;

/** As ending.lua counts them. */
const ENDINGS = ["" as const, ...RUN_ERROR_CODES].map((code) => outcomeOf(code) + SEP + code);

/** Gives whether more is due now. */
async function workOnce(store: Store, shard: number, db: Database): Promise<boolean> {
  const taken = await store.run(shard, take, { most: TREES_AT_ONCE, forMs: TAKEN_MS, endings: ENDINGS });
  // Redis has restarted empty, or another process has turned the archive off while this one still has it.
  if (!taken) return Boolean(await setArchiving(store, shard, true));
  const [nowMs, roots, hasDeleted, spaces, isSweeping] = taken;
  if (roots.length > 0) await copyTrees(store, shard, db, roots);
  if (hasDeleted) await passOnDeletions(store, shard, db);
  let hasMore = roots.length === TREES_AT_ONCE || isSweeping === 1;
  for (const [space, keptMs] of spaces) {
    if (!(await pruneTrees(db, space, nowMs - keptMs))) continue;
    await store.command(shard, (redis) => redis.zadd(store.key(shard, "archive:pruning"), nowMs, space));
    hasMore = true;
  }
  return hasMore;
}

/**
 * Copies, erases and prunes until the signal fires. Any number of processes may do so at once. None of it goes through
 * the due set, whose other items would then wait for PostgreSQL.
 */
export async function runArchiver(store: Store, db: Database, signal: AbortSignal): Promise<void> {
  const loop = async (shard: number) => {
    let tidyAtMs = 0;
    while (!signal.aborted) {
      const startMs = performance.now();
      try {
        // The first time, this also makes the tables.
        if (shard === 0 && startMs >= tidyAtMs) {
          await db.ping();
          tidyAtMs = startMs + TIDY_EVERY_MS;
          await forgetErased(db);
        }
        await ((await workOnce(store, shard, db)) ? rest(startMs) : pause(EVERY_MS, signal));
      } catch (error) {
        store.troubles.report("archive", error);
        await pause(AFTER_FAILURE_MS, signal);
      }
    }
  };
  await Promise.all((await store.shards()).map(loop));
}
