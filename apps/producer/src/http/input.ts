import { invalid, nameSchema, parseInput } from "@runlease/contract";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { z } from "zod";
import { parseBody } from "./body.js";
import { badUrl } from "./errors.js";

export const runParams = z.object({ ref: z.string().describe("The run's runRef.") });
export const idParams = z.object({ id: nameSchema });

const nothing = z.strictObject({});

/**
 * Paths and queries are checked here against the route's schemas. A body's schema only describes it: the
 * handler gives the body to core, which checks it once, in the same words as for the library.
 */
export function acceptInput(app: FastifyInstance): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, async (request: FastifyRequest, bytes: Buffer) =>
    request.is404 ? undefined : parseBody(request, bytes),
  );

  app.setValidatorCompiler<z.ZodType>(({ schema, httpPart }) =>
    httpPart === "params" || httpPart === "querystring"
      ? (value) => {
          try {
            return { value: parseInput(schema, value) };
          } catch (error) {
            return { error: error as Error };
          }
        }
      : () => true,
  );

  app.addHook("preValidation", async ({ url, query, body, routeOptions: { schema }, is404 }) => {
    if (is404 || schema?.hide) return;
    try {
      // The query parser would keep a broken escape as text.
      decodeURIComponent(url);
    } catch {
      throw badUrl();
    }
    if (!schema?.querystring) parseInput(nothing, query);
    if (!schema?.body) parseInput(nothing.optional(), body);
    else if (body === undefined && !(schema.body instanceof z.ZodOptional)) {
      throw invalid("The body is missing. Send a JSON object, with Content-Type: application/json.");
    }
  });
}
