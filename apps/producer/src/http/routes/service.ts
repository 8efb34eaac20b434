import { ping } from "@runlease/core/redis";
import { z } from "zod";
import { PUBLIC } from "../../auth/guard.js";
import { prefixOf } from "../addresses.js";
import type { Routes } from "../context.js";
import { named } from "../shapes.js";

const tags = ["service"];

export const serviceRoutes: Routes = (api, { store }) => {
  api.get("/healthz", {
    config: PUBLIC,
    exposeHeadRoute: true,
    schema: {
      operationId: "getHealth",
      summary: "Whether the process is alive",
      tags,
      response: { 200: named("Health", "It is, whatever the state of Redis.") },
    },
    handler: async () => ({ status: "ok" }),
  });

  api.get("/readyz", {
    config: PUBLIC,
    exposeHeadRoute: true,
    schema: {
      operationId: "getReadiness",
      summary: "Whether it can serve requests",
      tags,
      response: { 200: named("Health", "Every shard has just answered.") },
    },
    async handler() {
      await ping(store);
      return { status: "ready" };
    },
  });

  api.get("/openapi.json", {
    config: PUBLIC,
    schema: {
      operationId: "getOpenApi",
      summary: "This document",
      tags,
      response: { 200: z.unknown().meta({ type: "object", description: "OpenAPI 3.1." }) },
    },
    async handler(request) {
      const url = prefixOf(request);
      return url ? { ...api.swagger(), servers: [{ url }] } : api.swagger();
    },
  });
};
