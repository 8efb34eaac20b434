import type { Block, RunRecord, RunState, Setup, TimedEntry } from "@runlease/contract";
import { isTerminal, runNotFound } from "@runlease/contract";
import type { Summary } from "../../journal/summary.js";
import { NewerDataError } from "../../redis/codec.js";
import { BOOLEAN, CONTENT_INDEX, NUMBER, optional, shaped, TEXT } from "../../redis/field-types.js";
import { owned } from "../../redis/keys.js";
import { Content, defineScript, fromPairs } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import { shardOfRef } from "../../request/run-ref.js";
import {
  decodeBody,
  decodeFiles,
  decodeJournal,
  decodeSetup,
  decodeSummary,
  encodeSummary,
} from "../state/stored-run.js";
import listLua from "./list.lua";
import readLua from "./read.lua";
import type { RunParts } from "./record-of.js";
import { recordOf, summaryFromEntries } from "./record-of.js";
import summariseLua from "./summarise.lua";

/** What snapshot.lua returns. */
export type Snapshot = [
  id: string,
  fields: string,
  body: string,
  entries: string[],
  asks: string[],
  lease: number,
  descendants: [id: string, entries: string[]][],
  order: string,
  summary: string | null,
];

const read = defineScript(readLua, {
  args: { id: TEXT, journalFrom: optional(NUMBER), wantsPrompt: optional(BOOLEAN) },
  reply: shaped<[Snapshot, string[], string | null, string | null] | null>(),
  isReadOnly: true,
});
const list = defineScript(listLua, {
  args: {
    indexes: shaped<string[]>(),
    spaces: optional(shaped<string[]>()),
    limit: NUMBER,
    before: optional(TEXT),
  },
  reply: shaped<[Snapshot[], string | null]>(),
  isReadOnly: true,
});
const summarise = defineScript(summariseLua, {
  args: { id: TEXT, summary: CONTENT_INDEX },
  reply: shaped<null>(),
});

export interface StoredRun extends RunParts {
  record: RunRecord;
  /** Its place in lists. */
  order: number;
}

/** The first reader of a run that has no summary stores one, so that its journal is read for this only once. */
function storeSummary(store: Store, { runRef: id, fields }: RunParts, summary: Summary) {
  // A process with other keys than the run's would seal what was open, or the reverse.
  if (Boolean(store.codec.keyId) !== Boolean(fields.encrypted)) return;
  const content = new Content();
  const args = { id, summary: content.add(encodeSummary(store.codec, id, summary)) };
  store.run(shardOfRef(id) ?? 0, summarise, args, content).catch(store.troubles.reporter("store-summary"));
}

export function fromSnapshot(store: Store, snapshot: Snapshot): StoredRun {
  const { codec } = store;
  const [runRef, fieldsJson, body, entries, asks, leaseUntilMs, descendants, order, summary] = snapshot;
  const parts: RunParts = {
    runRef,
    fields: JSON.parse(fieldsJson),
    body: decodeBody(codec, runRef, body),
    entries: decodeJournal(codec, runRef, entries),
    asks: new Map(Object.entries(fromPairs(asks)).map(([callId, ask]) => [callId, JSON.parse(ask)])),
    leaseUntilMs,
    summary: summary === null ? undefined : decodeSummary(codec, runRef, summary),
  };
  if (!parts.summary && isTerminal(parts.fields.state)) {
    const theirs = descendants.map(([id, lines]) => ({
      runRef: id,
      entries: decodeJournal(codec, id, lines),
    }));
    parts.summary = summaryFromEntries(parts, theirs);
    if (entries.length > 0) storeSummary(store, parts, parts.summary);
  }
  return { record: recordOf(parts), order: Number(order), ...parts };
}

/** One run that only a newer release can read must not hide the rest of a list. Its record says so instead. */
function listed(store: Store, snapshot: Snapshot): StoredRun {
  try {
    return fromSnapshot(store, snapshot);
  } catch (error) {
    if (!(error instanceof NewerDataError)) throw error;
    const [runRef, fields, body, , , leaseUntilMs, , order] = snapshot;
    const summary = encodeSummary(store.codec, runRef, {});
    const run = fromSnapshot(store, [runRef, fields, body, [], [], leaseUntilMs, [], order, summary]);
    return { ...run, record: { ...run.record, error: error.message } };
  }
}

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

export async function findRun(store: Store, id: string, options?: ReadOptions) {
  const reply = await store.run(await store.shardOfRun(id), read, { id, ...options });
  if (!reply) return undefined;
  const [snapshot, journal, setup, files] = reply;
  const run = fromSnapshot(store, snapshot);
  return {
    journal: decodeJournal(store.codec, id, journal),
    setup: decodeSetup(store.codec, run.fields.setup, setup),
    files: decodeFiles(store.codec, id, files),
    ...run,
  };
}

export async function readRun(store: Store, id: string, options?: ReadOptions): Promise<RunWithJournal> {
  const run = await findRun(store, id, options);
  if (!run) throw runNotFound(id);
  return run;
}

/** One field of a run's hash, which needs no key to read. */
export async function readField(store: Store, id: string, field: "state" | "space"): Promise<string> {
  const shard = await store.shardOfRun(id);
  const value = await store.command(shard, (redis) => redis.hget(store.key(shard, `run:${id}`), field));
  if (value === null) throw runNotFound(id);
  return value;
}

export interface RunFilter {
  state?: RunState;
  space?: string;
  /** Only runs of these spaces. */
  spaces?: string[];
  piece?: string;
  group?: string;
  taskId?: string;
  sessionId?: string;
  parentRef?: string;
  awaitsDecision?: boolean;
}

function indexesFor(filter: RunFilter): string[] {
  const { state, space, piece, group, taskId, sessionId, parentRef, awaitsDecision } = filter;
  const owner = space ?? "default";
  const indexes = [
    state && `index:state:${state}`,
    space && `index:space:${space}`,
    piece && `index:piece:${piece}`,
    group && owned("index:group", owner, group),
    taskId && owned("index:task", owner, taskId),
    sessionId && owned("index:session", owner, sessionId),
    parentRef && `children:${parentRef}`,
    awaitsDecision && (space ? `approvals:${space}` : "approvals"),
  ].filter((index) => typeof index === "string");
  return indexes.length > 0 ? indexes : ["index:all"];
}

/** Newest first. A page can be short while `before` says that there is more, since each step is bounded. */
export async function listRuns(
  store: Store,
  filter: RunFilter,
  page: { limit: number; before?: string },
): Promise<{ runs: StoredRun[]; before?: string }> {
  const shards = filter.space ? [await store.shardOfSpace(filter.space)] : await store.shards();
  const args = { indexes: indexesFor(filter), spaces: filter.spaces, ...page };
  const pages = await Promise.all(shards.map((shard) => store.run(shard, list, args)));
  // Below the point where any shard stopped, that shard may hold runs that we have not seen.
  const floor = Math.max(0, ...pages.map(([, before]) => Number(before)));
  const found = pages
    .flatMap(([snapshots]) => snapshots.map((snapshot) => listed(store, snapshot)))
    .filter(({ order }) => order >= floor)
    .sort((a, b) => b.order - a.order);
  const runs = found.slice(0, page.limit);
  const before = found.length > runs.length ? runs.at(-1)?.order : floor;
  return { runs, before: before ? String(before) : undefined };
}

export async function* allRuns(store: Store, filter: RunFilter): AsyncGenerator<StoredRun[]> {
  let before: string | undefined;
  do {
    const page = await listRuns(store, filter, { limit: 200, before });
    yield page.runs;
    before = page.before;
  } while (before);
}
