import { z } from "zod";
import { conversationMessages, failedUnanswered } from "../journal/history.js";
import { importedExchanges, importedMessageSchema } from "../journal/imported.js";
import type { Message } from "../journal/messages.js";
import { plainMessage } from "../journal/transcript.js";
import { type Label, labelSchema } from "../policy/confidentiality.js";
import { RunleaseError } from "../run/errors.js";
import { parseInput } from "../run/input.js";
import { readSession, replaceSession } from "../store/sessions.js";
import type { Store } from "../store/store.js";
import { type InSpace, ownedName } from "./queries.js";

const MAX_IMPORTED_MESSAGES = 5000;

export const sessionImportSchema = z.strictObject({
  messages: z.array(importedMessageSchema).min(1).max(MAX_IMPORTED_MESSAGES),
  label: labelSchema.optional().describe("The confidentiality of the conversation."),
  sessionId: z.string().optional().describe("Ignored, so that an export can be imported as it is."),
  space: z.string().optional().describe("Ignored too."),
});

export type SessionImport = z.input<typeof sessionImportSchema>;

export interface Session {
  sessionId: string;
  space: string;
  messages: Message[];
  label?: Label;
}

export const sessionNotFound = (space: string, id: string) =>
  new RunleaseError("NOT_FOUND", `The space "${space}" has no conversation "${id}".`);

export class SessionsClient {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** The conversation of the session's finished runs. */
  async get(sessionId: string, options?: InSpace): Promise<Session> {
    const { space, id } = ownedName(sessionId, options);
    const { exchanges: stored, label } = await readSession(this.#store, { space, session: id });
    const exchanges = stored.filter((exchange) => !failedUnanswered(exchange));
    if (exchanges.length === 0) throw sessionNotFound(space, id);
    const messages = exchanges.flatMap((exchange) => conversationMessages(exchange)).map(plainMessage);
    return { sessionId: id, space, messages, ...(label.length > 0 && { label }) };
  }

  /** Replaces the conversation. */
  async put(sessionId: string, session: SessionImport, options?: InSpace): Promise<Session> {
    const { messages, label } = parseInput(sessionImportSchema, session);
    await this.#replace(sessionId, options, { exchanges: importedExchanges(messages), label });
    return this.get(sessionId, options);
  }

  /** Erases the conversation, and the runs that hold its text. */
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
