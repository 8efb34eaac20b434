import { randomUUID } from "node:crypto";
import type { Label, Message } from "@runlease/contract";
import type { SessionName } from "../../engine/state/stored-run.js";
import {
  decodeBody,
  decodeFiles,
  decodeJournal,
  encodeEntry,
  encodeSessionLabel,
  labelPlace,
} from "../../engine/state/stored-run.js";
import type { Exchange } from "../../journal/transcript.js";
import { BOOLEAN, optional, shaped, TEXT } from "../../redis/field-types.js";
import { Content, defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import readSessionLua from "./read-session.lua";
import replaceSessionLua from "./replace-session.lua";

type StoredExchange = [id: string, body: string | null, files: string | null, journal: string[]];

const read = defineScript(readSessionLua, {
  args: { space: TEXT, session: TEXT, wantsExchanges: BOOLEAN },
  reply: shaped<[label: string | null, StoredExchange[]]>(),
  isReadOnly: true,
});
const replace = defineScript(replaceSessionLua, {
  args: {
    space: TEXT,
    session: TEXT,
    imported: optional(
      shaped<{ exchanges: { id: string; entry: number }[]; label?: number }>(
        "exchanges",
        "id",
        "entry",
        "label",
      ),
    ),
  },
  reply: shaped<"replaced" | "missing" | "busy">(),
});

/** A conversation is a list of its runs' own journals, so nothing in it is stored twice. */
export interface StoredSession {
  exchanges: Exchange[];
  /** Of everything that its runs have seen. */
  label: Label;
}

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
