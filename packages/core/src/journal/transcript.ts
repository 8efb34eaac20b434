import type { Block, Entry, Message, Opening } from "@runlease/contract";
import { isThinking } from "@runlease/contract";
import type { AgentState, CallState, ThreadedMessage } from "./agent-state.js";
import { resultBlock } from "./calls.js";
import { citesDocument, withoutCitations } from "./citations.js";
import { openingMessage } from "./opening.js";
import { replay } from "./state.js";

/** One run's part of a conversation, or an imported part, which has no request. */
export interface Exchange {
  id: string;
  request?: Opening;
  attachments: Block[];
  entries: Entry[];
}

function danglingResult({ callId, idempotencyKey, childRef, awaits }: CallState) {
  if (awaits?.kind === "timer")
    return resultBlock({ callId, content: "The run ended during this wait.", isError: true });
  const content =
    idempotencyKey || childRef
      ? "The run ended during this call. It may or may not have had its effect."
      : "The run ended before this call, so it was not run.";
  return resultBlock({ callId, content, isError: true });
}

/** The messages so far. When `closed`, calls that never got a result are answered, so that more can follow. */
export function exchangeMessages(exchange: Exchange, closed: boolean, state = replay(exchange.entries)) {
  const opening = exchange.request
    ? [openingMessage(exchange.request, exchange.attachments, state.form)]
    : [];
  return [...opening, ...state.messages, ...unfinishedMessage(state, closed)] as ThreadedMessage[];
}

function unfinishedMessage({ calls, heldSteering }: AgentState, closed: boolean): Message[] {
  if (calls.length === 0 || !closed) return [];
  const results = calls.map((call) => call.result ?? danglingResult(call));
  return [{ role: "user", content: [...results, ...heldSteering] }];
}

export const plainMessage = ({ role, content }: Message): Message => ({ role, content });

/**
 * A message as the provider may be sent it: thinking from another thread saw another history, and goes. So do
 * its citations of documents, which point to them by their place.
 */
export function inThread(message: ThreadedMessage, thread: string | undefined): Message {
  if (message.thread === thread || message.role === "user") return plainMessage(message);
  const rest = { role: message.role, content: message.content.filter((block) => !isThinking(block)) };
  return rest.content.some(citesDocument) ? withoutCitations(rest) : rest;
}
