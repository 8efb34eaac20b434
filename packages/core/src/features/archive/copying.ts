import { allRunRefs, PAGE_BYTES } from "../../engine/runs/list-runs.js";
import type { Snapshot } from "../../engine/runs/snapshots.js";
import { fromSnapshot } from "../../engine/runs/snapshots.js";
import { storedFiles } from "../../engine/runs/stored-files.js";
import { shaped } from "../../redis/field-types.js";
import type { TextOrLength } from "../../redis/pieces.js";
import { wholeList, wholeText } from "../../redis/pieces.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import type { Database } from "./database.js";
import readFinishedLua from "./read-finished.lua";
import type { Rows, RunToCopy } from "./rows.js";
import { rowsOf } from "./rows.js";
import settleLua from "./settle.lua";
import type { TreeRow } from "./writing.js";
import { storeRows } from "./writing.js";

type Finished = [Snapshot, entries: string[], files: TextOrLength, groups: string[]];
type Outcome = { id: string; revision?: number; hasFailed?: boolean };

const readFinished = defineScript(readFinishedLua, {
  args: { ids: shaped<string[]>() },
  reply: shaped<(Finished | null)[]>(),
  isReadOnly: true,
});

const settle = defineScript(settleLua, {
  args: { trees: shaped<Outcome[]>("id", "revision", "hasFailed") },
  reply: shaped<null>(),
});

export const TREES_AT_ONCE = 100;
const ROWS_AT_ONCE = 300;

/** One shard's copying of some trees. Large ones take several transactions, during which Redis still answers for them. */
class Copy {
  readonly #trees = new Map<string, TreeRow>();
  #rows: Rows[] = [];
  #bytes = 0;

  constructor(
    private readonly store: Store,
    private readonly shard: number,
    private readonly db: Database,
  ) {}

  /** Gives the revision of each tree that it has stored. */
  async copy(roots: string[]): Promise<Map<string, TreeRow>> {
    await this.#add(roots);
    await this.#flush();
    return this.#trees;
  }

  async #add(wanted: string[]) {
    const { store, shard } = this;
    for (const ids = [...wanted]; ids.length > 0; ) {
      const found = await store.run(shard, readFinished, { ids: ids.slice(0, TREES_AT_ONCE) });
      ids.splice(0, found.length);
      for (const finished of found) if (finished) await this.#addOne(await this.#whole(finished));
    }
  }

  async #whole([snapshot, entries, files, groups]: Finished): Promise<RunToCopy> {
    const { store, shard } = this;
    const [id, fields, given, lastEntry, asks, leaseMs, order, summary, tags] = snapshot;
    const request = (await wholeText(store, shard, `request:${id}`, given)) ?? "";
    const run = await fromSnapshot(store, [
      id,
      fields,
      request,
      lastEntry,
      asks,
      leaseMs,
      order,
      summary,
      tags,
    ]);
    const range = { key: `journal:${id}`, from: 0, to: run.fields.entries ?? 0 };
    const journal = await wholeList(store, shard, range, entries);
    return { run, request, summary, tags, groups, journal, files: await storedFiles(store, run, files) };
  }

  async #addOne(copy: RunToCopy) {
    const { runRef, fields } = copy.run;
    const rows = rowsOf(this.store.codec, copy);
    const { space, finished_at, request, journal, files } = rows.run;
    if (!fields.parent)
      this.#trees.set(runRef, { root_ref: runRef, space, finished_at, revision: fields.revision ?? 0 });
    this.#bytes += request.length + journal.length + (files?.length ?? 0);
    if (this.#rows.push(rows) >= ROWS_AT_ONCE || this.#bytes > PAGE_BYTES) await this.#flush();
    if (fields.spawned) await this.#add(await allRunRefs(this.store, { parentRef: runRef, space }));
  }

  async #flush() {
    const { store, shard } = this;
    const rows = this.#rows;
    [this.#rows, this.#bytes] = [[], 0];
    if (rows.length === 0) return;
    const digests = [...new Set(rows.flatMap(({ run }) => run.setup_digest ?? []))].sort();
    const setups = await Promise.all(
      digests.map(async (digest) => {
        const content = await store.command(shard, (redis) =>
          redis.hget(store.key(shard, `setup:${digest}`), "content"),
        );
        return content === null ? [] : { digest, content };
      }),
    );
    const trees = [...new Set(rows.map(({ run }) => run.root_ref))].flatMap(
      (id) => this.#trees.get(id) ?? [],
    );
    await storeRows(this.db, trees, rows, setups.flat());
  }
}

/** Copies trees that were taken. One that cannot be copied is left for later, and holds up no other. */
export async function copyTrees(store: Store, shard: number, db: Database, roots: string[]): Promise<void> {
  const outcomes = new Map(roots.map((id): [string, Outcome] => [id, { id }]));
  async function copy(ids: string[]) {
    try {
      for (const [id, { revision }] of await new Copy(store, shard, db).copy(ids))
        outcomes.set(id, { id, revision });
    } catch (error) {
      // If it is the server's fault, this throws too.
      await db.ping();
      const [id] = ids;
      if (id && ids.length === 1) {
        outcomes.set(id, { id, hasFailed: true });
        return store.troubles.report("archive", error, { runRef: id });
      }
      await copy(ids.slice(0, ids.length >> 1));
      await copy(ids.slice(ids.length >> 1));
    }
  }
  try {
    await copy(roots);
  } finally {
    await store.run(shard, settle, { trees: [...outcomes.values()] });
  }
}
