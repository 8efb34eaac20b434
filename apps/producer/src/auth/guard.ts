import type { Scope } from "@runlease/contract";
import { RunleaseError } from "@runlease/contract";
import { isChatToken } from "@runlease/core/features";
import type { Store } from "@runlease/core/redis";
import type { FastifyInstance } from "fastify";
import type { AgentRule } from "./agent-rules.js";
import { notForAgents } from "./agent-rules.js";
import type { Caller, Callers } from "./callers.js";
import { hasScope, NOBODY } from "./callers.js";
import { isOriginAllowed } from "./cors.js";
import { refuseForeign } from "./loopback.js";
import type { SpaceRule } from "./space-rules.js";

export type Access = "public" | "end-user" | { scopes: Scope[]; space: SpaceRule; agent: AgentRule };

declare module "fastify" {
  interface FastifyContextConfig {
    access?: Access;
  }
  interface FastifyRequest {
    caller: Caller;
  }
}

/** A route's `config`. Of several scopes, any one will do. Without an agent rule, it refuses keys that are limited to agents. */
export const needs = (
  scope: Scope | Scope[],
  space: SpaceRule,
  agent = notForAgents,
): { access: Access } => ({
  access: { scopes: [scope].flat(), space, agent },
});
export const PUBLIC: { access: Access } = { access: "public" };
export const END_USER: { access: Access } = { access: "end-user" };

/** The one place where access is checked, for every route that is added after it. */
export function guardRoutes(app: FastifyInstance, callers: Callers, store: Store): void {
  app.decorateRequest("caller");

  app.addHook("onRoute", ({ method, url, config, schema }) => {
    if (!config?.access) {
      throw new Error(`${method} ${url} does not say who may call it. Give it config: needs(…) or PUBLIC.`);
    }
    // The test of access takes its routes from the OpenAPI document.
    if (schema?.hide && config.access !== "public") {
      throw new Error(`${method} ${url} needs a key, so it may not be hidden from the OpenAPI document.`);
    }
  });

  // Before the body is read, so that a stranger cannot make us hold one.
  app.addHook("onRequest", async (request, reply) => {
    request.caller = NOBODY;
    if (!callers.needsKeys) refuseForeign(request.headers, isOriginAllowed(reply));
    const { access } = request.routeOptions.config;
    if (access === "public") return;
    if (access === "end-user") {
      request.caller = await callers.identifyEndUser(request.headers.authorization);
      return;
    }
    // An end user is told of a wrong path as anyone else is.
    if (!access && isChatToken(request.headers.authorization?.split(" ").at(-1) ?? "")) return;
    request.caller = await callers.identify(request.headers.authorization);
    // Only the answer to an unknown route has no access.
    if (access && !access.scopes.some((scope) => hasScope(request.caller, scope))) {
      throw new RunleaseError(
        "FORBIDDEN",
        `This route needs a key with the scope "${access.scopes.join('" or "')}".`,
      );
    }
  });

  app.addHook("preHandler", async (request) => {
    // A body can take minutes to arrive, and the key may have been revoked meanwhile.
    const lapse = await callers.lapseOf(request.caller);
    if (lapse) throw lapse;
    const { access } = request.routeOptions.config;
    if (typeof access !== "object") return;
    const { spaces, agents } = request.caller;
    const refusal =
      (spaces && (await access.space(request, store))) ??
      (agents && (await access.agent(request, agents, store)));
    if (refusal) throw refusal;
  });
}
