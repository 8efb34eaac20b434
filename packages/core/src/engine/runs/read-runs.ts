import type { Block, Setup, TimedEntry } from "@runlease/contract";
import { runNotFound } from "@runlease/contract";
import { BOOLEAN, NUMBER, optional, shaped, TEXT } from "../../redis/field-types.js";
import type { TextOrLength } from "../../redis/pieces.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import { decodeSetup } from "../state/stored-run.js";
import readLua from "./read.lua";
import type { Snapshot, StoredRun } from "./snapshots.js";
import { fromSnapshot, isNotFound, journalOf, unlessErased } from "./snapshots.js";
import { readFiles } from "./stored-files.js";

const read = defineScript(readLua, {
  args: { id: TEXT, journalFrom: optional(NUMBER), wantsPrompt: optional(BOOLEAN) },
  reply: shaped<[Snapshot, entries: string[], setup: string | null, files: TextOrLength] | null>(),
  isReadOnly: true,
});

export interface RunWithJournal extends StoredRun {
  journal: TimedEntry[];
  setup: Setup | undefined;
  files: Block[];
}

export interface ReadOptions {
  /** Reads the journal from this index on. */
  journalFrom?: number;
  /** Reads the setup and the attachments too. */
  wantsPrompt?: boolean;
}

export const WHOLE_RUN = { journalFrom: 0, wantsPrompt: true };

export async function readRun(store: Store, id: string, options: ReadOptions = {}): Promise<RunWithJournal> {
  const shard = await store.shardOfRun(id);
  const reply = await store.run(shard, read, { id, ...options });
  if (!reply) throw runNotFound(id);
  const [snapshot, entries, setup, files] = reply;
  const run = await fromSnapshot(store, snapshot);
  const { journalFrom: from } = options;
  try {
    return {
      journal:
        from === undefined ? [] : await journalOf(store, id, { from, to: run.fields.entries }, entries),
      setup: decodeSetup(store.codec, run.fields.setup, setup),
      files: await readFiles(store, run, files),
      ...run,
    };
  } catch (error) {
    return unlessErased(id)(error);
  }
}

export const findRun = (
  store: Store,
  id: string,
  options?: ReadOptions,
): Promise<RunWithJournal | undefined> =>
  readRun(store, id, options).catch((error) => (isNotFound(error) ? undefined : Promise.reject(error)));

/** The agent of the run's root, or "" if that has none. */
export async function readRootAgent(store: Store, id: string): Promise<string> {
  const shard = await store.shardOfRun(id);
  return (
    (await store.command(shard, (redis) => redis.hget(store.key(shard, `run:${id}`), "rootAgent"))) ?? ""
  );
}

/** One field of a run's hash, which needs no key to read. */
export async function readField(store: Store, id: string, field: "state" | "space"): Promise<string> {
  const shard = await store.shardOfRun(id);
  const value = await store.command(shard, (redis) => redis.hget(store.key(shard, `run:${id}`), field));
  if (value === null) throw runNotFound(id);
  return value;
}
