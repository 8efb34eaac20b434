import swagger, { type SwaggerTransform } from "@fastify/swagger";
import { MAX_SMALL_BODY_BYTES } from "@runlease/contract";
import type { FastifyInstance } from "fastify";
import { jsonSchemaTransform } from "fastify-type-provider-zod";
import { z } from "zod";
import { namedSchemas } from "./shapes.js";

const failure = (description: string) => ({ description, $ref: "#/components/schemas/Error" });
const passing = (description: string) => ({
  ...failure(description),
  headers: { "Retry-After": { type: "integer", description: "Seconds to wait before trying again." } },
});

/** Adds what follows from a route's access, path and body, so that a route lists only its own answers. */
const transform: SwaggerTransform = (document) => {
  const { url, schema } = jsonSchemaTransform(document);
  const { config, bodyLimit = MAX_SMALL_BODY_BYTES } = document.route;
  const scopes = typeof config?.access === "object" ? config.access.scopes : undefined;
  const isChat = config?.access === "end-user";
  const own = schema.response as Record<number, { description?: string } | undefined>;
  const response = {
    400: failure("INVALID_INPUT: the message names the field and the fix."),
    ...(scopes && {
      401: failure("UNAUTHORIZED: the key is missing, unknown, expired or revoked."),
      403: failure("FORBIDDEN: the key lacks the scope or the space."),
    }),
    ...(isChat && {
      401: failure("UNAUTHORIZED: the token is missing, unknown, expired or revoked."),
      403: failure("FORBIDDEN or REFUSED: the conversation can take no message from this token."),
    }),
    ...(url.includes(":") && { 404: failure("NOT_FOUND: it does not exist, or it is another space's.") }),
    ...(schema.body !== undefined && { 413: failure(`INVALID_INPUT: the body is past ${bodyLimit} bytes.`) }),
    500: failure("INTERNAL: a fault of the producer's own."),
    503: passing("UNAVAILABLE: Redis is down or full, or the producer is shutting down."),
    ...own,
    ...(own?.[429] && { 429: passing(own[429].description ?? "") }),
  };
  const isBodyOptional = document.schema.body instanceof z.ZodOptional || undefined;
  const extensions = { "x-scopes": scopes, "x-optional-body": isBodyOptional };
  const security = scopes ? [{ apiKey: [] }] : isChat ? [{ endUserToken: [] }] : [];
  return { url, schema: { ...schema, ...extensions, response, security } };
};

type Operation = { "x-optional-body"?: boolean; requestBody?: { required: boolean } };

/** The plugin calls every body required. */
function markOptionalBodies(paths: object = {}) {
  for (const operation of Object.values(paths).flatMap(Object.values<Operation>)) {
    if (operation.requestBody) operation.requestBody.required = !operation["x-optional-body"];
    delete operation["x-optional-body"];
  }
}

export function describeRoutes(app: FastifyInstance): void {
  app.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "runlease", version: "1", description: "Submit, follow and steer LLM agent runs." },
      components: {
        securitySchemes: {
          apiKey: {
            type: "http",
            scheme: "bearer",
            description:
              "Needed when the producer has an admin key. Any one of a route's x-scopes, or admin, will do.",
          },
          endUserToken: { type: "http", scheme: "bearer", description: "From POST /v1/tokens." },
        },
      },
    },
    transform,
    transformObject(document) {
      if (!("openapiObject" in document)) return document.swaggerObject;
      const { openapiObject } = document;
      markOptionalBodies(openapiObject.paths);
      Object.assign(openapiObject.components ?? {}, { schemas: namedSchemas() });
      return openapiObject;
    },
  });
}
