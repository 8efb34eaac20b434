import { agentNameSchema } from "@runlease/contract";
import { RedisAgentsClient } from "@runlease/core/features";
import { z } from "zod";
import { byHandler } from "../../auth/agent-rules.js";
import { needs } from "../../auth/guard.js";
import { perItem, wholeFleet } from "../../auth/space-rules.js";
import type { Routes } from "../context.js";
import { named, noContent } from "../shapes.js";

const tags = ["agents"];
const params = z.object({ name: agentNameSchema });
// Agents belong to no space, and whoever submits to one needs its schemas.
const config = needs(["read", "submit"], perItem, byHandler);

export const agentRoutes: Routes = (api, { store, client }) => {
  api.get("/v1/agents", {
    config,
    schema: {
      operationId: "listAgents",
      summary: "List the published agents, each at its current version",
      tags,
      response: { 200: named("AgentList", "By name.") },
    },
    handler: ({ caller }) => new RedisAgentsClient(store, caller.agents).list(),
  });

  api.get("/v1/agents/:name", {
    config,
    schema: {
      operationId: "getAgent",
      summary: "Read an agent, with its versions",
      tags,
      params,
      response: { 200: named("AgentDetails", "The agent.") },
    },
    handler: ({ params: { name }, caller }) => new RedisAgentsClient(store, caller.agents).get(name),
  });

  api.delete("/v1/agents/:name", {
    config: needs("admin", wholeFleet),
    schema: {
      operationId: "deleteAgent",
      summary: "Forget an agent, and keep its runs",
      tags,
      params,
      response: {
        204: noContent("It is deleted."),
        409: named("Error", "CONFLICT: a live worker holds it."),
      },
    },
    async handler({ params: { name } }, reply) {
      await client.agents.delete(name);
      return reply.code(204).send();
    },
  });
};
