import { z } from "zod";
import { nameSchema, parseInput } from "../run/input.js";
import { type RunRecord, STATES } from "../run/record.js";
import { listRuns, type RunFilter } from "../store/read-runs.js";
import type { Store } from "../store/store.js";

export const pageSchema = z.strictObject({
  space: nameSchema.optional(),
  limit: z.coerce.number<number | string>().int().min(1).max(1000).default(50),
  cursor: z
    .string()
    .regex(/^\d{1,17}$/, "must be a nextCursor from an earlier page")
    .optional(),
});

export const listSchema = pageSchema.extend({
  state: z.enum(STATES).optional(),
  piece: nameSchema.optional(),
  group: nameSchema.optional(),
  taskId: nameSchema.optional(),
  sessionId: nameSchema.optional(),
  parentRef: nameSchema.optional(),
});

export type ListQuery = z.input<typeof listSchema>;
export type PageQuery = z.input<typeof pageSchema>;

/** Limits a listing to the spaces that its caller may see. */
export interface Visibility {
  spaces?: string[];
}

export interface RunPage {
  runs: RunRecord[];
  nextCursor?: string;
}

/** Each step scans a bounded part of an index, so a rare combination of filters can take a few. */
const MOST_STEPS = 10;

export async function readPage(store: Store, filter: RunFilter, limit: number, cursor: string | undefined) {
  let { runs, before } = await listRuns(store, filter, { limit, before: cursor });
  for (let step = 1; step < MOST_STEPS && before && runs.length === 0; step++) {
    ({ runs, before } = await listRuns(store, filter, { limit, before }));
  }
  return { runs, more: before ? { nextCursor: before } : {} };
}

/** One visible space has its own index, which is quicker than filtering them all. */
export const within = (space: string | undefined, { spaces }: Visibility): RunFilter =>
  space === undefined && spaces?.length === 1 ? { space: spaces[0] } : { space, spaces };

export async function list(store: Store, query: ListQuery = {}, visible: Visibility = {}): Promise<RunPage> {
  const { limit, cursor, space, ...filter } = parseInput(listSchema, query);
  const { runs, more } = await readPage(store, { ...filter, ...within(space, visible) }, limit, cursor);
  return { runs: runs.map(({ record }) => record), ...more };
}

export const inSpaceSchema = z.strictObject({ space: nameSchema.default("default") });
export type InSpace = z.input<typeof inSpaceSchema>;

/** The checked names of something that belongs to a space. */
export const ownedName = (id: string, options: InSpace = {}) =>
  parseInput(inSpaceSchema.extend({ id: nameSchema }), { id, space: options.space });
