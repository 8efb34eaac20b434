import { type Logger, pino } from "pino";
import { RunleaseError } from "../run/errors.js";

export type { Logger };

export const defaultLogger = (): Logger => pino({ name: "runlease" });

/**
 * What may be logged of an error. Others' messages and properties can hold content, as ioredis's do with a
 * command's arguments, so of those only the kind and the place are kept.
 */
export function loggable(error: unknown) {
  if (error instanceof RunleaseError) return { code: error.code, message: error.message };
  if (!(error instanceof Error)) return { type: typeof error };
  const at = error.stack?.split("\n").filter((line) => /^\s+at .*:\d+:\d+\)?$/.test(line));
  return { type: error.name, message: error.name === "ReplyError" ? error.message : undefined, at };
}
