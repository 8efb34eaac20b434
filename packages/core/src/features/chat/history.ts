import type { ChatMessage, ChatPage, ChatPart, Message } from "@runlease/contract";
import { chatQuerySchema, parseInput } from "@runlease/contract";
import type { Store } from "../../redis/store.js";
import type { ChatRun } from "./chat-runs.js";
import { answering, readChatRuns } from "./chat-runs.js";
import type { ChatEvent, ToolChunk } from "./projection.js";
import { answerId, ChatProjection, textOf } from "./projection.js";
import type { Chat } from "./stored-tokens.js";

const plain = (id: string, role: ChatMessage["role"], text: string): ChatMessage => ({
  id,
  role,
  parts: text ? [{ type: "text", text }] : [],
});

function addCall(parts: ChatPart[], chunk: ToolChunk) {
  const { toolCallId, providerExecuted } = chunk;
  if (chunk.type === "tool-input-available") {
    const { toolName, input } = chunk;
    parts.push({ type: `tool-${toolName}`, toolCallId, state: "input-available", input, providerExecuted });
    return;
  }
  const part = parts.findLast((each) => "toolCallId" in each && each.toolCallId === toolCallId);
  Object.assign(
    part ?? {},
    chunk.type === "tool-output-error"
      ? { state: "output-error", errorText: chunk.errorText }
      : { state: "output-available", output: chunk.output },
  );
}

/** The messages that the AI SDK would have made of the same run's stream. The last is an answer, maybe empty. */
function messagesOf({ opening, journal, outcome }: ChatRun): ChatMessage[] {
  const projection = new ChatProjection();
  const events: ChatEvent[] = [
    { type: "message", ...opening },
    ...journal.flatMap(projection.add, projection),
  ];
  if (outcome && outcome !== "completed") events.push(...projection.end(outcome));
  const messages: ChatMessage[] = [];
  let parts: ChatPart[] = [];
  for (const event of events) {
    if (event.type === "message") {
      parts = [];
      messages.push(plain(event.id, "user", event.text), {
        id: answerId(event.id),
        role: "assistant",
        parts,
      });
    } else if (event.type === "text") parts.push({ ...event, state: "done" });
    else if (event.type === "retraction")
      parts.splice(
        parts.findLastIndex(({ type }) => type === "text"),
        1,
      );
    else if ("toolCallId" in event) addCall(parts, event);
    else parts.push(event);
  }
  return messages;
}

const imported = ({ opening }: ChatRun, messages: Message[]) =>
  messages.map(({ role, content }, index) => plain(`${opening.id}-${index}`, role, textOf(content)));

export async function chatMessages(store: Store, chat: Chat, query: unknown = {}): Promise<ChatPage> {
  const { cursor } = parseInput(chatQuerySchema, query);
  const { runs, from } = await readChatRuns(store, chat, cursor === undefined ? undefined : Number(cursor));
  const underWay = answering(runs);
  const messages = runs.flatMap((run) => {
    const [first] = run.journal;
    if (first?.type === "import") return imported(run, first.messages);
    // A resumed stream gives that answer from its start.
    return run === underWay ? messagesOf(run).slice(0, -1) : messagesOf(run);
  });
  return {
    messages: messages.filter(({ parts }) => parts.length > 0),
    ...(from > 0 && { nextCursor: String(from) }),
  };
}
