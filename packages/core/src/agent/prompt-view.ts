import type { CompactedContext, Message } from "@runlease/contract";
import { isServerCall, isServerResult, isThinking, textBlock } from "@runlease/contract";
import type { AgentState } from "../journal/agent-state.js";
import { withoutCitations } from "../journal/citations.js";
import type { Part } from "../journal/compacted.js";
import { arrange } from "../journal/compacted.js";
import { sizeOfMessages } from "../usage/call-plan.js";
import type { Context } from "./context.js";

/** A prompt in the pieces that compaction treats differently. */
export interface PromptView {
  context: Pick<Context, "opening" | "earlier">;
  /** As they are sent: the conversation's earlier runs and the opening message, and then the run's own messages. */
  preamble: Part[];
  own: Message[];
  compacted: CompactedContext | undefined;
  /** The ids of the calls whose result is a person's words. */
  decided: string[];
  /** Of the system prompt and the tools. */
  setupTokens: number;
  /** Of what people said in the turns that are already summarised. */
  wordsTokens: number;
  /** The most that a reply may have, and the part of that which is set aside for thinking. */
  reply: { maxTokens: number; thinkingTokens: number };
  /** Summaries of this prompt that could not be used. */
  failedSummaries: number;
}

/** A guess from the bytes. The provider's counts say how far off it is, and its callers scale by that. */
export const tokensIn = (messages: Message[]) => sizeOfMessages(messages).likely;

export const sizeOfParts = (parts: Part[]) => tokensIn(parts.flatMap(({ messages }) => messages));

/** `messages` are the last that the context gave. */
export function viewOf(
  context: Context,
  state: AgentState,
  messages: Message[],
  { setupTokens, reply }: Pick<PromptView, "setupTokens" | "reply">,
): PromptView {
  const { preamble } = context;
  const { compacted, decided = [] } = state;
  const own = messages.slice(preamble.reduce((sum, part) => sum + part.messages.length, 0));
  const words = compacted?.recap?.own?.words.map(textBlock) ?? [];
  const wordsTokens = tokensIn([{ role: "user", content: words }]);
  return {
    context,
    preamble,
    own,
    compacted,
    decided,
    setupTokens,
    wordsTokens,
    reply,
    failedSummaries: state.failedSummaries?.count ?? 0,
  };
}

/** Thinking is bound to all that came before it, and a citation to its source's place. */
export const unbound = (messages: Message[]) =>
  messages.map(({ role, content }) =>
    withoutCitations({ role, content: content.filter((block) => !isThinking(block)) }),
  );

/** Of the whole prompt after a compaction. */
export function sizeOfContext(
  { context: { earlier, opening }, setupTokens }: PromptView,
  compacted: CompactedContext,
) {
  const preamble = arrange(earlier.parts, opening, compacted, earlier.ids).flatMap(
    ({ messages }) => messages,
  );
  return setupTokens + tokensIn(unbound(preamble)) + tokensIn(compacted.messages);
}

/** Where a run's own messages can be split: before a reply, with no call of a server tool open. */
export function turnStarts(own: Message[]): number[] {
  let open = 0;
  return own.flatMap(({ role, content }, at) => {
    const isStart = role === "assistant" && own[at - 1]?.role !== "assistant" && open === 0;
    open += content.filter(isServerCall).length - content.filter(isServerResult).length;
    return isStart ? at : [];
  });
}
