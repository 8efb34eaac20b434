import type { RunState } from "@runlease/contract";
import { NUMBER, optional, shaped, TEXT } from "../../redis/field-types.js";
import { owned } from "../../redis/keys.js";
import { defineScript, fromPairs } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import { shardOfRef } from "../../request/run-ref.js";
import listLua from "./list.lua";
import readManyLua from "./read-many.lua";
import type { Snapshot, StoredRun } from "./snapshots.js";
import { listedRun } from "./snapshots.js";

const list = defineScript(listLua, {
  args: { indexes: shaped<string[]>(), ownIndex: optional(TEXT), limit: NUMBER, before: optional(TEXT) },
  reply: shaped<[idsAndOrders: string[], before: string | null]>(),
  isReadOnly: true,
});

const readMany = defineScript(readManyLua, {
  args: { ids: shaped<string[]>() },
  reply: shaped<(Snapshot | null)[]>(),
  isReadOnly: true,
});

const RUNS_PER_SCRIPT = 100;
/** A page ends early once its requests have this much. */
export const PAGE_BYTES = 8 * 1024 * 1024;

export interface RunFilter {
  state?: RunState;
  space?: string;
  /** Only runs of these spaces. */
  spaces?: string[];
  /** Only the trees of these agents. */
  agents?: string[];
  piece?: string;
  group?: string;
  taskId?: string;
  sessionId?: string;
  parentRef?: string;
  awaitsDecision?: boolean;
}

type Source = { shard: number; space?: string; agent?: string };

/** The index of all that a caller may see in a source, unless that is everything. */
function ownIndexOf({ space, agent }: Source): string | undefined {
  if (!agent) return space && `index:space:${space}`;
  return space ? owned("index:root-agent", space, agent) : `index:root-agent:${agent}`;
}

function indexesFor(filter: RunFilter, ownIndex: string | undefined): string[] {
  const { state, space, piece, group, taskId, sessionId, parentRef, awaitsDecision } = filter;
  const owner = space ?? "default";
  const indexes = [
    state && `index:state:${state}`,
    ownIndex,
    piece && `index:piece:${piece}`,
    group && owned("index:group", owner, group),
    taskId && owned("index:task", owner, taskId),
    sessionId && owned("index:session", owner, sessionId),
    parentRef && `children:${parentRef}`,
    awaitsDecision && (space ? `approvals:${space}` : "approvals"),
  ].filter((index) => typeof index === "string");
  return indexes.length > 0 ? indexes : ["index:all"];
}

type Page = { limit: number; before?: string };

/** Where to look. A caller who may see only some spaces is given nothing that was read from another's runs. */
async function sourcesOf(store: Store, filter: RunFilter): Promise<Source[]> {
  const { agents, ...others } = filter;
  if (agents)
    return (await sourcesOf(store, others)).flatMap((source) =>
      [...new Set(agents)].map((agent) => ({ ...source, agent })),
    );
  const { space: asked, spaces: visible } = filter;
  const spaces = asked === undefined ? visible : visible?.includes(asked) === false ? [] : [asked];
  if (!spaces) return (await store.shards()).map((shard) => ({ shard }));
  return Promise.all(
    [...new Set(spaces)].map(async (space) => ({ space, shard: await store.shardOfSpace(space) })),
  );
}

/** Newest first. A page can be short while `before` says that there is more, since each step is bounded. */
export async function listRunRefs(store: Store, filter: RunFilter, page: Page) {
  const pages = await Promise.all(
    (await sourcesOf(store, filter)).map((source) =>
      store.run(source.shard, list, {
        indexes: indexesFor({ ...filter, space: source.space }, ownIndexOf(source)),
        ownIndex: ownIndexOf(source),
        ...page,
      }),
    ),
  );
  // Below the point where any source stopped, it may hold runs that we have not seen.
  const floor = Math.max(0, ...pages.map(([, before]) => Number(before)));
  const found = pages
    .flatMap(([pairs]) => Object.entries(fromPairs(pairs)))
    .map(([runRef, order]) => ({ runRef, order: Number(order) }))
    .filter(({ order }) => order >= floor)
    .sort((a, b) => b.order - a.order);
  const refs = found.slice(0, page.limit);
  const before = found.length > refs.length ? refs.at(-1)?.order : floor;
  return { refs, before: before ? String(before) : undefined };
}

/** Reads each run's snapshot as it is asked for, and with it those of the next runs on its shard. */
function snapshotReader(store: Store, ids: string[]) {
  const read = new Map<string, Snapshot | null>();
  return async (id: string) => {
    if (!read.has(id)) {
      const shard = shardOfRef(id) ?? 0;
      const next = ids
        .filter((each) => !read.has(each) && shardOfRef(each) === shard)
        .slice(0, RUNS_PER_SCRIPT);
      for (const [at, snapshot] of (await store.run(shard, readMany, { ids: next })).entries()) {
        read.set(next[at] ?? "", snapshot);
      }
    }
    return read.get(id);
  };
}

export async function listRuns(
  store: Store,
  filter: RunFilter,
  page: Page,
): Promise<{ runs: StoredRun[]; before?: string }> {
  const { refs, before } = await listRunRefs(store, filter, page);
  const snapshotOf = snapshotReader(
    store,
    refs.map(({ runRef }) => runRef),
  );
  const runs: StoredRun[] = [];
  let bytes = 0;
  for (const [at, { runRef, order }] of refs.entries()) {
    const snapshot = await snapshotOf(runRef);
    const run = snapshot && (await listedRun(store, snapshot));
    // It may have moved on, or gone, since its id was listed.
    if (!run || (filter.state && run.fields.state !== filter.state)) continue;
    runs.push(run);
    const [, , body] = snapshot;
    bytes += typeof body === "number" ? body : (body?.length ?? 0);
    if (bytes > PAGE_BYTES && at < refs.length - 1) return { runs, before: String(order) };
  }
  return { runs, before };
}

export async function* allRuns(store: Store, filter: RunFilter): AsyncGenerator<StoredRun[]> {
  let before: string | undefined;
  do {
    const page = await listRuns(store, filter, { limit: 200, before });
    yield page.runs;
    before = page.before;
  } while (before);
}

/** The ids of all the runs that pass the filter, oldest first. */
export async function allRunRefs(store: Store, filter: RunFilter): Promise<string[]> {
  const all: string[] = [];
  let before: string | undefined;
  do {
    const page = await listRunRefs(store, filter, { limit: 1000, before });
    all.push(...page.refs.map(({ runRef }) => runRef));
    before = page.before;
  } while (before);
  return all.reverse();
}
