import type { Message } from "@runlease/contract";
import { isToolUse } from "@runlease/contract";
import { withoutMedia } from "../journal/media.js";
import type { AgentState, ThreadedMessage } from "../journal/state.js";
import { inThread } from "../journal/transcript.js";

type Source = Pick<AgentState, "messages" | "thread" | "droppedMedia">;

/**
 * What the model sees. The transcript, which is what happened, keeps what this leaves out. Each message is read
 * once, so that a turn late in a long run costs no more than an early one.
 */
export class Context {
  /** The id of each tool call in the messages last returned. */
  readonly callIds = new Set<string>();
  #messages: Message[] = [];
  #source: Source | undefined;

  /** The preamble is the session's history and the opening message. */
  constructor(readonly preamble: ThreadedMessage[] = []) {}

  messagesAt(state: Source): Message[] {
    const { thread, droppedMedia, messages } = state;
    const before = this.#source;
    const isExtension = before && before.thread === thread && before.droppedMedia === droppedMedia;
    const unread = isExtension ? messages.slice(before.messages.length) : [...this.preamble, ...messages];
    const added = withoutMedia(
      unread.map((message) => inThread(message, thread)),
      droppedMedia,
    );
    for (const { content } of added) for (const { id } of content.filter(isToolUse)) this.callIds.add(id);
    this.#source = state;
    this.#messages = isExtension ? this.#messages.concat(added) : added;
    return this.#messages;
  }
}
