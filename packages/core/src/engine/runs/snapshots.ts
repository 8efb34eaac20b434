import type { RunRecord, UnresolvedCall } from "@runlease/contract";
import { isTerminal, RunleaseError, runNotFound } from "@runlease/contract";
import { withCalls } from "../../journal/calls.js";
import { replay } from "../../journal/state.js";
import type { Summary } from "../../journal/summary.js";
import { shownCall } from "../../journal/summary.js";
import { hasChildrenToTakeUp, unresolvedCalls } from "../../journal/unresolved.js";
import { NewerDataError } from "../../redis/codec.js";
import { Content } from "../../redis/content.js";
import { CONTENT_INDEX, shaped, TEXT } from "../../redis/field-types.js";
import type { RunFields } from "../../redis/hash-fields.js";
import type { TextOrLength } from "../../redis/pieces.js";
import { ErasedError, wholeList, wholeText } from "../../redis/pieces.js";
import { defineScript, fromPairs } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import { shardOfRef } from "../../request/run-ref.js";
import { joinShared } from "../state/shared-parts.js";
import type { StoredRequest } from "../state/stored-run.js";
import { decodeBody, decodeJournal, decodeSummary, encodeSummary } from "../state/stored-run.js";
import { decodeTags } from "../state/terms.js";
import type { RunParts } from "./record-of.js";
import { askedCalls, recordOf, summaryFromEntries } from "./record-of.js";
import summariseLua from "./summarise.lua";

/** What snapshot.lua returns. */
export type Snapshot = [
  id: string,
  fields: string,
  body: TextOrLength,
  lastEntry: string | null,
  asks: string[],
  lease: number,
  order: string,
  summary: string | null,
  tags: string[],
];

const summarise = defineScript(summariseLua, {
  args: { id: TEXT, summary: CONTENT_INDEX },
  reply: shaped<null>(),
});

export interface StoredRun extends RunParts {
  record: RunRecord;
  /** Its place in lists. */
  order: number;
}

const DESCENDANTS_AT_ONCE = 50;

const shardOf = (id: string) => shardOfRef(id) ?? 0;

/** The first reader of a run that has no summary stores one, so that its journal is read for this only once. */
function storeSummary(store: Store, { runRef: id, fields }: RunParts, summary: Summary) {
  // A process with other keys than the run's would seal what was open, or the reverse.
  if (Boolean(store.codec.keyId) !== Boolean(fields.encrypted)) return;
  if (!fields.encrypted && store.agreement.requiresEncryption) return;
  const content = new Content();
  const args = { id, summary: content.add(encodeSummary(store.codec, id, summary)) };
  store.run(shardOf(id), summarise, args, content).catch(store.troubles.reporter("store-summary"));
}

/** The entries from `from` up to the journal's length as it was. `have` are the first of them. */
export async function journalOf(
  store: Store,
  id: string,
  range: { from: number; to?: number },
  have?: string[],
) {
  const lines = await wholeList(
    store,
    shardOf(id),
    { key: `journal:${id}`, from: range.from, to: range.to ?? 0 },
    have,
  );
  return decodeJournal(store.codec, id, lines);
}

/** The entries since the last turn, or all of them if an earlier call's outcome is unknown. */
const lastEntries = (store: Store, id: string, fields: Pick<RunFields, "doubts" | "turnAt" | "entries">) =>
  journalOf(store, id, { from: fields.doubts ? 0 : (fields.turnAt ?? 0), to: fields.entries });

export async function bodyOf(store: Store, id: string): Promise<StoredRequest> {
  const [shard, key] = [shardOf(id), `request:${id}`];
  const length = await store.command(shard, (redis) => redis.strlen(store.key(shard, key)));
  if (length === 0) throw new ErasedError();
  return decodeBody(store.codec, id, (await wholeText(store, shard, key, length)) ?? "");
}

/** The calls of unknown outcome in the descendants whose end the run never journalled. */
async function unresolvedBelow(store: Store, { runRef, fields }: RunParts): Promise<UnresolvedCall[]> {
  const shard = shardOf(runRef);
  const ids = await wholeList(store, shard, { key: `doubted:${runRef}`, from: 0, to: fields.doubted ?? 0 });
  const callsOf = async (id: string) => {
    const [doubts, turnAt, entries] = await store.command(shard, (redis) =>
      redis.hmget(store.key(shard, `run:${id}`), "doubts", "turnAt", "entries"),
    );
    if (entries === null) throw new ErasedError();
    const own = {
      doubts: doubts ? (1 as const) : undefined,
      turnAt: Number(turnAt),
      entries: Number(entries),
    };
    const state = replay(await lastEntries(store, id, own));
    const inherited = hasChildrenToTakeUp(state) ? (await bodyOf(store, id)).unresolvedBelow : undefined;
    const calls = unresolvedCalls(state).map((call) => shownCall({ ...call, runRef: call.runRef ?? id }));
    return withCalls<UnresolvedCall>(calls, inherited);
  };
  const calls: UnresolvedCall[] = [];
  while (ids.length > 0)
    calls.push(...(await Promise.all(ids.splice(0, DESCENDANTS_AT_ONCE).map(callsOf))).flat());
  return calls;
}

async function readRest(store: Store, snapshot: Snapshot, known?: StoredRequest): Promise<StoredRun> {
  const { codec } = store;
  const [runRef, fieldsJson, body, lastEntry, asks, leaseUntilMs, order, summary, tags] = snapshot;
  const wholeBody = async () =>
    decodeBody(codec, runRef, (await wholeText(store, shardOf(runRef), `request:${runRef}`, body)) ?? "");
  const parts: RunParts = {
    runRef,
    fields: JSON.parse(fieldsJson),
    body: typeof body === "string" ? decodeBody(codec, runRef, body) : (known ?? (await wholeBody())),
    entries: lastEntry ? decodeJournal(codec, runRef, [lastEntry]) : [],
    asks: new Map(Object.entries(fromPairs(asks)).map(([callId, ask]) => [callId, JSON.parse(ask)])),
    leaseUntilMs,
    tags: decodeTags(codec, tags),
    summary: summary === null ? undefined : decodeSummary(codec, runRef, summary),
  };
  if (parts.body.shared) parts.body = await joinShared(store, shardOf(runRef), parts.body);
  const lacksSummary = !parts.summary && isTerminal(parts.fields.state);
  if (lacksSummary || (parts.fields.asks && parts.asks.size > 0 && !askedCalls(parts.entries))) {
    parts.entries = await lastEntries(store, runRef, parts.fields);
  }
  if (lacksSummary) {
    parts.summary = summaryFromEntries(parts, await unresolvedBelow(store, parts));
    if (parts.entries.length > 0) storeSummary(store, parts, parts.summary);
  }
  return { record: recordOf(parts), order: Number(order), ...parts };
}

/** A run that is erased while its pieces are read is a run that is not there. */
export const unlessErased =
  (id: string) =>
  (error: unknown): never => {
    throw error instanceof ErasedError ? runNotFound(id) : error;
  };

export const isNotFound = (error: unknown) => error instanceof RunleaseError && error.code === "NOT_FOUND";

/** Fetches what the snapshot had no room for. `known` is its request, if the caller has just stored it. */
export const fromSnapshot = (store: Store, snapshot: Snapshot, known?: StoredRequest): Promise<StoredRun> =>
  readRest(store, snapshot, known).catch(unlessErased(snapshot[0]));

/** One run that only a newer release can read must not hide the rest of a list. Its record says so instead. */
export async function listedRun(store: Store, snapshot: Snapshot): Promise<StoredRun | undefined> {
  try {
    return await fromSnapshot(store, snapshot);
  } catch (error) {
    if (isNotFound(error)) return undefined;
    if (!(error instanceof NewerDataError)) throw error;
    const [runRef, fields, body, , , leaseUntilMs, order, , tags] = snapshot;
    const summary = encodeSummary(store.codec, runRef, {});
    const run = await fromSnapshot(store, [
      runRef,
      fields,
      body,
      null,
      [],
      leaseUntilMs,
      order,
      summary,
      tags,
    ]);
    return { ...run, record: { ...run.record, error: error.message } };
  }
}
