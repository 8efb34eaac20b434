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

/** What the library throws and the API answers with. Programs match on `code`; `message` says what to do. */
export class RunleaseError extends Error {
  override readonly name = "RunleaseError";
  readonly code: ErrorCode;
  readonly status: number;

  constructor(code: ErrorCode, message: string, options: ErrorOptions & { status?: number } = {}) {
    super(message, options);
    this.code = code;
    this.status = options.status ?? HTTP_STATUS[code];
  }
}

export const invalid = (message: string) => new RunleaseError("INVALID_INPUT", message);

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export const runNotFound = (runRef: string) =>
  new RunleaseError(
    "NOT_FOUND",
    `There is no run ${JSON.stringify(runRef.slice(0, 80))}. It may have been deleted, or be past its retention.`,
  );
