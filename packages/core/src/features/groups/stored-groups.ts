import type { Group } from "@runlease/contract";
import { RunleaseError, STATES } from "@runlease/contract";
import { usageOf } from "../../engine/runs/record-of.js";
import { owned } from "../../redis/keys.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import cancelGroupLua from "./cancel-group.lua";

const cancelBatch = defineScript<string | null>(cancelGroupLua);

export const groupNotFound = (space: string, group: string) =>
  new RunleaseError("NOT_FOUND", `The space "${space}" has no group "${group}" with a retained run.`);

export async function readGroup(store: Store, space: string, group: string): Promise<Group> {
  const shard = await store.shardOfSpace(space);
  const key = store.key(shard, owned("group", space, group));
  const stored = Object.entries(await store.command(shard, (redis) => redis.hgetall(key)));
  if (stored.length === 0) throw groupNotFound(space, group);
  const fields = Object.fromEntries(
    stored.map(([name, value]) => [name, name === "basis" ? value : Number(value)]),
  );
  const counts = Object.fromEntries(STATES.map((state) => [state, fields[state] ?? 0])) as Group["counts"];
  return { group, space, counts, usage: usageOf(fields) ?? {} };
}

/** Newest first, so that the runs furthest from a worker go before those that a freed slot would start. */
export async function cancelGroup(store: Store, space: string, group: string): Promise<void> {
  const shard = await store.shardOfSpace(space);
  let before: string | undefined;
  do before = (await store.run(shard, cancelBatch, { space, group, before })) ?? undefined;
  while (before);
}
