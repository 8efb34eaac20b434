import type { InSpace, Label, Message, Session, SessionImport, SessionsClient } from "@runlease/contract";
import {
  MAX_BODY_BYTES,
  ownedName,
  parseInput,
  RunleaseError,
  sessionImportSchema,
  withinSize,
} from "@runlease/contract";
import { conversationMessages } from "../../journal/history.js";
import { importedExchanges } from "../../journal/imported.js";
import { plainMessage } from "../../journal/transcript.js";
import type { Store } from "../../redis/store.js";
import { replaceSession } from "./replace-session.js";
import { readSession } from "./stored-sessions.js";

export const sessionNotFound = (space: string, id: string) =>
  new RunleaseError("NOT_FOUND", `The space "${space}" has no conversation "${id}".`);

export class RedisSessionsClient implements SessionsClient {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  async get(sessionId: string, options?: InSpace): Promise<Session> {
    const { space, id } = ownedName(sessionId, options);
    const { exchanges, label } = await readSession(this.#store, { space, session: id }, { isWhole: true });
    if (exchanges.length === 0) throw sessionNotFound(space, id);
    const messages = exchanges.flatMap((exchange) => conversationMessages(exchange)).map(plainMessage);
    return { sessionId: id, space, messages, ...(label.length > 0 && { label }) };
  }

  async put(sessionId: string, session: SessionImport, options?: InSpace): Promise<Session> {
    const { messages, label } = parseInput(
      sessionImportSchema,
      withinSize(session, MAX_BODY_BYTES, "The conversation"),
    );
    await this.#replace(sessionId, options, { exchanges: importedExchanges(messages), label });
    return this.get(sessionId, options);
  }

  async delete(sessionId: string, options?: InSpace): Promise<void> {
    await this.#replace(sessionId, options);
  }

  async #replace(sessionId: string, options?: InSpace, from?: { exchanges: Message[][]; label?: Label }) {
    const { space, id } = ownedName(sessionId, options);
    const status = await replaceSession(this.#store, { space, session: id }, from);
    if (status === "missing") throw sessionNotFound(space, id);
    if (status === "busy") {
      throw new RunleaseError(
        "CONFLICT",
        `The session "${id}" has a live run. Wait for it, or cancel it first.`,
      );
    }
  }
}
