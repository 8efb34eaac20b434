import type { Group, GroupSettings } from "@runlease/contract";
import { RunleaseError, STATES } from "@runlease/contract";
import type { DueHandlers } from "../../engine/due/reconciler.js";
import { listWorkers } from "../../engine/leases/workers.js";
import { usageOf } from "../../engine/runs/record-of.js";
import { NUMBER, optional, shaped, TEXT } from "../../redis/field-types.js";
import type { GroupFields } from "../../redis/hash-fields.js";
import { TEXT_FIELDS } from "../../redis/hash-fields.js";
import { owned, SEP } from "../../redis/keys.js";
import { pieceByPiece } from "../../redis/pieces.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import { toNanoUsd, toUsd } from "../../usage/cost.js";
import cancelGroupLua from "./cancel-group.lua";
import putGroupLua from "./put-group.lua";

const cancelBatch = defineScript(cancelGroupLua, {
  args: { space: TEXT, group: TEXT, before: optional(TEXT) },
  reply: shaped<string | null>(),
});

const put = defineScript(putGroupLua, {
  args: { space: TEXT, group: TEXT, maxCost: optional(NUMBER) },
  reply: shaped<null>(),
});

export const groupNotFound = (space: string, group: string) =>
  new RunleaseError("NOT_FOUND", `The space "${space}" has no group "${group}" with a retained run.`);

export async function readGroup(
  store: Store,
  space: string,
  group: string,
  mayBeEmpty = false,
): Promise<Group> {
  const shard = await store.shardOfSpace(space);
  const key = store.key(shard, owned("group", space, group));
  const stored = Object.entries(await store.command(shard, (redis) => redis.hgetall(key)));
  if (stored.length === 0 && !mayBeEmpty) throw groupNotFound(space, group);
  const fields: GroupFields = Object.fromEntries(
    stored.map(([name, value]) => [name, TEXT_FIELDS.has(name) ? value : Number(value)]),
  );
  const counts = Object.fromEntries(STATES.map((state) => [state, fields[state] ?? 0])) as Group["counts"];
  const shown = { group, space, counts, usage: usageOf(fields) ?? {} };
  if (fields.maxCost === undefined) return shown;
  const line = store.key(shard, owned("overbudget", space, group));
  const waitingAtCap = await store.command(shard, (redis) => redis.zcard(line));
  return { ...shown, maxCostUsd: toUsd(fields.maxCost), spentUsd: toUsd(fields.spent ?? 0), waitingAtCap };
}

export async function putGroup(store: Store, space: string, group: string, { maxCostUsd }: GroupSettings) {
  const older = maxCostUsd !== undefined && (await listWorkers(store)).find(({ form }) => !form);
  if (older) {
    const message = `The worker ${older.id} is of an older release, which would not keep a group's cap. Upgrade the workers first.`;
    throw new RunleaseError("CONFLICT", message);
  }
  const maxCost = maxCostUsd === undefined ? undefined : toNanoUsd(maxCostUsd);
  await store.run(await store.shardOfSpace(space), put, { space, group, maxCost });
  return readGroup(store, space, group, true);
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
