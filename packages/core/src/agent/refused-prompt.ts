import type { Block, FaultEntry, Message } from "@runlease/contract";
import { isThinking } from "@runlease/contract";
import { isLinked, mediaDigest, mediaIn } from "../journal/media.js";
import type { Blame, Prompt } from "./model.js";

export type PromptChange = Pick<
  FaultEntry,
  "dropsOutputSchema" | "thread" | "dropsMedia" | "maxTokens" | "dropsContainer"
>;

export interface RefusedCall {
  prompt: Prompt;
  maxTokens: number;
  /** Attachments that the model has yet to see. Its answer would be worthless without them. */
  unseen: Block[];
  newThread: string;
}

const hasThinking = (messages: Message[]) => messages.some(({ content }) => content.some(isThinking));

/** The block that the provider named. If it named none, the likeliest ones that are left. */
function blamedMedia(
  { prompt: { messages }, unseen }: RefusedCall,
  blame: Extract<Blame, { part: "media" }>,
): Block[] {
  const [messageAt = -1, blockAt = -1, partAt = -1] = blame.path;
  const block = messages[messageAt]?.content[blockAt];
  const part = Array.isArray(block?.content) ? (block.content[partAt] as Block | undefined) : undefined;
  const mediaOf = (some: Message[]) => some.flatMap(({ content }) => mediaIn(content));
  const all = mediaOf(messages);
  const linked = all.filter(isLinked);
  const candidates = [
    mediaIn([part ?? block ?? []].flat()),
    ...(blame.isDownload ? [linked.filter((media) => !unseen.includes(media)), linked] : []),
    mediaOf(messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)),
    linked,
  ];
  return candidates.find((media) => media.length > 0) ?? all;
}

/** What to leave out so that the provider takes the prompt. Each change removes something, so they cannot go on for ever. */
export function changeFor(blame: Blame | undefined, call: RefusedCall): PromptChange | undefined {
  const { prompt, newThread } = call;
  const { messages } = prompt;
  switch (blame?.part) {
    case "output-schema":
      return prompt.outputSchema && { dropsOutputSchema: true };
    case "thinking":
      return hasThinking(messages) ? { thread: newThread } : undefined;
    case "container":
      return prompt.container ? { dropsContainer: true } : undefined;
    case "max-tokens":
      return blame.limit && blame.limit < call.maxTokens ? { maxTokens: blame.limit } : undefined;
    case "media": {
      const dropsMedia = [...new Set(blamedMedia(call, blame).map(mediaDigest))];
      const isDropped = (media: Block) => dropsMedia.includes(mediaDigest(media));
      if (dropsMedia.length === 0 || call.unseen.some(isDropped)) return undefined;
      // Thinking is bound to all that came before it.
      const later = messages.slice(messages.findIndex(({ content }) => mediaIn(content).some(isDropped)));
      return { dropsMedia, thread: hasThinking(later) ? newThread : undefined };
    }
    default:
      return undefined;
  }
}
