import type { ListQuery, RunPage } from "@runlease/contract";
import { listSchema, parseInput } from "@runlease/contract";
import type { RunFilter } from "../../engine/runs/list-runs.js";
import { listRuns } from "../../engine/runs/list-runs.js";
import type { Store } from "../../redis/store.js";

/** Limits a listing to the spaces and agents that its caller may see. */
export interface Visibility {
  spaces?: string[];
  agents?: string[];
}

/** Each step scans a bounded part of an index, so a rare combination of filters can take a few. */
const MAX_STEPS = 10;

export async function readPage(store: Store, filter: RunFilter, limit: number, cursor: string | undefined) {
  let { runs, before } = await listRuns(store, filter, { limit, before: cursor });
  for (let step = 1; step < MAX_STEPS && before && runs.length === 0; step++) {
    ({ runs, before } = await listRuns(store, filter, { limit, before }));
  }
  return { runs, more: before ? { nextCursor: before } : {} };
}

/** One visible space has its own index, which is quicker than filtering them all. */
export const within = (space: string | undefined, { spaces, agents }: Visibility): RunFilter =>
  space === undefined && spaces?.length === 1 ? { space: spaces[0], agents } : { space, spaces, agents };

export async function list(store: Store, query: ListQuery = {}, visible: Visibility = {}): Promise<RunPage> {
  const { limit, cursor, space, ...filter } = parseInput(listSchema, query);
  const { runs, more } = await readPage(store, { ...filter, ...within(space, visible) }, limit, cursor);
  return { runs: runs.map(({ record }) => record), ...more };
}
