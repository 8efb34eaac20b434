import { inSpaceSchema, nameSchema, RunleaseError } from "@runlease/contract";
import { z } from "zod";
import { needs } from "../../auth/guard.js";
import { inQuery } from "../../auth/space-rules.js";
import type { Routes } from "../context.js";
import { named } from "../shapes.js";

const unknownSpace = (space: string) => new RunleaseError("NOT_FOUND", `This key knows no space "${space}".`);

export const userRoutes: Routes = (api, { client: { users } }) => {
  api.delete("/v1/users/:userId", {
    config: needs("admin", inQuery(unknownSpace)),
    schema: {
      operationId: "eraseUser",
      summary: "Cancel and erase a user's runs and conversations, in the archive too",
      tags: ["users"],
      params: z.object({ userId: nameSchema }),
      querystring: inSpaceSchema,
      response: { 200: named("Erasure", "All is gone. The counts are 0 for a user who had nothing.") },
    },
    handler: ({ params, query }) => users.delete(params.userId, query),
  });
};
