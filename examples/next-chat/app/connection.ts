import type { UIMessage } from "ai";
import { DefaultChatTransport } from "ai";
import type { ChatToken } from "runlease-http";
import { createClient } from "runlease-http";

const EARLY_MS = 60_000;

async function newToken(): Promise<ChatToken & { url: string }> {
  const response = await fetch("/api/token", { method: "POST" });
  if (!response.ok) throw new Error("No token was given.");
  return response.json();
}

/** The browser talks to the producer itself, with a token that it renews in time. */
export async function connect() {
  let current = await newToken();
  async function token() {
    if (Date.parse(current.expiresAt) - Date.now() < EARLY_MS) current = await newToken();
    return current.token;
  }
  const { chat } = createClient({ url: current.url });
  return {
    transport: new DefaultChatTransport({
      api: `${current.url}/v1/chat`,
      headers: async () => ({ authorization: `Bearer ${await token()}` }),
    }),
    history: async () => (await chat.messages(await token())).messages as UIMessage[],
    cancel: async () => chat.cancel(await token()),
  };
}

export type Connection = Awaited<ReturnType<typeof connect>>;
