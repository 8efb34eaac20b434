import { usageQuerySchema } from "@runlease/contract";
import { readUsage } from "@runlease/core/features";
import { byHandler } from "../../auth/agent-rules.js";
import { needs } from "../../auth/guard.js";
import { perItem } from "../../auth/space-rules.js";
import type { Routes } from "../context.js";
import { named } from "../shapes.js";

export const usageRoutes: Routes = (api, { store }) => {
  api.get("/v1/usage", {
    config: needs("read", perItem, byHandler),
    schema: {
      operationId: "getUsage",
      summary: "Read the ledger: what was spent and saved",
      tags: ["fleet"],
      querystring: usageQuerySchema,
      response: {
        200: named("Ledger", "Of the spaces and agents that the key reaches."),
      },
    },
    handler: ({ query, caller }) => readUsage(store, query, caller),
  });
};
