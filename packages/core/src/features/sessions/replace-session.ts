import { randomUUID } from "node:crypto";
import type { Label, Message } from "@runlease/contract";
import { RunleaseError } from "@runlease/contract";
import type { DueHandlers } from "../../engine/due/reconciler.js";
import { SEEN_TO } from "../../engine/due/reconciler.js";
import { redisFull } from "../../engine/runs/submit-runs.js";
import type { SessionName } from "../../engine/state/stored-run.js";
import { encodeEntry, encodeSessionLabel } from "../../engine/state/stored-run.js";
import { userTerms } from "../../engine/state/terms.js";
import { Content } from "../../redis/content.js";
import { NUMBER, optional, shaped, TEXT } from "../../redis/field-types.js";
import { inBatches, pieceByPiece } from "../../redis/pieces.js";
import { defineScript } from "../../redis/script.js";
import { isFull } from "../../redis/server-info.js";
import type { Store } from "../../redis/store.js";
import discardLua from "./discard.lua";
import expireSessionsLua from "./expire-sessions.lua";
import replaceSessionLua from "./replace-session.lua";
import stageImportLua from "./stage-import.lua";
import { sessionDigest } from "./stored-sessions.js";

const stage = defineScript(stageImportLua, {
  args: { id: TEXT, offset: NUMBER, exchanges: shaped<{ id: string; entry: number }[]>("id", "entry") },
  reply: shaped<null>(),
  needsRoom: true,
});

const replace = defineScript(replaceSessionLua, {
  args: {
    space: TEXT,
    session: TEXT,
    digest: TEXT,
    id: TEXT,
    delayMs: NUMBER,
    imported: optional(
      shaped<{ id: string; count: number; label?: number; user?: string }>("id", "count", "label", "user"),
    ),
  },
  reply: shaped<"replaced" | "missing" | "busy" | "lapsed">(),
});

const discardSome = defineScript(discardLua, {
  args: { id: TEXT, delayMs: NUMBER },
  reply: shaped<number>(),
});

const expire = defineScript(expireSessionsLua, { args: { space: TEXT, id: TEXT }, reply: shaped<null>() });

type Import = { exchanges: Message[][]; label?: Label; userId?: string };

const EXCHANGES_PER_SCRIPT = 200;
/** How long the reconciler leaves the erasing to whoever began it. */
const CALLER_MS = 5000;

const discard = (store: Store, shard: number, id: string) =>
  pieceByPiece(async () => (await store.run(shard, discardSome, { id, delayMs: CALLER_MS })) === 1);

export const sessionHandlers = (store: Store): DueHandlers => ({
  discard: (id, { shard }) => discard(store, shard, id),
  async expire(space, { shard }) {
    await store.run(shard, expire, { space, id: randomUUID() });
    return SEEN_TO;
  },
});

async function stageImport(store: Store, shard: number, { exchanges, userId }: Import): Promise<string> {
  const encoded = exchanges.map((messages) => {
    const id = `import_${randomUUID()}`;
    return { id, entry: encodeEntry(store.codec, id, { type: "import", messages, userId }) };
  });
  if (
    await isFull(
      store,
      shard,
      encoded.reduce((sum, { entry }) => sum + entry.length, 0),
    )
  )
    throw redisFull("messages");
  const id = randomUUID();
  let offset = 0;
  for (const batch of inBatches(encoded, ({ entry }) => entry.length, EXCHANGES_PER_SCRIPT)) {
    const content = new Content();
    const staged = batch.map((exchange) => ({ id: exchange.id, entry: content.add(exchange.entry) }));
    await store.run(shard, stage, { id, offset, exchanges: staged }, content);
    offset += batch.length;
  }
  return id;
}

/** With nothing to import, the conversation and its runs are erased. What is replaced is gone once this resolves. */
export async function replaceSession(store: Store, name: SessionName, from?: Import) {
  const shard = await store.shardOfSpace(name.space);
  const content = new Content();
  const imported = from && {
    id: await stageImport(store, shard, from),
    count: from.exchanges.length,
    user: from.userId && userTerms(store.codec, from.userId)[0],
    label: from.label && content.add(encodeSessionLabel(store.codec, name, from.label)),
  };
  const id = randomUUID();
  const status = await store.run(
    shard,
    replace,
    { ...name, digest: sessionDigest(name), id, delayMs: CALLER_MS, imported },
    content,
  );
  if (status === "replaced") await discard(store, shard, id);
  else if (imported) await discard(store, shard, imported.id);
  if (status === "lapsed")
    throw new RunleaseError("UNAVAILABLE", "Redis lost part of the import. Send it again.");
  return status;
}
