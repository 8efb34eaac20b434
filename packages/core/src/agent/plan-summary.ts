import type { Block, CompactedContext, Message } from "@runlease/contract";
import { isText, isToolUse, textBlock } from "@runlease/contract";
import { digestOfIds } from "../journal/recap.js";
import { unansweredIn } from "../journal/server-calls.js";
import { callsIn, joinCalls } from "./call-list.js";
import { quoted } from "./cut.js";
import { REPAIR_INTRO } from "./next-step.js";
import type { PromptView } from "./prompt-view.js";
import { tokensIn, turnStarts } from "./prompt-view.js";

/** Thinking counts toward a reply's length, so there is far more room than the summary is asked to take. */
const REPLY_TOKENS = 8192;
const WORDS = { least: 60, most: 2000 };
const CALL_LIST_CHARS = { least: 1000, most: 64_000 };

export interface SummaryPlan {
  kind: "summary";
  /** What to send, ending with the request for a summary. */
  messages: Message[];
  maxTokens: number;
  /** What the model is to see afterwards. */
  contextWith(summary: string): CompactedContext;
}

/** In the units of `tokensIn`. */
export interface SummaryTerms {
  window: number;
  /** For all that compaction can shrink. */
  room: number;
  /** The run's own messages, as they are to be kept. */
  kept: Message[];
  /** How many of those the summary may stand for, if it may stand for the opening message at all. */
  upTo?: number;
  /** How many of the conversation's earlier runs, if not all. */
  upToRuns?: number;
}

const within = ({ least, most }: typeof WORDS, value: number) =>
  Math.round(Math.max(least, Math.min(most, value)));

const request = (words: number) =>
  textBlock(
    "Stop here and write a summary of this conversation so far. It will replace the conversation, so you will go on from it alone. " +
      "Keep what has been asked, found, decided and done, with exact ids, figures and sources, and what is left to do. " +
      `Call no tool, and do not give the task's answer. Write only the summary, in at most ${words} words.`,
  );

const resultText = ({ content }: Block) => (typeof content === "string" ? content : JSON.stringify(content));

/** Steering, and what people answered or decided, word for word. */
function wordsIn(messages: Message[], decided: string[]): string[] {
  const calls = messages.flatMap(({ content }) => content.filter(isToolUse));
  return messages.flatMap(({ role, content }) =>
    (role === "user" ? content : []).flatMap((block) => {
      if (isText(block)) return block.text.startsWith(REPAIR_INTRO) ? [] : block.text;
      const call = calls.find(({ id }) => id === block.tool_use_id && decided.includes(id));
      return call
        ? `A person's answer to ${call.name} ${JSON.stringify(call.input)}:\n${resultText(block)}`
        : [];
    }),
  );
}

/** So many of the preamble's parts, and then so many of the run's own messages. */
interface Reach {
  parts: number;
  own: number;
}

/** Where a summary could end, shortest first. */
function reaches({ preamble, own, compacted }: PromptView, { upTo, upToRuns }: SummaryTerms): Reach[] {
  // A summary of the run's own turns is in its opening message, and the next one must take that in.
  const runs = compacted?.recap?.own ? [] : preamble.slice(0, upToRuns ?? -1);
  const isClosed = own.at(-1)?.role === "user" && unansweredIn(own).length === 0;
  const turns = [...turnStarts(own), ...(isClosed ? [own.length] : [])].filter(
    (at) => at > 0 && at <= (upTo ?? 0),
  );
  return [
    ...runs.flatMap(({ messages }, at) => (messages.length > 0 ? { parts: at + 1, own: 0 } : [])),
    ...turns.map((at) => ({ parts: preamble.length, own: at })),
  ];
}

function withRequest(messages: Message[], ask: Block): Message[] {
  const last = messages.at(-1);
  if (last?.role !== "user") return [...messages, { role: "user", content: [ask] }];
  return messages.with(-1, { role: "user", content: [...last.content, ask] });
}

/** A summary of as much of the prompt's start as one call can take. The rest is kept, for a further one if need be. */
export function planSummary(view: PromptView, terms: SummaryTerms): SummaryPlan | undefined {
  const { preamble, own, compacted, decided, context } = view;
  const { window, room, kept } = terms;
  const { reply, failedSummaries } = view;
  const maxTokens = Math.floor(Math.min(REPLY_TOKENS + reply.thinkingTokens, window / 4, reply.maxTokens));
  // A word is more than a token, and a summary that was cut off is asked for shorter.
  const ask = request(within(WORDS, Math.min(room / 16, maxTokens / 4, WORDS.most) / (1 + failedSummaries)));
  const budget = window - maxTokens - view.setupTokens - tokensIn([{ role: "user", content: [ask] }]);

  const all = reaches(view, terms);
  let [size, last] = [0, { parts: 0, own: 0 }];
  const fitting = all.filter((each) => {
    size += tokensIn(preamble.slice(last.parts, each.parts).flatMap(({ messages }) => messages));
    size += tokensIn(own.slice(last.own, each.own));
    last = each;
    return size <= budget;
  });
  const reach = fitting.at(-1) ?? all[0];
  if (!reach || budget <= 0) return undefined;

  const [parts, turns] = [preamble.slice(0, reach.parts), own.slice(0, reach.own)];
  const covered = [...parts.flatMap(({ messages }) => messages), ...turns];
  const listChars = within(CALL_LIST_CHARS, room / 2);
  const lists = [...parts, { messages: turns, made: undefined }].flatMap(({ messages, made }) => [
    ...(made ? [made] : []),
    callsIn(messages, listChars),
  ]);
  const ids = context.earlier.ids.slice(0, reach.parts);
  const { replies = 0, words = [] } = compacted?.recap?.own ?? {};
  const carried = {
    made: joinCalls(lists, listChars),
    earlier: { count: ids.length, digest: digestOfIds(ids), agents: context.earlier.agents },
    own:
      reach.own === 0
        ? undefined
        : {
            replies: replies + turns.filter(({ role }) => role === "assistant").length,
            words: [...words, ...wordsIn(turns, decided)],
          },
  };
  return {
    kind: "summary",
    messages: withRequest(fitting.length > 0 ? covered : [quoted(covered, budget * 0.8)], ask),
    maxTokens,
    contextWith: (text) => ({
      recap: { text, ...carried },
      shedsEarlier: compacted?.shedsEarlier,
      messages: kept.slice(reach.own),
    }),
  };
}
