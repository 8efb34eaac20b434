import type {
  InSpace,
  Session,
  SessionImport,
  SessionPage,
  SessionQuery,
  SessionsClient,
} from "@runlease/contract";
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
import type { Archived } from "../archive/anywhere.js";
import { checkErasable, eraseArchived, passOnDeletions } from "../archive/deleting.js";
import { listSessions } from "./listing.js";
import { replaceSession } from "./replace-session.js";
import { readSession } from "./stored-sessions.js";

export const sessionNotFound = (space: string, id: string) =>
  new RunleaseError("NOT_FOUND", `The space "${space}" has no conversation "${id}".`);

const busy = (id: string) =>
  new RunleaseError("CONFLICT", `The session "${id}" has a live run. Wait for it, or cancel it first.`);

export class RedisSessionsClient implements SessionsClient {
  readonly #store: Archived;

  constructor(store: Archived) {
    this.#store = store;
  }

  list(query?: SessionQuery): Promise<SessionPage> {
    return listSessions(this.#store, query);
  }

  async get(sessionId: string, options?: InSpace): Promise<Session> {
    const { space, id } = ownedName(sessionId, options);
    const { exchanges, label } = await readSession(this.#store, { space, session: id }, { isWhole: true });
    if (exchanges.length === 0) throw sessionNotFound(space, id);
    const messages = exchanges.flatMap((exchange) => conversationMessages(exchange)).map(plainMessage);
    return { sessionId: id, space, messages, ...(label.length > 0 && { label }) };
  }

  async put(sessionId: string, session: SessionImport, options?: InSpace): Promise<Session> {
    const { messages, label, userId } = parseInput(
      sessionImportSchema,
      withinSize(session, MAX_BODY_BYTES, "The conversation"),
    );
    const { space, id } = ownedName(sessionId, options);
    const from = { exchanges: importedExchanges(messages), label, userId };
    if ((await replaceSession(this.#store, { space, session: id }, from)) === "busy") throw busy(id);
    return this.get(sessionId, options);
  }

  async delete(sessionId: string, options?: InSpace): Promise<void> {
    const store = this.#store;
    const { space, id } = ownedName(sessionId, options);
    const shard = await store.shardOfSpace(space);
    await checkErasable(store, shard);
    const status = await replaceSession(store, { space, session: id });
    if (status === "busy") throw busy(id);
    const archived = await eraseArchived(store, { space, sessionId: id });
    if (store.archive) await passOnDeletions(store, shard, store.archive.db);
    if (status === "missing" && archived.length === 0) throw sessionNotFound(space, id);
  }
}
