import type { ErrorCode, ErrorReason } from "@runlease/contract";
import { messageOf, RunleaseError } from "@runlease/contract";

/** What to tell a person, in the terms of the program that they are using. */
export type Advice = Partial<Record<"unreachable" | "unauthorized" | "foreign", string>>;

export interface Place {
  url: string;
  advice?: Advice;
}

export type Head = Pick<Response, "status"> & { headers: Pick<Headers, "get"> };

const sentences = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(" ");

export function tryParse(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The header has seconds or a date. */
function retryAfterMs({ headers }: Head): number | undefined {
  const text = headers.get("retry-after")?.trim() ?? "";
  const ms = /^\d+(\.\d+)?$/.test(text) ? Number(text) * 1000 : Date.parse(text) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}

/** The system's code, such as ECONNREFUSED, which Node's fetch keeps in a cause. Browsers tell none. */
export function systemCode(error: unknown): string | undefined {
  const { code, cause } = Object(error);
  return typeof code === "string" && !(error instanceof RunleaseError) ? code : cause && systemCode(cause);
}

export function unreachable({ url, advice }: Place, cause: unknown, hadAnswered: boolean) {
  const why = systemCode(cause) ?? messageOf(Object(cause).cause ?? cause);
  const message = hadAnswered
    ? `The connection to the producer at ${url} was lost (${why}).`
    : sentences(`Cannot reach the producer at ${url} (${why}).`, advice?.unreachable);
  return new RunleaseError("UNAVAILABLE", message, { cause, reason: "unreachable" });
}

export const timedOut = ({ url }: Place, ms: number) =>
  new RunleaseError("UNAVAILABLE", `The producer at ${url} gave no answer in ${ms} ms.`, {
    reason: "timeout",
  });

/** A proxy's 404 must not read as "no such run", so only these keep their usual meaning. */
const FOREIGN_CODES: Record<number, ErrorCode> = {
  401: "UNAUTHORIZED",
  403: "FORBIDDEN",
  413: "INVALID_INPUT",
  429: "LIMIT_REACHED",
};

/** An answer from something else, such as a proxy in front of the producer. Its body is never repeated. */
export function foreign({ url, advice }: Place, head: Head) {
  const { status, headers } = head;
  // A browser gives a redirect the status 0.
  const isRedirect = status === 0 || (status >= 300 && status < 400);
  const what = isRedirect
    ? "with a redirect"
    : `HTTP ${status}${headers.get("content-type")?.includes("html") ? " with an HTML page" : ""}`;
  const message = sentences(`${url} answered ${what}, and not as a runlease producer does.`, advice?.foreign);
  const details = { status, reason: "foreign", retryAfterMs: retryAfterMs(head) } as const;
  return new RunleaseError(FOREIGN_CODES[status] ?? "UNAVAILABLE", message, details);
}

/** The producer's own error, if the body is one. */
export function served({ advice }: Place, head: Head, body: string): RunleaseError | undefined {
  const { code, message, reason } = tryParse(body)?.error ?? {};
  if (!/^[A-Z_]+$/.test(code) || typeof message !== "string") return undefined;
  const { status } = head;
  const more = status === 401 ? advice?.unauthorized : reason === "no-route" && advice?.foreign;
  const details = { status, reason: reason as ErrorReason | undefined, retryAfterMs: retryAfterMs(head) };
  return new RunleaseError(code as ErrorCode, sentences(message, more), details);
}
