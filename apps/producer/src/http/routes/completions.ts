import { complete } from "@runlease/core/features";
import { PUBLIC } from "../../auth/guard.js";
import type { Routes } from "../context.js";
import { named } from "../shapes.js";
export const completionRoutes: Routes = (api, { store }) => {
  api.post("/v1/completions", {
    // The token is the credential. It is in the body, which proxies do not log.
    config: PUBLIC,
    schema: {
      operationId: "completeCall",
      summary: "Give the outcome of a deferred tool call",
      tags: ["runs"],
      body: named("Completion"),
      response: {
        200: named("Completed", "The outcome is stored, or was already."),
        404: named("Error", "NOT_FOUND: no call has this token."),
        409: named("Error", "CONFLICT: it has another outcome, has timed out, or its run has ended."),
      },
    },
    handler: ({ body }) => complete(store, body),
  });
};
