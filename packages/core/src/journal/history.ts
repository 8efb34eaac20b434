import { sha256 } from "../run/request-hash.js";
import type { HistoryEntry } from "./entries.js";
import { type Block, type Message, textBlock } from "./messages.js";
import { replay, type ThreadedMessage } from "./state.js";
import { type Exchange, exchangeMessages } from "./transcript.js";

export interface History {
  messages: ThreadedMessage[];
  /** How many of the oldest exchanges no longer fit. */
  dropped: number;
  prefix: string;
  thread: string;
}

/** A run that is cancelled or runs out of time is ended by a script, and has no end entry. */
const hasFailed = ({ entries }: Exchange) => entries.some((entry) => entry.type === "end" && entry.error);

const isAssistant = ({ role }: Message) => role === "assistant";

/**
 * A run that failed before the model had said anything did nothing, and its opening may be what the provider
 * rejected or the model refused. Kept in the conversation, that would fail every later run too.
 */
export const failedUnanswered = (exchange: Exchange) =>
  hasFailed(exchange) && !replay(exchange.entries).messages.some(isAssistant);

function withoutImages(block: Block): Block {
  if (block.type === "image") return textBlock("[An image was left out: the run failed before it was read.]");
  return Array.isArray(block.content)
    ? { ...block, content: (block.content as Block[]).map(withoutImages) }
    : block;
}

/** A finished run's part of its conversation. For the same reason, a failed run's unread images are left out. */
export function conversationMessages(
  exchange: Exchange,
  state = replay(exchange.entries),
): ThreadedMessage[] {
  const messages = exchangeMessages(exchange, true, state);
  const read = hasFailed(exchange) ? messages.findLastIndex(isAssistant) : messages.length;
  return messages.map((message, index) =>
    index > read ? { ...message, content: message.content.map(withoutImages) } : message,
  );
}

/** Files are large as base64 and small as tokens, so their data counts for a tenth. */
function conversationBytes(messages: unknown): number {
  let fileBytes = 0;
  const text = JSON.stringify(messages, (_, value) => {
    if (value?.type !== "base64" || typeof value.data !== "string") return value;
    fileBytes += value.data.length;
    return undefined;
  });
  return Buffer.byteLength(text) + Math.ceil(fileBytes / 10);
}

/** Past the bound it drops to half, so that the cache and the thinking then last for many exchanges. */
function countDropped(sizes: number[], maxBytes: number) {
  let bytes = sizes.reduce((sum, size) => sum + size, 0);
  if (bytes <= maxBytes) return 0;
  let dropped = 0;
  for (const size of sizes) {
    const isLastThatFits = dropped === sizes.length - 1 && size <= maxBytes;
    if (bytes <= maxBytes / 2 || isLastThatFits) break;
    bytes -= size;
    dropped++;
  }
  return dropped;
}

/**
 * The conversation before a run. `setup` is all else that thinking blocks are bound to, and `own` is the
 * history that the run has already journalled, if any.
 */
export function planHistory(
  exchanges: Exchange[],
  options: { setup: string; own: HistoryEntry | undefined; maxBytes: number; newThread: string },
): History {
  const { setup, own, maxBytes, newThread } = options;
  const prefixOf = (ids: string[]) => sha256(JSON.stringify([setup, ids])).slice(0, 32);
  const all = exchanges.map((exchange) => {
    const state = replay(exchange.entries);
    return { id: exchange.id, history: state.history, messages: conversationMessages(exchange, state) };
  });
  const isUnchanged = own?.prefix === prefixOf(all.map(({ id }) => id));
  const sizes = isUnchanged ? [] : all.map(({ messages }) => conversationBytes(messages));
  const dropped = countDropped(sizes, maxBytes);
  const kept = all.slice(dropped);
  const ids = kept.map(({ id }) => id);
  const last = kept.at(-1)?.history;
  const continued = !own && last?.prefix === prefixOf(ids.slice(0, -1)) ? last.thread : newThread;
  return {
    messages: kept.flatMap(({ messages }) => messages),
    dropped,
    prefix: prefixOf(ids),
    thread: isUnchanged ? own.thread : continued,
  };
}
