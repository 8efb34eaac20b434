import { RunleaseError } from "@runlease/contract";
import type { Logger as PinoLogger } from "pino";

export type Logger = PinoLogger;

const MAX_CAUSES = 4;

export interface ErrorPlace {
  type: string;
  at?: string[];
  cause?: ErrorPlace;
}

/** An error's class and frames, and its causes'. No message, which may hold content. */
export function placeOf(error: unknown, depth = 0): ErrorPlace {
  if (!(error instanceof Error)) return { type: typeof error };
  // A message can quote another stack, or look like one.
  const frames = String(error.stack).replace(error.message, "").split("\n");
  return {
    type: error.name === "Error" ? error.constructor.name : error.name,
    at: frames.filter((line) => /^\s+at .*:\d+:\d+\)?$/.test(line)),
    cause: error.cause === undefined || depth >= MAX_CAUSES ? undefined : placeOf(error.cause, depth + 1),
  };
}

/**
 * What may be logged of an error. Others' messages and properties can hold content, as ioredis's do with a
 * command's arguments, so of those only the kind and the place are kept.
 */
export function loggable(error: unknown) {
  if (error instanceof RunleaseError) return { code: error.code, message: error.message };
  const isFromRedis = error instanceof Error && error.name === "ReplyError";
  return { ...placeOf(error), message: isFromRedis ? error.message : undefined };
}
