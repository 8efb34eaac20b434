import type { Block, Message } from "@runlease/contract";
import { textBlock } from "@runlease/contract";
import { sha256 } from "../request/request-hash.js";
import { replaceMedia, withoutMedia } from "./media.js";
import type { AgentState, ThreadedMessage } from "./state.js";
import { replay } from "./state.js";
import type { Exchange } from "./transcript.js";
import { exchangeMessages } from "./transcript.js";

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

const withoutImage = (media: Block) =>
  media.type === "image" ? textBlock("[An image was left out: the run failed before it was read.]") : media;

/** A finished run's part of its conversation. For the same reason, a failed run's unread images are left out. */
export function conversationMessages(
  exchange: Exchange,
  state = replay(exchange.entries),
): ThreadedMessage[] {
  const messages = exchangeMessages(exchange, true, state);
  const read = hasFailed(exchange) ? messages.findLastIndex(isAssistant) : messages.length;
  return messages.map((message, index) => (index > read ? replaceMedia(message, withoutImage) : message));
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
 * run's state.
 */
export function planHistory(
  exchanges: Exchange[],
  options: { setup: string; own: AgentState; maxBytes: number; newThread: string },
): History {
  const { setup, own, maxBytes, newThread } = options;
  // A release that knows only form 1 words the others' openings wrongly. It must not take their thread for its own.
  const prefixOf = (earlier: { id: string; state: AgentState }[], { form }: AgentState) => {
    const forms = [...earlier.map(({ state }) => state.form), form];
    const parts = [setup, earlier.map(({ id }) => id), ...(forms.some(Boolean) ? [forms] : [])];
    return sha256(JSON.stringify(parts)).slice(0, 32);
  };
  const all = exchanges.map((exchange) => {
    const state = replay(exchange.entries);
    return { id: exchange.id, state, messages: conversationMessages(exchange, state) };
  });
  const isUnchanged = own.history?.prefix === prefixOf(all, own);
  const sizes = isUnchanged ? [] : all.map(({ messages }) => conversationBytes(messages));
  const dropped = countDropped(sizes, maxBytes);
  const kept = all.slice(dropped);
  const last = kept.at(-1)?.state;
  const followsLast = !own.history && last && last.history?.prefix === prefixOf(kept.slice(0, -1), last);
  return {
    // What a run dropped is gone from what it saw. A later run may bring the same file again.
    messages: kept.reduce<ThreadedMessage[]>(
      (seen, { messages, state }) => withoutMedia(seen.concat(messages), state.droppedMedia),
      [],
    ),
    dropped,
    prefix: prefixOf(kept, own),
    thread: (isUnchanged ? own.thread : followsLast && last.thread) || newThread,
  };
}

/** Whether a conversation is all of these agents' runs. A key that is limited to them may reach no other. */
export const isOfAgents = (exchanges: Exchange[], agents: string[]) =>
  exchanges.every(({ entries }) =>
    agents.includes(entries.find((entry) => entry.type === "start")?.agent ?? ""),
  );
