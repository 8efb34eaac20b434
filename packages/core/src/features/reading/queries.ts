import type { ListQuery, RunPage } from "@runlease/contract";
import { listSchema, parseInput, parseTag } from "@runlease/contract";
import { listRuns } from "../../engine/runs/list-runs.js";
import { indexOlderRuns } from "../../engine/runs/older-runs.js";
import type { RunFilter } from "../../engine/runs/run-filter.js";
import { checkKeys, termsOf, USER } from "../../engine/state/terms.js";
import type { Archived } from "../archive/anywhere.js";

/** Limits a listing to the spaces and agents that its caller may see. */
export interface Visibility {
  spaces?: string[];
  agents?: string[];
}

/** Each step scans a bounded part of an index, so a rare combination of filters can take a few. */
const MAX_STEPS = 10;
const LATEST_MS = Date.UTC(2200, 0);

export async function readPage(
  store: Archived,
  filter: RunFilter,
  limit: number,
  cursor: string | undefined,
) {
  let { runs, before } = await listRuns(store, filter, { limit, before: cursor }, store.archive);
  for (let step = 1; step < MAX_STEPS && before && runs.length === 0; step++) {
    ({ runs, before } = await listRuns(store, filter, { limit, before }, store.archive));
  }
  return { runs, more: before ? { nextCursor: before } : {} };
}

/** One visible space has its own index, which is quicker than filtering them all. */
export const within = (space: string | undefined, { spaces, agents }: Visibility): RunFilter =>
  space === undefined && spaces?.length === 1 ? { space: spaces[0], agents } : { space, spaces, agents };

/** No run is older than the epoch, and PostgreSQL has no year 0. */
const timeOf = (text: string | undefined, onDay: string) =>
  text === undefined
    ? undefined
    : Math.min(Math.max(Date.parse(text.includes("T") ? text : text + onDay), 0), LATEST_MS);

export async function list(
  store: Archived,
  query: ListQuery = {},
  visible: Visibility = {},
): Promise<RunPage> {
  const { limit, cursor, space, tag = [], userId, since, until, ...same } = parseInput(listSchema, query);
  const tags = [tag]
    .flat()
    .map(parseTag)
    .concat(userId === undefined ? [] : [[USER, userId]]);
  const shards = await store.shards();
  if (tags.length > 0) checkKeys(store);
  if (userId !== undefined) await Promise.all(shards.map((shard) => indexOlderRuns(store, shard)));
  const filter = {
    ...same,
    ...within(space, visible),
    terms: tags.map((each) => termsOf(store.codec, each)),
    sinceMs: timeOf(since, "T00:00:00Z"),
    untilMs: timeOf(until, "T23:59:59.999Z"),
  };
  const { runs, more } = await readPage(store, filter, limit, cursor);
  return { runs: runs.map(({ record }) => record), ...more };
}
