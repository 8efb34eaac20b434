export const HTTP_STATUS = {
  INVALID_INPUT: 400,
  UNAUTHORIZED: 401,
  FORBIDDEN: 403,
  REFUSED: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  LIMIT_REACHED: 429,
  UNAVAILABLE: 503,
} as const;

export type ErrorCode = keyof typeof HTTP_STATUS;

/** Tells apart the causes that share a code. The first three are found by a client, and the rest by the producer. */
export type ErrorReason =
  /** Nothing answered at the URL, or the connection was lost. */
  | "unreachable"
  | "timeout"
  /** Something else answered, such as a proxy or another service. */
  | "foreign"
  | (typeof SERVED_REASONS)[number];

export const SERVED_REASONS = ["no-route", "expired", "message-cap", "unreadable", "archive"] as const;

export interface ErrorDetails extends ErrorOptions {
  status?: number;
  reason?: ErrorReason;
  retryAfterMs?: number;
}

const BRAND = Symbol.for("runlease.error");

/** What the library throws and the API answers with. Programs match on `code`; `message` says what to do. */
export class RunleaseError extends Error {
  override readonly name = "RunleaseError";
  readonly code: ErrorCode;
  readonly status: number;
  declare readonly reason?: ErrorReason;
  /** From the answer's Retry-After. */
  declare readonly retryAfterMs?: number;

  constructor(code: ErrorCode, message: string, options: ErrorDetails = {}) {
    super(message, options);
    this.code = code;
    this.status = options.status ?? HTTP_STATUS[code];
    if (options.reason) this.reason = options.reason;
    if (options.retryAfterMs !== undefined) this.retryAfterMs = options.retryAfterMs;
  }
}

// A program can load this class several times, as "runlease" and "runlease/http", by import and by require.
// `instanceof` holds across those copies, and is the usual check for a subclass.
Object.defineProperty(RunleaseError.prototype, BRAND, { value: true });
Object.defineProperty(RunleaseError, Symbol.hasInstance, {
  value(this: typeof RunleaseError, error: unknown) {
    return this === RunleaseError
      ? BRAND in Object(error)
      : Object.prototype.isPrototypeOf.call(this.prototype, Object(error));
  },
});

export const invalid = (message: string) => new RunleaseError("INVALID_INPUT", message);

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export const runNotFound = (runRef: string) =>
  new RunleaseError(
    "NOT_FOUND",
    `There is no run ${JSON.stringify(runRef.slice(0, 80))}. It may have been deleted, or be past its retention.`,
  );
