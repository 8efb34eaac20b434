import type { Entry, Label, Recap } from "@runlease/contract";
import type { SessionReading } from "../../agent/ports.js";
import type { SessionName, StoredRequest } from "../../engine/state/stored-run.js";
import { decodeBody, decodeFiles, decodeJournal, labelPlace } from "../../engine/state/stored-run.js";
import type { Conversation } from "../../journal/history.js";
import { failedUnanswered } from "../../journal/history.js";
import { stillCovers } from "../../journal/recap.js";
import { replay } from "../../journal/state.js";
import type { Exchange } from "../../journal/transcript.js";
import { BOOLEAN, shaped } from "../../redis/field-types.js";
import { owned } from "../../redis/keys.js";
import type { TextOrLength } from "../../redis/pieces.js";
import { ErasedError, wholeList, wholeText } from "../../redis/pieces.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import { sha256 } from "../../request/request-hash.js";
import readSessionLua from "./read-session.lua";

type StoredExchange = [
  body: TextOrLength,
  files: TextOrLength,
  from: number,
  length: number,
  entries: string[],
];

const read = defineScript(readSessionLua, {
  args: { ids: shaped<string[]>(), isWhole: BOOLEAN },
  reply: shaped<StoredExchange[]>(),
  isReadOnly: true,
});

const EXCHANGES_PER_SCRIPT = 200;

/** Stands for a conversation in its tokens, which need not tell its name. */
export const sessionDigest = ({ space, session }: SessionName) =>
  sha256(owned("session", space, session)).slice(0, 32);

/** The ids of its finished runs, or of its live ones, in order. */
export async function sessionRuns(store: Store, name: SessionName, list: "exchanges" | "line") {
  const shard = await store.shardOfSpace(name.space);
  const key = store.key(shard, owned(`session:${list}`, name.space, name.session));
  return store.command(shard, (redis) => redis.lrange(key, 0, -1));
}

export async function readSessionLabel(store: Store, name: SessionName): Promise<Label> {
  const shard = await store.shardOfSpace(name.space);
  const key = store.key(shard, owned("session:label", name.space, name.session));
  const label = await store.command(shard, (redis) => redis.get(key));
  return label ? store.codec.decode(label, labelPlace(name)) : [];
}

type Reader<Read> = (store: Store, shard: number, id: string, stored: StoredExchange) => Promise<Read>;

const entriesOf: Reader<Entry[]> = async (store, shard, id, [, , from, to, first]) => {
  if (to === 0) throw new ErasedError();
  return decodeJournal(
    store.codec,
    id,
    await wholeList(store, shard, { key: `journal:${id}`, from, to }, first),
  );
};

const wholeExchange: Reader<Exchange> = async (store, shard, id, stored) => {
  const { codec } = store;
  const [body, files] = stored;
  const entries = await entriesOf(store, shard, id, stored);
  const opening = entries.find((entry) => entry.type === "history")?.opening;
  const request = opening ? null : await wholeText(store, shard, `request:${id}`, body);
  return {
    id,
    request: request ? decodeBody(codec, id, request).request : opening,
    attachments: decodeFiles(codec, id, await wholeText(store, shard, `files:${id}`, files)),
    entries,
  };
};

/** Yields each of these exchanges, unless it has left the conversation since its id was read. */
async function* readEach<Read>(
  store: Store,
  shard: number,
  wanted: string[],
  isWhole: boolean,
  reader: Reader<Read>,
) {
  for (const ids = [...wanted]; ids.length > 0; ) {
    for (const stored of await store.run(shard, read, { ids: ids.slice(0, EXCHANGES_PER_SCRIPT), isWhole })) {
      try {
        yield await reader(store, shard, ids.shift() ?? "", stored);
      } catch (error) {
        if (!(error instanceof ErasedError)) throw error;
      }
    }
  }
}

const readExchanges = (store: Store, shard: number, ids: string[], isWhole: boolean) =>
  readEach(store, shard, ids, isWhole, wholeExchange);

/** A finished run as its conversation keeps it, without its files. An imported part has no body. */
export interface KeptRun {
  runRef: string;
  body?: StoredRequest;
  journal: Entry[];
}

const keptRun: Reader<KeptRun> = async (store, shard, runRef, stored) => {
  const journal = await entriesOf(store, shard, runRef, stored);
  const body = await wholeText(store, shard, `request:${runRef}`, stored[0]);
  return { runRef, journal, body: body ? decodeBody(store.codec, runRef, body) : undefined };
};

export const readKeptRuns = (store: Store, shard: number, ids: string[]) =>
  readEach(store, shard, ids, true, keptRun);

/** Reads from the newest run back, as far as the last summary. */
export async function readSession(
  store: Store,
  name: SessionName,
  reading: SessionReading = {},
): Promise<Conversation> {
  const { without = [], ownRecap, isWhole = false } = reading;
  const shard = await store.shardOfSpace(name.space);
  // The label only grows, so read after the ids it covers them all.
  const [listed, label] = await Promise.all([
    sessionRuns(store, name, "exchanges"),
    readSessionLabel(store, name),
  ]);
  const ids = listed.filter((id) => !without.includes(id));
  const unwanted = listed.filter((id) => without.includes(id));
  const [exchanges, agents] = [[] as Exchange[], new Set<string>()];
  let covered = 0;
  const trust = (recap: Recap | undefined) => {
    if (!recap || isWhole || !stillCovers(recap, ids)) return false;
    covered = Math.max(covered, recap.earlier.count);
    for (const agent of recap.earlier.agents) agents.add(agent);
    return true;
  };
  trust(ownRecap);
  const places = new Map(ids.map((id, place) => [id, place]));
  for await (const exchange of readExchanges(store, shard, ids.slice(covered).reverse(), isWhole)) {
    if ((places.get(exchange.id) ?? 0) < covered) break;
    const { agent = "", compacted } = replay(exchange.entries);
    agents.add(agent);
    // A run that did nothing else stays if it has paid for a summary of the runs before it.
    if (failedUnanswered(exchange)) {
      if (trust(compacted?.recap)) exchanges.push(exchange);
      else unwanted.push(exchange.id);
    } else if (isWhole || !compacted?.recap || trust(compacted.recap)) exchanges.push(exchange);
    // Its summary tells of a run that has been deleted, so its transcript takes the summary's place.
    else for await (const whole of readExchanges(store, shard, [exchange.id], true)) exchanges.push(whole);
    if (places.get(exchange.id) === covered) break;
  }
  return {
    covered: ids.slice(0, covered),
    exchanges: exchanges.reverse(),
    unwanted,
    agents: [...agents],
    label,
  };
}
