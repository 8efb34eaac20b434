import type { UIMessage } from "ai";
import { AbstractChat, DefaultChatTransport } from "ai";
import { onCleanup } from "./cleanup.js";

/** What `useChat` keeps in React's state. */
class State {
  status = "ready" as const;
  error = undefined;
  constructor(public messages: UIMessage[]) {}
  pushMessage = (message: UIMessage) => this.messages.push(message);
  popMessage = () => this.messages.pop();
  replaceMessage = (index: number, message: UIMessage) => this.messages.splice(index, 1, message);
  snapshot = structuredClone;
}

class Chat extends AbstractChat<UIMessage> {}

/** A page as it loads: it reads the history, and gives it to the AI SDK's own chat and transport. */
export async function loadChatPage(url: string, token: string) {
  const headers = { authorization: `Bearer ${token}` };
  /** Every byte that the page has received. */
  const wire = { text: "" };
  const tapped: typeof fetch = async (...args) => {
    const response = await fetch(...args);
    const utf8 = new TextDecoder();
    const tap = new TransformStream({
      transform(bytes, out) {
        wire.text += utf8.decode(bytes, { stream: true });
        out.enqueue(bytes);
      },
    });
    return new Response(response.body?.pipeThrough(tap), response);
  };
  const { messages = [] } = await (await tapped(`${url}/v1/chat/any/messages`, { headers })).json();
  const data: any[] = [];
  const chat = new Chat({
    state: new State(messages),
    transport: new DefaultChatTransport({ api: `${url}/v1/chat`, headers, fetch: tapped }),
    onData: (part) => data.push(part),
  });
  onCleanup(() => chat.stop());
  return { chat, wire, data, shown: () => shown(chat.messages) };
}

/** Each message as a line, without the text that a `data-reset` takes back. */
export const shown = (messages: { role: string; parts: any[] }[]) =>
  messages.map(({ role, parts }) => {
    const kept = parts.filter(
      (part, at) => ![part, parts[at + 1]].some((each) => each?.type === "data-reset"),
    );
    return `${role}: ${kept.map(({ type, text, state }) => text ?? `[${[type, state].join(" ").trim()}]`).join(" ")}`;
  });
