import { nameSchema } from "@runlease/contract";
import { z } from "zod";
import { needs } from "../../auth/guard.js";
import { inPath } from "../../auth/space-rules.js";
import type { Routes } from "../context.js";
import { named } from "../shapes.js";

const common = {
  tags: ["spaces"],
  params: z.object({ space: nameSchema }),
  response: { 200: named("Space", "The space's settings and load.") },
};

export const spaceRoutes: Routes = (api, { client: { spaces } }) => {
  api.get("/v1/spaces/:space", {
    config: needs("read", inPath),
    schema: { operationId: "getSpace", summary: "Read a space", ...common },
    handler: ({ params }) => spaces.get(params.space),
  });

  api.put("/v1/spaces/:space", {
    config: needs("admin", inPath),
    schema: {
      operationId: "putSpace",
      summary: "Replace all of a space's settings",
      ...common,
      body: named("SpaceSettings"),
    },
    handler: ({ params, body }) => spaces.put(params.space, body),
  });
};
