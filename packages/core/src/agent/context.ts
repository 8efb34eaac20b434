import type { Message } from "@runlease/contract";
import { isToolUse } from "@runlease/contract";
import type { AgentState, ThreadedMessage } from "../journal/agent-state.js";
import { allCitable, isCitable } from "../journal/citations.js";
import type { Part } from "../journal/compacted.js";
import { arrange, ownMessages } from "../journal/compacted.js";
import type { Earlier } from "../journal/history.js";
import { NO_EARLIER } from "../journal/history.js";
import { withoutMedia } from "../journal/media.js";
import { withoutAbandoned } from "../journal/server-calls.js";
import { inThread } from "../journal/transcript.js";

type Source = Pick<AgentState, "messages" | "thread" | "droppedMedia" | "compacted" | "openServerCalls">;

/**
 * What the model sees. The transcript, which is what happened, keeps what this leaves out. Each message is read
 * once, so that a turn late in a long run costs no more than an early one.
 */
export class Context {
  /** The conversation's earlier runs and then the opening message, as in the messages last returned. */
  preamble: Part[] = [];
  /** Some document in it is to be cited. */
  hasCitations = false;
  /** The id of each tool call in the messages last returned, and in what their summary stands for. */
  callIds = new Set<string>();
  #messages: Message[] = [];
  #source: Source | undefined;

  constructor(
    readonly opening: Message[] = [],
    readonly earlier: Earlier = NO_EARLIER,
  ) {}

  messagesAt(state: Source): Message[] {
    const { thread, droppedMedia, compacted, messages } = state;
    const before = this.#source;
    const isExtension =
      before &&
      before.thread === thread &&
      before.droppedMedia === droppedMedia &&
      before.compacted === compacted &&
      before.openServerCalls.length === 0;
    if (!isExtension) this.#startOver(state);
    const unread = isExtension ? messages.slice(before.messages.length) : ownMessages(state);
    this.#source = state;
    this.#messages = this.#messages.concat(
      this.#read(withoutAbandoned(unread, state.openServerCalls), state),
    );
    return this.#messages;
  }

  #startOver(state: Source) {
    const parts = arrange(this.earlier.parts, this.opening, state.compacted, this.earlier.ids);
    this.hasCitations = parts.some(({ messages }) => messages.some(({ content }) => content.some(isCitable)));
    this.callIds = new Set(parts.flatMap(({ made }) => made?.shortIds ?? []));
    this.preamble = parts.map(({ messages, made }) => ({
      messages: this.#read(this.hasCitations ? messages.map(allCitable) : messages, state),
      made,
    }));
    this.#messages = this.preamble.flatMap(({ messages }) => messages);
  }

  #read(messages: ThreadedMessage[], { thread, droppedMedia }: Source): Message[] {
    for (const { content } of messages) for (const { id } of content.filter(isToolUse)) this.callIds.add(id);
    return withoutMedia(
      messages.map((message) => inThread(message, thread)),
      droppedMedia,
    );
  }
}
