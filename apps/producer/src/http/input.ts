import { isUtf8 } from "node:buffer";
import {
  checkLossless,
  invalid,
  isSchemaBound,
  messageOf,
  nameSchema,
  parseInput,
  roundingError,
} from "@runlease/contract";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { z } from "zod";
import { badUrl, wrongContentType } from "./errors.js";

export const BODY_BYTES = 1024 * 1024;
/** For what may hold attachments. */
export const LARGE_BODY_BYTES = 32 * 1024 * 1024;

export const runParams = z.object({ ref: z.string().describe("The run's runRef.") });
export const idParams = z.object({ id: nameSchema });

export const BULK_ROUTE = "/v1/runs/bulk";

const nothing = z.strictObject({});

function parseBody({ headers, routeOptions }: FastifyRequest, bytes: Buffer): unknown {
  if (bytes.length === 0) return undefined;
  if (!/^application\/([\w.-]+\+)?json\s*(;|$)/i.test(headers["content-type"] ?? ""))
    throw wrongContentType();
  if ((headers["content-encoding"] ?? "identity") !== "identity") {
    throw invalid("Content-Encoding: send the body uncompressed.");
  }
  if (!isUtf8(bytes)) throw invalid("The body is not valid UTF-8. Encode it as UTF-8.");
  // The decoder drops a leading BOM. JSON.parse makes __proto__ an ordinary key.
  const text = new TextDecoder().decode(bytes);
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch (error) {
    throw invalid(`The body is not valid JSON: ${messageOf(error).toWellFormed()}. Correct its syntax.`);
  }
  checkLossless(text, {
    onlyNumbers: true,
    onRounding(problem, path) {
      if (isSchemaBound(path)) return;
      const [list, index] = path;
      const items = routeOptions.url === BULK_ROUTE && list === "runs" && Object(body).runs;
      if (!Array.isArray(items) || typeof index !== "number") throw roundingError(problem);
      // Each item of a bulk call has its own answer, and this is it.
      if (!(items[index] instanceof Error)) items[index] = roundingError(problem);
    },
  });
  return body;
}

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
