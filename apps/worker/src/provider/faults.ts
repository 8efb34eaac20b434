import { messageOf } from "@runlease/contract";
import type { FaultKind, ModelFault } from "@runlease/core/agent";
import { blameOf, sizeIn } from "./blame.js";
import type { HeaderReader } from "./headers.js";
import { retryAfterMsOf } from "./headers.js";

/** What went wrong. The call adds what it knows: its counts, and whether it may have been billed. */
export type Cause = Pick<ModelFault, "fault" | "type" | "message" | "retryAfterMs" | "blames" | "size">;

export interface ErrorBody {
  error?: { type?: unknown; message?: unknown; details?: { error_code?: unknown } };
  /** Where Bedrock puts it. */
  message?: unknown;
}

/** The SDK's errors are read by shape, because a user's client may bring its own copy of the classes. */
interface SdkError {
  name?: string;
  code?: unknown;
  cause?: unknown;
  status?: number;
  /** Of a token endpoint. */
  statusCode?: number | null;
  headers?: HeaderReader;
  error?: ErrorBody;
}

const MAX_MESSAGE_CHARS = 2000;

const BY_STATUS = new Map<number, [FaultKind, string]>([
  [400, ["rejected", "invalid_request_error"]],
  [401, ["account", "authentication_error"]],
  [402, ["account", "billing_error"]],
  [403, ["forbidden", "permission_error"]],
  [404, ["rejected", "not_found_error"]],
  [408, ["transient", "timeout_error"]],
  [409, ["transient", "conflict_error"]],
  [413, ["too-long", "request_too_large"]],
  [429, ["throttled", "rate_limit_error"]],
  [499, ["transient", "connection_error"]],
  [504, ["transient", "timeout_error"]],
  [529, ["overloaded", "overloaded_error"]],
]);
const STATUS_BY_TYPE = new Map<unknown, number>([
  ...[...BY_STATUS].map(([status, [, type]]): [string, number] => [type, status]),
  // Bedrock's names.
  ["throttlingException", 429],
  ["serviceUnavailableException", 529],
  ["validationException", 400],
  ["accessDeniedException", 403],
  ["modelTimeoutException", 504],
]);

const BY_CODE = new Map<unknown, [FaultKind, string]>([
  ["enforced_spend_limit_reached", ["account", "spend_limit"]],
  ["contract_spend_limit_reached", ["account", "spend_limit"]],
  ["linked_organization_spend_limit_reached", ["account", "spend_limit"]],
  ["organization_on_hold", ["account", "billing_error"]],
  ["cmek_key_disabled", ["account", "permission_error"]],
  ["ip_not_in_allowed_range", ["account", "permission_error"]],
  ["api_key_scope_missing", ["account", "permission_error"]],
  // LiteLLM's, as a 400 or a 429.
  ["budget_exceeded", ["account", "spend_limit"]],
  ["request_body_timeout", ["transient", "timeout_error"]],
]);

// Only a message's opening words count. Later ones may quote the request, which must not stop a worker.
const BY_MESSAGE: [RegExp, [FaultKind, string]][] = [
  [/^[a-z ]*specified (workspace )?API usage limits/i, ["account", "spend_limit"]],
  [/^[a-z ]*(credit balance is too low|organization has been disabled)/i, ["account", "billing_error"]],
  [
    /^(prompt is too long|input is too long|input length and `max_tokens` exceed)/i,
    ["too-long", "prompt_too_long"],
  ],
  // llama.cpp's and LiteLLM's.
  [
    /^(the )?request (\(\d+ tokens\) )?exceeds the available context|^litellm\.ContextWindowExceeded/i,
    ["too-long", "prompt_too_long"],
  ],
];

const CREDENTIAL_ERRORS = /^(CredentialsError|CredentialsProviderError|WorkloadIdentityError)$/;
const CREDENTIAL_MESSAGES = /^(The `apiKey` function|Could not (resolve authentication|load .*credentials))/;
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT/;

export const cause = (fault: FaultKind, type: string, message: string): Cause => ({
  fault,
  type,
  message: message.slice(0, MAX_MESSAGE_CHARS).toWellFormed(),
});

function kindOf(status: number, code: unknown, message: string): [FaultKind, string] {
  const specific = BY_CODE.get(code) ?? BY_MESSAGE.find(([pattern]) => pattern.test(message))?.[1];
  const known = specific ?? BY_STATUS.get(status);
  if (known) return known;
  if (status < 400) return ["transient", "unexpected_response"];
  return status < 500 ? ["rejected", "invalid_request_error"] : ["transient", "api_error"];
}

/** `x-should-retry` decides whether to try again. It does not make a bad key or an oversized prompt good. */
function advised(fault: FaultKind, shouldRetry: string | null | undefined): FaultKind {
  if (shouldRetry === "true" && (fault === "rejected" || fault === "forbidden")) return "transient";
  const retries = fault === "transient" || fault === "throttled" || fault === "overloaded";
  return shouldRetry === "false" && retries ? "rejected" : fault;
}

const textOf = (body: ErrorBody | undefined) => {
  const message = body?.error?.message ?? body?.message;
  return typeof message === "string" ? message : undefined;
};

/** LiteLLM quotes the provider's error under a status of its own, such as 500 for a 529. */
function quotedError(text: string) {
  const [, type, message] =
    /^litellm\.[^{]{0,120}\{"type": ?"error", ?"error": ?\{"type": ?"(\w+)", ?"message": ?"(.*)/.exec(text) ??
    [];
  const status = STATUS_BY_TYPE.get(type);
  return status && message ? { status, type, message } : undefined;
}

/** Classifies an error's body, which came with `status` or stands for it. */
function bodyCause(status: number, body: ErrorBody | undefined, text: string, lead: string): Cause {
  const { type: givenType, details } = body?.error ?? {};
  const inner = quotedError(text) ?? { status, type: givenType, message: text };
  const [fault, type] = kindOf(inner.status, details?.error_code ?? inner.type, inner.message);
  const blames =
    fault === "rejected" || fault === "too-long" ? blameOf(inner.message, inner.type) : undefined;
  const size = fault === "too-long" && sizeIn(inner.message);
  return { ...cause(fault, type, lead + text), ...(blames && { blames }), ...(size && { size }) };
}

function httpCause(status: number, { error: body, headers }: SdkError, sdkMessage: string): Cause {
  const text = textOf(body) ?? sdkMessage.replace(`${status} `, "");
  const advice = status < 400 ? " Redirects are not followed: set the base URL to the final address." : "";
  const retryAfterMs = headers && retryAfterMsOf(headers);
  // Bedrock says 503 where the provider's own API says 529.
  const isOverload = headers?.get("x-amzn-errortype")?.startsWith("ServiceUnavailable");
  const found = bodyCause(isOverload ? 529 : status, body, text + advice, `HTTP ${status}: `);
  return {
    ...found,
    fault: advised(found.fault, headers?.get("x-should-retry")),
    ...(retryAfterMs !== undefined && { retryAfterMs }),
  };
}

/** An `error` event inside HTTP 200. */
function streamCause(body: ErrorBody | undefined): Cause {
  const status = STATUS_BY_TYPE.get(body?.error?.type) ?? 500;
  return bodyCause(
    status,
    body,
    textOf(body) ?? "no message",
    "The provider ended the stream with an error: ",
  );
}

/** The error of one request in a batch. */
export const itemCause = (body: ErrorBody | undefined): Cause =>
  bodyCause(
    STATUS_BY_TYPE.get(body?.error?.type) ?? 500,
    body,
    textOf(body) ?? "no message",
    "In its batch: ",
  );

const shapeOf = (error: unknown): SdkError => (typeof error === "object" && error !== null ? error : {});

function innermost(error: unknown, depth = 0): unknown {
  const inner = shapeOf(error).cause;
  return inner === undefined || depth > 8 ? error : innermost(inner, depth + 1);
}

export interface Failure {
  cause: Cause;
  /** The provider certainly did no paid work. */
  unbilled: boolean;
  /** Of the HTTP error, if it was one. */
  headers?: HeaderReader;
}

/** Bedrock throttles inside HTTP 200. Such an error is free if it comes before any usage. */
export function streamFailure(body: ErrorBody | undefined): Failure {
  const found = streamCause(body);
  return { cause: found, unbilled: found.fault !== "transient" };
}

/** Classifies anything that the SDK or the transport threw. `unsent` says that it never got to the transport. */
export function failureOf(error: unknown, unsent = false): Failure {
  const sdkError = shapeOf(error);
  const { name = "", status, statusCode, headers } = sdkError;
  const message = messageOf(error);
  if (typeof status === "number")
    return { cause: httpCause(status, sdkError, message), unbilled: true, headers };
  if (sdkError.error) return streamFailure(sdkError.error);
  if (name === "APIConnectionTimeoutError")
    return { cause: cause("transient", "idle_timeout", message), unbilled: false };
  if (name === "SyntaxError" && !unsent) {
    return {
      cause: cause("transient", "malformed_stream", "The provider sent an event that is not JSON."),
      unbilled: false,
    };
  }
  if (name === "RangeError" && unsent) {
    return {
      cause: cause("too-long", "request_too_large", `The request cannot be encoded: ${message}`),
      unbilled: true,
    };
  }
  if (
    (unsent && name !== "APIConnectionError") ||
    CREDENTIAL_ERRORS.test(name) ||
    CREDENTIAL_MESSAGES.test(message)
  ) {
    const advice = `No usable provider credentials. Set ANTHROPIC_API_KEY, or mend the configured ones: ${message}`;
    return {
      cause: cause((statusCode ?? 0) >= 500 ? "transient" : "account", "credentials", advice),
      unbilled: true,
    };
  }
  const root = innermost(error);
  return {
    cause: cause(
      "transient",
      "connection_error",
      `The connection to the provider failed: ${messageOf(root) || message}`,
    ),
    unbilled: NEVER_CONNECTED.test(String(shapeOf(root).code)),
  };
}
