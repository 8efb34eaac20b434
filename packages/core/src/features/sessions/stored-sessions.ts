import type { Label } from "@runlease/contract";
import type { SessionName } from "../../engine/state/stored-run.js";
import { decodeBody, decodeFiles, decodeJournal, labelPlace } from "../../engine/state/stored-run.js";
import type { Exchange } from "../../journal/transcript.js";
import { shaped } from "../../redis/field-types.js";
import { owned } from "../../redis/keys.js";
import type { TextOrLength } from "../../redis/pieces.js";
import { ErasedError, wholeList, wholeText } from "../../redis/pieces.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import readSessionLua from "./read-session.lua";

type StoredExchange = [body: TextOrLength, files: TextOrLength, length: number, entries: string[]];

const read = defineScript(readSessionLua, {
  args: { ids: shaped<string[]>() },
  reply: shaped<StoredExchange[]>(),
  isReadOnly: true,
});

const EXCHANGES_PER_SCRIPT = 200;

/** A conversation is a list of its runs' own journals, so nothing in it is stored twice. */
export interface StoredSession {
  exchanges: Exchange[];
  /** Of everything that its runs have seen. */
  label: Label;
}

export async function readSessionLabel(store: Store, name: SessionName): Promise<Label> {
  const shard = await store.shardOfSpace(name.space);
  const key = store.key(shard, owned("session:label", name.space, name.session));
  const label = await store.command(shard, (redis) => redis.get(key));
  return label ? store.codec.decode(label, labelPlace(name)) : [];
}

async function wholeExchange(
  store: Store,
  shard: number,
  id: string,
  stored: StoredExchange,
): Promise<Exchange> {
  const { codec } = store;
  const [body, files, to, first] = stored;
  if (to === 0) throw new ErasedError();
  const entries = decodeJournal(
    codec,
    id,
    await wholeList(store, shard, { key: `journal:${id}`, from: 0, to }, first),
  );
  const opening = entries.find((entry) => entry.type === "history")?.opening;
  const request = opening ? null : await wholeText(store, shard, `request:${id}`, body);
  return {
    id,
    request: request ? decodeBody(codec, id, request).request : opening,
    attachments: decodeFiles(codec, id, await wholeText(store, shard, `files:${id}`, files)),
    entries,
  };
}

export async function readSession(store: Store, name: SessionName): Promise<StoredSession> {
  const shard = await store.shardOfSpace(name.space);
  const key = store.key(shard, owned("session:exchanges", name.space, name.session));
  // The label only grows, so read after the ids it covers them all.
  const [ids, label] = await Promise.all([
    store.command(shard, (redis) => redis.lrange(key, 0, -1)),
    readSessionLabel(store, name),
  ]);
  const exchanges: Exchange[] = [];
  while (ids.length > 0) {
    for (const stored of await store.run(shard, read, { ids: ids.slice(0, EXCHANGES_PER_SCRIPT) })) {
      try {
        exchanges.push(await wholeExchange(store, shard, ids.shift() ?? "", stored));
      } catch (error) {
        // It has left the conversation since the ids were read.
        if (!(error instanceof ErasedError)) throw error;
      }
    }
  }
  return { exchanges, label };
}
