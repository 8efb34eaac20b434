import { STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import { invalid, RunleaseError } from "@runlease/contract";
import { forEndUser } from "@runlease/core/features";
import type { Logger } from "@runlease/core/logging";
import { loggable } from "@runlease/core/logging";
import type { ConnectionError, FastifyError, FastifyReply, FastifyRequest } from "fastify";
import { ForeignHeaderError } from "../auth/loopback.js";

const RETRY_AFTER_SECONDS: Record<number, number> = { 429: 5, 503: 1 };

export const badUrl = () => invalid("The URL is not valid. Percent-encode each id and value as UTF-8.");

export const wrongContentType = () =>
  invalid(
    "Content-Type: the body must be JSON, sent as application/json. With curl, add -H 'Content-Type: application/json'.",
  );

/** The caller's mistakes that Fastify finds, in our words. */
function translated(error: FastifyError, request: FastifyRequest): RunleaseError | undefined {
  if (error instanceof RunleaseError) return error;
  switch (error.code) {
    case "FST_ERR_CTP_BODY_TOO_LARGE": {
      const message = `The body is larger than this route's limit of ${request.routeOptions.bodyLimit} bytes. Send less at once.`;
      return new RunleaseError("INVALID_INPUT", message, { status: 413 });
    }
    case "FST_ERR_CTP_INVALID_MEDIA_TYPE":
      return wrongContentType();
    case "FST_ERR_BAD_URL":
      return badUrl();
    default:
      // Such as a body that breaks off.
      return error.statusCode === 400 ? invalid(`The request is not valid: ${error.message}`) : undefined;
  }
}

const FAULT = { status: 500, code: "INTERNAL", message: "The producer met a fault of its own. See its log." };
const CHAT_FAULT = { ...FAULT, message: "Something went wrong. Try again in a moment." };

/** The chat's handlers word their own errors. Of those that come before them, a mistake in the request is told. */
function forChat(error: RunleaseError, request: FastifyRequest, log: Logger): RunleaseError {
  const isOwnMistake = request.caller?.chat
    ? error.code === "INVALID_INPUT"
    : error instanceof ForeignHeaderError;
  const shown = isOwnMistake ? error : (forEndUser(error) as RunleaseError);
  if (shown.cause instanceof RunleaseError)
    log.warn({ route: request.routeOptions.url, error: { code: shown.code } }, "chat refused");
  return shown;
}

export const errorHandler =
  (log: Logger) => (error: FastifyError, request: FastifyRequest, reply: FastifyReply) => {
    const isChat = request.routeOptions.config?.access === "end-user";
    const found = translated(error, request);
    if (!found) log.error({ route: request.routeOptions.url, error: loggable(error) }, "request failed");
    const known = found && isChat ? forChat(found, request, log) : found;
    const { status, code, message } = known ?? (isChat ? CHAT_FAULT : FAULT);
    const reason = known?.reason;
    if (status === 401) reply.header("www-authenticate", "Bearer");
    if (status in RETRY_AFTER_SECONDS && reason !== "message-cap")
      reply.header("retry-after", RETRY_AFTER_SECONDS[status]);
    // Closing on a client that is still sending would show it a reset in place of this answer.
    if (status === 413) reply.removeHeader("connection");
    reply.code(status).type("application/json").send({ error: { code, message, reason } });
  };

export function unknownRoute({ method, url }: FastifyRequest): never {
  const path = url.replace(/\?.*/s, "").slice(0, 200);
  throw new RunleaseError(
    "NOT_FOUND",
    `There is no route ${method} ${path}. They are listed in /openapi.json.`,
    { reason: "no-route" },
  );
}

const BROKEN_HTTP: Record<string, [status: number, message: string]> = {
  HPE_HEADER_OVERFLOW: [431, "The URL and headers are too large. Keep them under 16 KiB."],
  ERR_HTTP_REQUEST_TIMEOUT: [408, "The request took too long to arrive. Send it again."],
};

/** What Node cannot parse never becomes a request, so this answer is written by hand. */
export function answerBrokenHttp(error: ConnectionError, socket: Socket): void {
  const [status, message] = BROKEN_HTTP[error.code] ?? [
    400,
    "The request is not valid HTTP. Percent-encode the URL, and check the headers.",
  ];
  const body = JSON.stringify({ error: { code: "INVALID_INPUT", message } });
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: ${body.length}`;
  if (socket.writable) socket.write(`${head}\r\n\r\n${body}`);
  socket.destroy();
}
