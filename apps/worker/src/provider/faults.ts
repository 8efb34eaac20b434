import type { FaultKind, ModelFault } from "@runlease/core/agent/model.js";
import { messageOf } from "@runlease/core/run/errors.js";
import { type HeaderReader, retryAfterMsOf } from "./headers.js";

/** What went wrong. The call adds what it knows: its counts, and whether it may have been billed. */
export type Cause = Pick<ModelFault, "fault" | "type" | "message" | "retryAfterMs">;

export interface ErrorBody {
  error?: { type?: unknown; message?: unknown; details?: { error_code?: unknown } };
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
const STATUS_BY_TYPE = new Map<unknown, number>([...BY_STATUS].map(([status, [, type]]) => [type, status]));

const BY_CODE = new Map<unknown, [FaultKind, string]>([
  ["enforced_spend_limit_reached", ["account", "spend_limit"]],
  ["contract_spend_limit_reached", ["account", "spend_limit"]],
  ["linked_organization_spend_limit_reached", ["account", "spend_limit"]],
  ["organization_on_hold", ["account", "billing_error"]],
  ["cmek_key_disabled", ["account", "permission_error"]],
  ["ip_not_in_allowed_range", ["account", "permission_error"]],
  ["api_key_scope_missing", ["account", "permission_error"]],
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
  const message = body?.error?.message;
  return typeof message === "string" ? message : undefined;
};

function httpCause(status: number, { error: body, headers }: SdkError, sdkMessage: string): Cause {
  const text = textOf(body) ?? sdkMessage.replace(`${status} `, "");
  const [fault, type] = kindOf(status, body?.error?.details?.error_code, text);
  const advice = status < 400 ? " Redirects are not followed: set the base URL to the final address." : "";
  const retryAfterMs = headers && retryAfterMsOf(headers);
  return {
    ...cause(advised(fault, headers?.get("x-should-retry")), type, `HTTP ${status}: ${text}${advice}`),
    ...(retryAfterMs !== undefined && { retryAfterMs }),
  };
}

/** An `error` event inside HTTP 200. */
export function streamCause(body: ErrorBody | undefined): Cause {
  const text = textOf(body) ?? "no message";
  const status = STATUS_BY_TYPE.get(body?.error?.type) ?? 500;
  const [fault, type] = kindOf(status, body?.error?.details?.error_code, text);
  return cause(fault, type, `The provider ended the stream with an error: ${text}`);
}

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

/** Classifies anything that the SDK or the transport threw. `unsent` says that it never got to the transport. */
export function failureOf(error: unknown, unsent = false): Failure {
  const sdkError = shapeOf(error);
  const { name = "", status, statusCode, headers } = sdkError;
  const message = messageOf(error);
  if (typeof status === "number")
    return { cause: httpCause(status, sdkError, message), unbilled: true, headers };
  if (sdkError.error) return { cause: streamCause(sdkError.error), unbilled: false };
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
