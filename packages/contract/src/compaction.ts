import type { Message } from "./messages.js";

// These shapes are the stored format. A field may be added; none may change its meaning.

/** The tool calls that a summary stands in for. Our code keeps the list, so that the model cannot forget one. */
export interface CallList {
  /** Oldest first. `rest` is the arguments and the outcome. */
  calls: { name: string; rest: string }[];
  /** How many calls of each tool the list had no room for. */
  omitted: [name: string, count: number][];
  /** Those of the calls' ids that are too short to be random, so that a gateway which repeats one is noticed. */
  shortIds: string[];
}

/** A summary, with what is carried beside it. */
export interface Recap {
  text: string;
  made: CallList;
  /** It stands for the conversation's first `count` runs, for as long as their ids have this digest. */
  earlier: { count: number; digest: string; agents: string[] };
  /** It also stands for the run's own first `replies`. `words` are what people said meanwhile. */
  own?: { replies: number; words: string[] };
}

/** What the model sees in place of all that came before a compaction, apart from the run's opening message. */
export interface CompactedContext {
  recap?: Recap;
  /** The results and images of the conversation's earlier runs are left out too. */
  shedsEarlier?: boolean;
  /** The run's own. */
  messages: Message[];
}
