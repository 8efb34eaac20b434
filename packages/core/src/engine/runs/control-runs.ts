import { randomUUID } from "node:crypto";
import type { DecisionEntry, RunRecord, SteerEntry } from "@runlease/contract";
import { RunleaseError, runNotFound } from "@runlease/contract";
import { UnreadableError } from "../../redis/codec.js";
import { CONTENT_INDEX, NUMBER, shaped, TEXT } from "../../redis/field-types.js";
import { Content, defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import { sha256 } from "../../request/request-hash.js";
import { decodeInbox, decodeJournal, inboxPlace } from "../state/stored-run.js";
import cancelLua from "./cancel.lua";
import decideLua from "./decide.lua";
import eraseLua from "./erase.lua";
import type { Snapshot } from "./read-runs.js";
import { fromSnapshot } from "./read-runs.js";
import steerLua from "./steer.lua";

const cancel = defineScript(cancelLua, {
  args: { id: TEXT },
  reply: shaped<Snapshot | null>(),
});
const erase = defineScript(eraseLua, {
  args: { id: TEXT },
  reply: shaped<"erased" | "live" | "child" | null>(),
});
const steer = defineScript(steerLua, {
  args: { id: TEXT, messageId: TEXT, item: CONTENT_INDEX, most: NUMBER },
  reply: shaped<"accepted" | "ended" | "full" | null>(),
});
const decide = defineScript(decideLua, {
  args: { id: TEXT, callId: TEXT, entry: NUMBER, decision: TEXT, item: CONTENT_INDEX },
  reply: shaped<
    | [status: "decided" | "repeated" | "asked-again" | "ended", Snapshot, inbox: string[], journal: string[]]
    | null
  >(),
});

const MAX_STEERING_POSTS = 200;

/** It needs no key, so that a run whose key is lost can still be stopped. */
export async function cancelRun(store: Store, id: string): Promise<RunRecord> {
  const snapshot = await store.run(await store.shardOfRun(id), cancel, { id });
  if (!snapshot) throw runNotFound(id);
  try {
    return fromSnapshot(store, snapshot).record;
  } catch (cause) {
    if (!(cause instanceof UnreadableError)) throw cause;
    throw new UnreadableError(`The cancel is stored, but the record cannot be shown. ${cause.message}`, {
      cause,
    });
  }
}

export async function eraseRun(store: Store, id: string): Promise<void> {
  const status = await store.run(await store.shardOfRun(id), erase, { id });
  if (!status) throw runNotFound(id);
  if (status === "live") throw new RunleaseError("CONFLICT", `${id} has not finished. Cancel it first.`);
  if (status === "child") {
    throw new RunleaseError(
      "CONFLICT",
      `${id} is a child run. Delete its root, which erases the whole tree.`,
    );
  }
}

export async function steerRun(
  store: Store,
  id: string,
  entry: SteerEntry,
  messageId?: string,
): Promise<void> {
  const content = new Content();
  const args = {
    id,
    messageId: sha256(messageId ?? randomUUID()).slice(0, 24),
    item: content.add(store.codec.encode(entry, inboxPlace(id))),
    most: MAX_STEERING_POSTS,
  };
  const status = await store.run(await store.shardOfRun(id), steer, args, content);
  if (!status) throw runNotFound(id);
  if (status === "ended")
    throw new RunleaseError("CONFLICT", `${id} has ended, so it hears no more messages.`);
  if (status === "full") {
    throw new RunleaseError("LIMIT_REACHED", `A run takes at most ${MAX_STEERING_POSTS} posts of messages.`);
  }
}

/** `askEntry` says which ask the decider saw, so that a decision cannot land on a later one. */
export async function decideCall(store: Store, id: string, askEntry: number, entry: DecisionEntry) {
  const content = new Content();
  const item = content.add(store.codec.encode(entry, inboxPlace(id)));
  const args = { id, callId: entry.callId, entry: askEntry, decision: entry.decision, item };
  const reply = await store.run(await store.shardOfRun(id), decide, args, content);
  if (!reply) throw runNotFound(id);
  const [status, snapshot, inbox, journal] = reply;
  const earlier = [...decodeJournal(store.codec, id, journal), ...decodeInbox(store.codec, id, inbox)];
  return { status, record: fromSnapshot(store, snapshot).record, earlier };
}
