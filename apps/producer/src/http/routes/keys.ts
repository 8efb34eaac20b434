import { apiKeySchema, EVERY_SPACE, keySettingsSchema, newApiKeySchema, SCOPES } from "@runlease/contract";
import { z } from "zod";
import { needs } from "../../auth/guard.js";
import { covers, ofKey, ofNewKey, perItem } from "../../auth/space-rules.js";
import type { Routes } from "../context.js";
import { idParams } from "../input.js";
import { named, noContent } from "../shapes.js";

const tags = ["keys"];

export const keyRoutes: Routes = (api, { client: { keys }, callers }) => {
  api.get("/v1/caller", {
    config: needs([...SCOPES], perItem),
    schema: {
      operationId: "getCaller",
      summary: "Read what the caller's own key may do",
      tags,
      response: { 200: z.object(keySettingsSchema.shape).describe("Its name, spaces and scopes.") },
    },
    handler: async ({ caller: { name, spaces = [EVERY_SPACE], scopes } }) => ({ name, spaces, scopes }),
  });

  api.post("/v1/keys", {
    config: needs("admin", ofNewKey),
    schema: {
      operationId: "createKey",
      summary: "Make an API key",
      tags,
      body: keySettingsSchema,
      response: {
        201: newApiKeySchema.describe("The new key."),
        429: named("Error", "LIMIT_REACHED: there are too many keys."),
      },
    },
    handler: async ({ body }, reply) => reply.code(201).send(await keys.create(body)),
  });

  api.get("/v1/keys", {
    config: needs("admin", perItem),
    schema: {
      operationId: "listKeys",
      summary: "List the API keys that reach no further than the caller's",
      tags,
      response: { 200: z.object({ keys: z.array(apiKeySchema) }).describe("Newest first.") },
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
