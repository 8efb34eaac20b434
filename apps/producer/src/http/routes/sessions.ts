import type { SessionInfo } from "@runlease/contract";
import { inSpaceSchema, MAX_BODY_BYTES, sessionQuerySchema } from "@runlease/contract";
import { isSessionOf, sessionNotFound } from "@runlease/core/features";
import { byHandler, ofAgentsSession } from "../../auth/agent-rules.js";
import { sees } from "../../auth/callers.js";
import { needs } from "../../auth/guard.js";
import { inQuery, perItem } from "../../auth/space-rules.js";
import type { Routes } from "../context.js";
import { idParams } from "../input.js";
import { named, noContent } from "../shapes.js";

const ofSession = inQuery(sessionNotFound);
const common = { tags: ["sessions"], params: idParams, querystring: inSpaceSchema };
const busy = named("Error", "CONFLICT: the session has a live run.");

const sessionSchema = named("Session", "The conversation.");

export const sessionRoutes: Routes = (api, { store, client: { sessions } }) => {
  api.get("/v1/sessions", {
    config: needs("read", perItem, byHandler),
    schema: {
      operationId: "listSessions",
      summary: "List a space's conversations, the most recently used first",
      tags: common.tags,
      querystring: sessionQuerySchema,
      response: {
        200: named("SessionPage", "A page. There is more while it has a nextCursor, however short it is."),
      },
    },
    async handler({ query, caller }) {
      if (!sees(caller, query.space)) return { sessions: [] };
      const { agents } = caller;
      const page = await sessions.list(query);
      const reached: SessionInfo[] = [];
      for (const each of page.sessions)
        if (!agents || (await isSessionOf(store, { space: each.space, session: each.sessionId }, agents)))
          reached.push(each);
      return { ...page, sessions: reached };
    },
  });

  api.get("/v1/sessions/:id", {
    config: needs("read", ofSession, ofAgentsSession),
    schema: {
      operationId: "getSession",
      summary: "Export a conversation",
      ...common,
      response: { 200: sessionSchema },
    },
    handler: ({ params, query }) => sessions.get(params.id, query),
  });

  api.put("/v1/sessions/:id", {
    config: needs("admin", ofSession),
    bodyLimit: MAX_BODY_BYTES,
    schema: {
      operationId: "putSession",
      summary: "Import a conversation, in place of any that is stored",
      ...common,
      body: named("SessionImport"),
      response: { 200: sessionSchema, 409: busy },
    },
    handler: ({ params, query, body }) => sessions.put(params.id, body, query),
  });

  api.delete("/v1/sessions/:id", {
    config: needs("admin", ofSession),
    schema: {
      operationId: "deleteSession",
      summary: "Erase a conversation and its runs",
      ...common,
      response: { 204: noContent("Erased."), 409: busy },
    },
    async handler({ params, query }, reply) {
      await sessions.delete(params.id, query);
      return reply.code(204).send();
    },
  });
};
