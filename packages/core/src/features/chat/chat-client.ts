import type {
  ChatChunk,
  ChatClient,
  ChatInput,
  ChatQuery,
  TokenSettings,
  TokensClient,
} from "@runlease/contract";
import type { Deployment } from "../callbacks/deployment.js";
import { hidingInside } from "./chat-errors.js";
import { createToken } from "./creating-tokens.js";
import type { Chunks } from "./following.js";
import { resumeChat } from "./following.js";
import { chatMessages } from "./history.js";
import { cancelChat, sendChat } from "./sending.js";
import type { Chat } from "./stored-tokens.js";
import { openChat } from "./stored-tokens.js";

export class RedisTokensClient implements TokensClient {
  readonly #store: Deployment;

  constructor(store: Deployment) {
    this.#store = store;
  }

  create(settings: TokenSettings) {
    return createToken(this.#store, settings);
  }
}

export class RedisChatClient implements ChatClient {
  readonly #store: Deployment;

  constructor(store: Deployment) {
    this.#store = store;
  }

  send(token: string, message: ChatInput, options: { signal?: AbortSignal } = {}) {
    return this.#chunks(
      token,
      async (chat) => (await sendChat(this.#store, chat, message)).chunks,
      options.signal,
    );
  }

  stream(token: string, options: { signal?: AbortSignal } = {}) {
    return this.#chunks(token, (chat) => resumeChat(this.#store, chat), options.signal);
  }

  messages(token: string, query?: ChatQuery) {
    return this.#with(token, (chat) => chatMessages(this.#store, chat, query));
  }

  cancel(token: string) {
    return this.#with(token, (chat) => cancelChat(this.#store, chat));
  }

  #with<Result>(token: string, use: (chat: Chat) => Promise<Result>) {
    return openChat(this.#store, token).then(use).catch(hidingInside);
  }

  async *#chunks(
    token: string,
    find: (chat: Chat) => Promise<Chunks | undefined>,
    signal?: AbortSignal,
  ): AsyncGenerator<ChatChunk> {
    if (signal?.aborted) return;
    try {
      yield* (await this.#with(token, find))?.(signal) ?? [];
    } catch (error) {
      hidingInside(error);
    }
  }
}
