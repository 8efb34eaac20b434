import { EVERY_SPACE, keySettingsSchema, parseInput, RunleaseError, SCOPES } from "@runlease/contract";
import { byHandler } from "../../auth/agent-rules.js";
import { needs } from "../../auth/guard.js";
import { covers, ofKey, ofNewKey, perItem } from "../../auth/space-rules.js";
import type { Routes } from "../context.js";
import { idParams } from "../input.js";
import { named, noContent } from "../shapes.js";

const tags = ["keys"];

export const keyRoutes: Routes = (api, { client: { keys }, callers }) => {
  api.get("/v1/caller", {
    config: needs([...SCOPES], perItem, byHandler),
    schema: {
      operationId: "getCaller",
      summary: "Read what the caller's own key may do",
      tags,
      response: {
        200: named("Caller", "Its name, spaces, scopes, agents and expiry."),
      },
    },
    handler: async ({ caller: { name, spaces = [EVERY_SPACE], scopes, agents, expiresAt } }) => ({
      name,
      spaces,
      scopes,
      agents,
      expiresAt,
    }),
  });

  api.post("/v1/keys", {
    config: needs("admin", ofNewKey),
    schema: {
      operationId: "createKey",
      summary: "Make an API key",
      tags,
      body: named("KeySettings"),
      response: {
        201: named("NewApiKey", "The new key."),
        429: named("Error", "LIMIT_REACHED: there are too many keys."),
      },
    },
    async handler({ body, caller }, reply) {
      const { expiresAt } = parseInput(keySettingsSchema, body);
      if (caller.expiresAt && !(expiresAt && Date.parse(expiresAt) <= Date.parse(caller.expiresAt))) {
        throw new RunleaseError(
          "FORBIDDEN",
          `expiresAt: this key can make no key that outlasts it. Give a time up to ${caller.expiresAt}.`,
        );
      }
      return reply.code(201).send(await keys.create(body));
    },
  });

  api.get("/v1/keys", {
    config: needs("admin", perItem),
    schema: {
      operationId: "listKeys",
      summary: "List the API keys that reach no further than the caller's",
      tags,
      response: { 200: named("KeyList", "Newest first.") },
    },
    handler: async ({ caller }) => ({
      keys: (await keys.list()).keys.filter(({ spaces }) => covers(caller, spaces)),
    }),
  });

  api.delete("/v1/keys/:id", {
    config: needs("admin", ofKey),
    schema: {
      operationId: "deleteKey",
      summary: "Revoke an API key",
      tags,
      params: idParams,
      response: { 204: noContent("Every producer refuses it within five seconds.") },
    },
    async handler({ params }, reply) {
      await keys.delete(params.id);
      callers.forget(params.id);
      return reply.code(204).send();
    },
  });
};
