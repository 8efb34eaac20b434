import { randomBytes, randomUUID } from "node:crypto";
import type { JsonObject } from "@runlease/contract";
import type { SessionName } from "../../engine/state/stored-run.js";
import { userTerms } from "../../engine/state/terms.js";
import { Content } from "../../redis/content.js";
import { CONTENT_INDEX, NUMBER, optional, shaped, TEXT } from "../../redis/field-types.js";
import { owned } from "../../redis/keys.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import { tokenDigest } from "../../request/completion-token.js";
import { sha256 } from "../../request/request-hash.js";
import { findApiKey, hasExpired } from "../keys/stored-keys.js";
import { sessionDigest } from "../sessions/stored-sessions.js";
import { ChatError, tokenExpired, tokenRefused } from "./chat-errors.js";
import countMessageLua from "./count-message.lua";
import keepTokenLua from "./keep-token.lua";

const keep = defineScript(keepTokenLua, {
  args: {
    ...{ digest: TEXT, name: TEXT, epoch: TEXT, lapsed: TEXT, expiresAt: NUMBER, most: NUMBER },
    ...{ owner: CONTENT_INDEX, grant: CONTENT_INDEX, session: TEXT, userChats: optional(TEXT) },
  },
  reply: shaped<[epoch: string, owner: string] | null>(),
  needsRoom: true,
});

const count = defineScript(countMessageLua, {
  args: { digest: TEXT, name: TEXT, messageId: TEXT, note: CONTENT_INDEX, most: NUMBER, keepMs: NUMBER },
  reply: shaped<["noted", note: string] | ["capped" | "revoked"]>(),
  needsRoom: true,
});

/** A page makes a token each time it loads. Past this, those that end soonest make room. */
const MAX_TOKENS = 100;
/** By then a message is in its conversation, where a resend finds it. */
const NOTE_MS = 600_000;

export interface Owner {
  agent: string;
  userId?: string;
}

/** What a token allows. The shape is part of the stored format. */
export interface Grant extends Owner, SessionName {
  context?: JsonObject;
  maxMessages: number;
  /** The agents whose runs its conversation may have. "" stands for an imported part. */
  reach: string[];
  /** The stored key that made it. */
  keyId?: string;
  /** If the admin key made it, a digest of that key and the token. */
  adminMark?: string;
}

/** A token that has been accepted. */
export interface Chat extends Grant {
  expiresAtMs: number;
  shard: number;
  /** Of its field in the conversation's hash. */
  name: string;
  /** Differs for each conversation that has had this name. */
  epoch: string;
}

const hex = (number: number, length: number) => Math.floor(number).toString(16).padStart(length, "0");
const hexTime = (ms: number) => hex(ms, 12);
const markOf = (token: string, adminHash: string) => sha256(token + adminHash);

/** `rlt_`, the shard, the expiry, the conversation's digest, and 256 random bits. */
const TOKEN = /^rlt_([0-9a-f]{2})([0-9a-f]{12})([0-9a-f]{32})[0-9a-f]{64}$/;
export const isChatToken = (text: string) => TOKEN.test(text);

export const userChatsKey = (space: string, term: string) => owned("user:chats", space, term);

export const isSameOwner = (a: Partial<Owner>, b: Owner) => a.agent === b.agent && a.userId === b.userId;

/** Gives the token, or nothing if the conversation has live tokens of another owner. */
export async function storeToken(store: Store, grant: Grant, expiresAt: number, adminHash?: string) {
  const { codec } = store;
  const [shard, digest] = [await store.shardOfSpace(grant.space), sessionDigest(grant)];
  const token = `rlt_${hex(shard, 2)}${hexTime(expiresAt)}${digest}${randomBytes(32).toString("hex")}`;
  const name = hexTime(expiresAt) + tokenDigest(token);
  const content = new Content();
  const adminMark = adminHash && markOf(token, adminHash);
  const args = {
    ...{ digest, name, expiresAt, most: MAX_TOKENS, lapsed: hexTime(store.agreement.nowMs) },
    session: grant.session,
    userChats: grant.userId && userChatsKey(grant.space, userTerms(codec, grant.userId)[0]),
    owner: content.add(codec.encode({ agent: grant.agent, userId: grant.userId }, `${digest}:owner`)),
    grant: content.add(codec.encode({ ...grant, adminMark }, `${name}:grant`)),
  };
  for (let epoch: string = randomUUID(); ; ) {
    const found = await store.run(shard, keep, { ...args, epoch }, content);
    if (!found) return token;
    if (!isSameOwner(codec.decode(found[1], `${digest}:owner`), grant)) return undefined;
    [epoch] = found;
  }
}

/** `adminHash` is that of the admin key now in use, where there is one. */
export async function openChat(store: Store, token: unknown, adminHash?: string): Promise<Chat> {
  const [whole, shardText = "", expiry = "", digest] = TOKEN.exec(String(token)) ?? [];
  if (!whole) throw tokenRefused();
  const [shard, expiresAtMs] = [Number.parseInt(shardText, 16), Number.parseInt(expiry, 16)];
  if (shard >= (await store.open())) throw tokenRefused();
  // From the token's own text, since what was stored for it may be gone by now.
  if (expiresAtMs <= store.agreement.nowMs) throw tokenExpired();

  const name = expiry + tokenDigest(whole);
  const [epoch, stored] = await store.command(shard, (redis) =>
    redis.hmget(store.key(shard, `chat:${digest}`), "epoch", `token:${name}`),
  );
  if (!epoch || !stored) throw tokenRefused();
  const grant = store.codec.decode<Grant>(stored, `${name}:grant`);
  if (adminHash && grant.adminMark && grant.adminMark !== markOf(whole, adminHash)) throw tokenRefused();
  if (grant.keyId) {
    const key = await findApiKey(store, grant.keyId);
    if (!key || hasExpired(store, key.info)) throw tokenRefused();
  }
  return { ...grant, expiresAtMs, shard, name, epoch };
}

/** Counts `id` against the cap unless it has just been, and gives the note that it was first counted with. */
export async function countMessage<Note>(store: Store, chat: Chat, id: string, note: Note): Promise<Note> {
  const messageId = sha256(chat.epoch + id).slice(0, 32);
  const place = `${messageId}:note`;
  const content = new Content();
  const args = {
    ...{ digest: sessionDigest(chat), name: chat.name, messageId, most: chat.maxMessages, keepMs: NOTE_MS },
    note: content.add(store.codec.encode(note, place)),
  };
  const reply = await store.run(chat.shard, count, args, content);
  if (reply[0] === "noted") return store.codec.decode(reply[1], place);
  if (reply[0] === "revoked") throw tokenRefused();
  throw new ChatError("LIMIT_REACHED", "This chat has reached its limit of messages.", {
    reason: "message-cap",
  });
}

/** Ends a conversation's tokens if they are that user's, and gives how many were still valid. */
export async function endTokensOf(store: Store, name: SessionName, userId: string): Promise<number> {
  const [shard, digest] = [await store.shardOfSpace(name.space), sessionDigest(name)];
  const key = store.key(shard, `chat:${digest}`);
  const [owner, fields] = await store.command(shard, (redis) =>
    Promise.all([redis.hget(key, "owner"), redis.hkeys(key)]),
  );
  if (!owner || store.codec.decode<Owner>(owner, `${digest}:owner`).userId !== userId) return 0;
  await store.command(shard, (redis) => redis.unlink(key));
  return fields.filter(
    (field) => field.startsWith("token:") && field > `token:${hexTime(store.agreement.nowMs)}`,
  ).length;
}
