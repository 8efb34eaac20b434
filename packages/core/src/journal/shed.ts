import type { Block, Message } from "@runlease/contract";
import { isServerCall, isServerResult, leastBytes, shorten, textBlock } from "@runlease/contract";
import { withoutCitations } from "./citations.js";
import { mediaIn, replaceMedia } from "./media.js";
import { callerOf, withoutCaller } from "./server-calls.js";

// The wording here is part of the stored format, since later thinking is bound to it.
const RESULT_NOTE = "[This result was removed to save room. The call was made.]";
const IMAGE_NOTE = textBlock("[An image was removed to save room.]");

/** Shedding a result this short frees next to nothing, and it is often an id or a confirmation. */
const SHORT_BYTES = 400;

const isLong = (result: Block) =>
  mediaIn([result]).length > 0 || leastBytes(result.content, SHORT_BYTES) > SHORT_BYTES;

/** A tool search's result is what keeps the tools that it found loaded. */
const isResult = (block: Block) =>
  block.type === "tool_result" ||
  (isServerResult(block) && !callerOf(block) && block.type !== "tool_search_tool_result");

/** The ids of the calls whose results could be shed, oldest first. */
export const resultIds = (messages: Message[]) =>
  messages.flatMap(({ content }) => content.filter(isResult).map((result) => result.tool_use_id));

function shedBlock(block: Block, ids: Set<unknown>): Block[] {
  if (block.type === "tool_result")
    return [ids.has(block.tool_use_id) && isLong(block) ? { ...block, content: RESULT_NOTE } : block];
  // The provider takes no result but its own, so its call goes too, with the calls that this one made.
  const isInner = ids.has(callerOf(block));
  if (isServerResult(block)) return isInner || ids.has(block.tool_use_id) ? [] : [block];
  if (!isServerCall(block)) return [isInner ? withoutCaller(block) : block];
  if (!isInner && !ids.has(block.id)) return [block];
  const call = `${block.name} ${shorten(JSON.stringify(block.input), SHORT_BYTES)}`;
  return [textBlock(`[The result of ${call} was removed to save room.]`)];
}

/** The messages with a note in place of the results of these calls. */
export const shedResults = <Kind extends Message>(messages: Kind[], ids: Set<unknown>): Kind[] =>
  messages
    .map((message) => ({ ...message, content: message.content.flatMap((block) => shedBlock(block, ids)) }))
    .filter(({ content }) => content.length > 0);

/** An earlier run of the conversation, without its results and its images. */
export const shedAll = <Kind extends Message>(messages: Kind[]): Kind[] =>
  shedResults(messages, new Set(resultIds(messages))).map((message) =>
    replaceMedia(withoutCitations(message), (media) => (media.type === "image" ? IMAGE_NOTE : media)),
  );
