import type { Block, Label, Message, Setup } from "@runlease/contract";
import { textBlock } from "@runlease/contract";
import { sha256 } from "../request/request-hash.js";
import type { AgentState, ThreadedMessage } from "./agent-state.js";
import type { Part } from "./compacted.js";
import { arrange, COVERED, ownMessages } from "./compacted.js";
import { replaceMedia, withoutMedia } from "./media.js";
import { stillCovers } from "./recap.js";
import { withoutAbandoned } from "./server-calls.js";
import { replay } from "./state.js";
import type { Exchange } from "./transcript.js";
import { exchangeMessages } from "./transcript.js";

/** A conversation as far as it had to be read. It is a list of its runs' own journals. */
export interface Conversation {
  /** The ids of its first runs, which were not read because a summary stands for them. */
  covered: string[];
  exchanges: Exchange[];
  /** The runs that it lists and that the reader has no use for: those that it retries, or that did nothing. */
  unwanted: string[];
  /** Of all its runs. "" stands for a run without one. */
  agents: string[];
  /** Of everything that its runs have seen. */
  label: Label;
}

/** What comes before a run in its conversation. */
export interface Earlier {
  ids: string[];
  /** One for each id. */
  parts: Part[];
  agents: string[];
  /** Where its last run ran code. */
  container?: string;
}

export const NO_EARLIER: Earlier = { ids: [], parts: [], agents: [] };

export interface History extends Earlier {
  /** The oldest exchanges, which no longer fit. */
  dropped: string[];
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
  hasFailed(exchange) && !replay(exchange.entries).hasSpoken;

const withoutImage = (media: Block) =>
  media.type === "image" ? textBlock("[An image was left out: the run failed before it was read.]") : media;

/** A finished run's part of its conversation. For the same reason, a failed run's unread images are left out. */
export function conversationMessages(
  exchange: Exchange,
  state = replay(exchange.entries),
): ThreadedMessage[] {
  const messages = withoutAbandoned(exchangeMessages(exchange, true, state));
  const read = hasFailed(exchange) ? messages.findLastIndex(isAssistant) : messages.length;
  return messages.map((message, index) => (index > read ? replaceMedia(message, withoutImage) : message));
}

/** Files are large as base64 and small as tokens, so their data counts for a tenth. */
export function conversationBytes(messages: unknown): number {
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

/** All but the messages that thinking blocks are bound to. */
export const setupText = (model: string | undefined, system: string | undefined, setup: Setup) =>
  JSON.stringify([model, system ?? setup.system, setup.tools, ...(setup.serverTools ?? [])]);

/** What a run notes of the conversation that it saw. */
export const historyPrefix = (setup: string, ids: string[], isLaterForm: boolean) =>
  sha256(JSON.stringify([setup, ids, ...(isLaterForm ? [true] : [])])).slice(0, 32);

type Past = Exchange & { state: AgentState };

/** The runs' messages as the last of them saw them, so that the cache and the thinking last into the next. */
function partsOf(covered: string[], past: Past[], ids: string[]): Part[] {
  let parts = covered.map(() => COVERED);
  for (const exchange of past) {
    const { state } = exchange;
    const { compacted, droppedMedia } = state;
    const seen =
      hasFailed(exchange) && !state.hasSpoken
        ? []
        : conversationMessages(exchange, { ...state, messages: ownMessages(state) });
    if (compacted) {
      parts = arrange(parts, seen.slice(0, 1), compacted, ids);
      parts.at(-1)?.messages.push(...seen.slice(1));
    } else parts.push({ messages: seen });
    // What a run dropped is gone from what it saw. A later run may bring the same file again.
    if (droppedMedia)
      parts = parts.map((part) => ({ ...part, messages: withoutMedia(part.messages, droppedMedia) }));
  }
  return parts;
}

/**
 * The conversation before a run. `setup` is all else that thinking blocks are bound to, and `own` is the run's state.
 * With `dropAboveBytes`, nothing is compacted, and the oldest runs go instead.
 */
export function planHistory(
  { covered, exchanges, agents }: Conversation,
  options: { setup: string; own: AgentState; dropAboveBytes?: number; newThread: string },
): History {
  const { setup, own, dropAboveBytes, newThread } = options;
  const idsOf = (past: Past[]) => [...covered, ...past.map(({ id }) => id)];
  // A release that knows only form 1 words the others' openings wrongly. It must not take their thread for its own.
  const prefixOf = (past: Past[], { form }: AgentState) => {
    const isLaterForm = form || covered.length > 0 || past.some(({ state }) => state.form);
    return historyPrefix(setup, idsOf(past), Boolean(isLaterForm));
  };
  const read = exchanges.map((exchange) => ({ ...exchange, state: replay(exchange.entries) }));
  const listed = idsOf(read);
  const all = read.map((past) => {
    const { compacted } = past.state;
    const isVoid =
      compacted &&
      (dropAboveBytes !== undefined || (compacted.recap && !stillCovers(compacted.recap, listed)));
    return isVoid ? { ...past, state: { ...past.state, compacted: undefined, thread: undefined } } : past;
  });
  const isUnchanged = own.history?.prefix === prefixOf(all, own);
  const dropped =
    isUnchanged || dropAboveBytes === undefined
      ? 0
      : countDropped(
          all.map((past) => conversationBytes(conversationMessages(past, past.state))),
          dropAboveBytes,
        );
  const kept = all.slice(dropped);
  const last = kept.at(-1)?.state;
  const followsLast = !own.history && last && last.history?.prefix === prefixOf(kept.slice(0, -1), last);
  const ids = idsOf(kept);
  return {
    ids,
    parts: partsOf(covered, kept, ids),
    agents,
    container: kept.findLast(({ state }) => state.container !== undefined)?.state.container ?? undefined,
    dropped: all.slice(0, dropped).map(({ id }) => id),
    prefix: prefixOf(kept, own),
    thread: (isUnchanged ? own.thread : followsLast && last.thread) || newThread,
  };
}

/** Whether a conversation is all of these agents' runs. A key that is limited to them may reach no other. */
export const isOfAgents = ({ agents }: Conversation, allowed: string[]) =>
  agents.every((agent) => allowed.includes(agent));
