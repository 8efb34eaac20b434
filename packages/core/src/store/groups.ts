import { z } from "zod";
import { RunleaseError } from "../run/errors.js";
import { STATES, usageSchema } from "../run/record.js";
import { owned } from "./keys.js";
import cancelGroupLua from "./lua/cancel-group.lua?raw";
import { usageOf } from "./record-of.js";
import { defineScript } from "./script.js";
import type { Store } from "./store.js";

const cancelBatch = defineScript<string | null>(cancelGroupLua);

export const groupSchema = z.object({
  group: z.string(),
  space: z.string(),
  counts: z.record(z.enum(STATES), z.number()),
  usage: usageSchema.describe("Without the runs that it reused."),
});

export type Group = z.infer<typeof groupSchema>;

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
