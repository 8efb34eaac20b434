import type { CallList, CompactedContext, Message } from "@runlease/contract";
import type { AgentState, ThreadedMessage } from "./agent-state.js";
import { withoutCitations } from "./citations.js";
import { recapBlocks, stillCovers } from "./recap.js";
import { shedAll } from "./shed.js";

/** One run of a conversation, as the model sees it. It has no messages if a summary stands for it. */
export interface Part {
  messages: ThreadedMessage[];
  /** Those of the summary that it holds. */
  made?: CallList;
}

export const COVERED: Part = { messages: [] };

/** A run's messages after its opening, as the model sees them. */
export const ownMessages = ({
  messages,
  compacted,
}: Pick<AgentState, "messages" | "compacted">): ThreadedMessage[] =>
  compacted ? [...compacted.messages, ...messages.slice(compacted.from)] : messages;

/**
 * The conversation's earlier runs and then a run's opening message, after that run's compaction. `ids` are the
 * conversation's. A summary of runs that are no longer there stands only for the run's own turns.
 */
export function arrange(
  earlier: Part[],
  opening: Message[],
  compacted: Omit<CompactedContext, "messages"> | undefined,
  ids: string[],
): Part[] {
  if (!compacted) return [...earlier, { messages: opening }];
  const { recap, shedsEarlier } = compacted;
  const covered = recap && stillCovers(recap, ids) ? recap.earlier.count : 0;
  const parts = earlier.map((part, index) => {
    if (index < covered || part.messages.length === 0) return COVERED;
    return { ...part, messages: shedsEarlier ? shedAll(part.messages) : part.messages.map(withoutCitations) };
  });
  parts.push({ messages: opening });
  if (!recap || (covered === 0 && !recap.own)) return parts;

  const at = recap.own
    ? earlier.length
    : parts.findIndex(({ messages }, index) => messages.length > 0 || index === earlier.length);
  const [first, ...rest] = parts[at]?.messages ?? [];
  const said = first?.content ?? [];
  const content = recap.own ? [...said, ...recapBlocks(recap)] : [...recapBlocks(recap), ...said];
  return parts.with(at, { messages: [{ role: "user", content }, ...rest], made: recap.made });
}
