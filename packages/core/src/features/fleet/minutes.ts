import type { Minute } from "@runlease/contract";
import { NUMBER, shaped } from "../../redis/field-types.js";
import { defineScript, fromPairs } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import { toUsd } from "../../usage/cost.js";
import minutesLua from "./minutes.lua";

const script = defineScript(minutesLua, {
  args: { minutes: NUMBER },
  reply: shaped<[nowMs: number, [minute: number, counts: string[]][]]>(),
  isReadOnly: true,
});

/** What all shards finished and spent in the last minutes, oldest first. Idle minutes are left out. */
export async function readMinutes(store: Store, minutes: number) {
  const shards = await Promise.all(
    (await store.shards()).map((shard) => store.run(shard, script, { minutes })),
  );
  const sums = new Map<number, Record<string, number>>();
  for (const [minute, counts] of shards.flatMap(([, found]) => found)) {
    const sum = sums.get(minute) ?? {};
    sums.set(minute, sum);
    for (const [name, value] of Object.entries(fromPairs(counts)))
      sum[name] = (sum[name] ?? 0) + Number(value);
  }
  const history = [...sums]
    .sort(([a], [b]) => a - b)
    .map(
      ([minute, { completed = 0, failed = 0, refused = 0, cancelled = 0, cost = 0 }]): Minute => ({
        at: new Date(minute * 60_000).toISOString(),
        finished: { completed, failed, refused, cancelled },
        estimatedCostUsd: toUsd(cost),
      }),
    );
  return { now: new Date(Math.max(...shards.map(([nowMs]) => nowMs))).toISOString(), history };
}
