import { randomUUID } from "node:crypto";
import type { Message } from "../journal/messages.js";
import type { Exchange } from "../journal/transcript.js";
import type { Label } from "../policy/confidentiality.js";
import type { Codec } from "./codec.js";
import { owned } from "./keys.js";
import readSessionLua from "./lua/read-session.lua?raw";
import replaceSessionLua from "./lua/replace-session.lua?raw";
import { Content, defineScript } from "./script.js";
import type { Store } from "./store.js";
import { decodeBody, decodeFiles, decodeJournal, encodeEntry } from "./stored-run.js";

type StoredExchange = [id: string, body: string | null, files: string | null, journal: string[]];

const read = defineScript<[label: string | null, StoredExchange[]]>(readSessionLua);
const replace = defineScript<"replaced" | "missing" | "busy">(replaceSessionLua);

export interface SessionName {
  space: string;
  session: string;
}

/** A conversation is a list of its runs' own journals, so nothing in it is stored twice. */
export interface StoredSession {
  exchanges: Exchange[];
  /** Of everything that its runs have seen. */
  label: Label;
}

const labelPlace = ({ space, session }: SessionName) => owned("session:label", space, session);

export const encodeSessionLabel = (codec: Codec, name: SessionName, label: Label) =>
  codec.encode(label, labelPlace(name));

export async function readSession(
  store: Store,
  name: SessionName,
  wantsExchanges = true,
): Promise<StoredSession> {
  const { codec } = store;
  const [label, exchanges] = await store.run(await store.shardOfSpace(name.space), read, {
    ...name,
    wantsExchanges,
  });
  return {
    label: label ? codec.decode(label, labelPlace(name)) : [],
    exchanges: exchanges.map(([id, body, files, journal]) => ({
      id,
      request: body ? decodeBody(codec, id, body).request : undefined,
      attachments: decodeFiles(codec, id, files),
      entries: decodeJournal(codec, id, journal),
    })),
  };
}

/** With nothing to import, the conversation and its runs are erased. */
export async function replaceSession(
  store: Store,
  name: SessionName,
  from?: { exchanges: Message[][]; label?: Label },
) {
  const content = new Content();
  const imported = from && {
    exchanges: from.exchanges.map((messages) => {
      const id = `import_${randomUUID()}`;
      return { id, entry: content.add(encodeEntry(store.codec, id, { type: "import", messages })) };
    }),
    label: from.label && content.add(encodeSessionLabel(store.codec, name, from.label)),
  };
  return store.run(await store.shardOfSpace(name.space), replace, { ...name, imported }, content);
}
