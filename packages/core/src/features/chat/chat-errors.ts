import type { ErrorCode } from "@runlease/contract";
import { RunleaseError } from "@runlease/contract";

/** An error whose words were written for the end user. */
export class ChatError extends RunleaseError {}

export const tokenRefused = () =>
  new ChatError("UNAUTHORIZED", "This chat's token is not valid, or has been revoked. Get a new one.");

export const tokenExpired = () =>
  new ChatError("UNAUTHORIZED", "This chat's token has expired. Get a new one.", { reason: "expired" });

const BUSY = "The chat is too busy just now. Try again in a moment.";
const CANNOT = "This chat cannot take messages at present.";

const WORDS: Record<ErrorCode, string> = {
  UNAVAILABLE: "The chat is not available just now. Try again in a moment.",
  LIMIT_REACHED: BUSY,
  UNAUTHORIZED: tokenRefused().message,
  NOT_FOUND: "That part of the conversation is no longer stored.",
  ...{ INVALID_INPUT: CANNOT, FORBIDDEN: CANNOT, REFUSED: CANNOT, CONFLICT: CANNOT },
};

/** Other errors can name spaces, agents, keys and servers. They keep their code, and stay as the `cause`. */
export function forEndUser(cause: unknown): unknown {
  if (cause instanceof ChatError || !(cause instanceof RunleaseError)) return cause;
  return new ChatError(cause.code, WORDS[cause.code], { cause });
}

export function hidingInside(error: unknown): never {
  throw forEndUser(error);
}
