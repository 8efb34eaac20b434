import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Client, ListQuery } from "runlease";
import type { TestRedis } from "./redis.js";
import { until } from "./until.js";

/** Returns once each run has left Redis for the archive. */
export const untilArchived = (client: Client, ...runRefs: string[]) =>
  Promise.all(runRefs.map((runRef) => until(async () => (await client.get(runRef)).isArchived)));

/** Every page of a list, as ids. `between` runs after each page. */
export async function allRefs(client: Client, query: ListQuery, between = async () => {}) {
  const refs: string[] = [];
  let cursor: string | undefined;
  do {
    const page = await client.list({ ...query, cursor });
    refs.push(...page.runs.map(({ runRef }) => runRef));
    cursor = page.nextCursor;
    await between();
  } while (cursor);
  return refs;
}

export async function redisDump({ client, dir }: TestRedis) {
  await client.config("SET", "rdbcompression", "no");
  await client.save();
  return readFileSync(join(dir, "dump.rdb"), "latin1");
}
