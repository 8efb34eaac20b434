import type { Group } from "@runlease/contract";
import { RunleaseError, STATES } from "@runlease/contract";
import type { DueHandlers } from "../../engine/due/reconciler.js";
import { usageOf } from "../../engine/runs/record-of.js";
import { optional, shaped, TEXT } from "../../redis/field-types.js";
import type { GroupFields } from "../../redis/hash-fields.js";
import { TEXT_FIELDS } from "../../redis/hash-fields.js";
import { owned, SEP } from "../../redis/keys.js";
import { pieceByPiece } from "../../redis/pieces.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import cancelGroupLua from "./cancel-group.lua";

const cancelBatch = defineScript(cancelGroupLua, {
  args: { space: TEXT, group: TEXT, before: optional(TEXT) },
  reply: shaped<string | null>(),
});

export const groupNotFound = (space: string, group: string) =>
  new RunleaseError("NOT_FOUND", `The space "${space}" has no group "${group}" with a retained run.`);

export async function readGroup(store: Store, space: string, group: string): Promise<Group> {
  const shard = await store.shardOfSpace(space);
  const key = store.key(shard, owned("group", space, group));
  const stored = Object.entries(await store.command(shard, (redis) => redis.hgetall(key)));
  if (stored.length === 0) throw groupNotFound(space, group);
  const fields: GroupFields = Object.fromEntries(
    stored.map(([name, value]) => [name, TEXT_FIELDS.has(name) ? value : Number(value)]),
  );
  const counts = Object.fromEntries(STATES.map((state) => [state, fields[state] ?? 0])) as Group["counts"];
  return { group, space, counts, usage: usageOf(fields) ?? {} };
}

/** Newest first, so that the runs furthest from a worker go before those that a freed slot would start. */
export async function cancelGroup(store: Store, space: string, group: string, from?: string): Promise<void> {
  const shard = await store.shardOfSpace(space);
  let before = from;
  await pieceByPiece(async () => {
    before = (await store.run(shard, cancelBatch, { space, group, before })) ?? undefined;
    return before !== undefined;
  });
}

/** Goes on with a cancel whose caller has died. */
export const groupHandlers = (store: Store): DueHandlers => ({
  cancel(subject) {
    const [space = "", group = "", before] = subject.split(SEP);
    return cancelGroup(store, space, group, before);
  },
});
