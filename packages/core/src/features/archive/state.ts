import { BOOLEAN, shaped } from "../../redis/field-types.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import switchLua from "./switch.lua";

const turn = defineScript(switchLua, { args: { isOn: BOOLEAN }, reply: shaped<null>() });

/** Redis knows whether there is an archive, so that retention waits in processes that were not told. */
export const setArchiving = (store: Store, shard: number, isOn: boolean) => store.run(shard, turn, { isOn });

export const isArchiving = async (store: Store, shard: number) =>
  (await store.command(shard, (redis) => redis.hexists(store.key(shard, "shard"), "archives"))) === 1;

/** How many trees wait to be copied, and for how long the first has. Undefined without an archive. */
export async function readBacklog(store: Store): Promise<{ trees: number; lagMs: number } | undefined> {
  const shards = await store.shards();
  if (!(await isArchiving(store, 0))) return undefined;
  const each = await Promise.all(
    shards.map((shard) => {
      const key = store.key(shard, "archive:backlog");
      return store.command(shard, (redis) =>
        Promise.all([redis.zcard(key), redis.zrange(key, "0", "0", "WITHSCORES")]),
      );
    }),
  );
  const { nowMs } = store.agreement;
  return {
    trees: each.reduce((sum, [count]) => sum + count, 0),
    lagMs: Math.max(0, ...each.map(([, first]) => nowMs - Number(first.flat()[1] ?? nowMs))),
  };
}
