import { setTimeout as sleep } from "node:timers/promises";

/** Resolves after `ms`, or as soon as the signal fires. Being cut short is no error. */
export const pause = (ms: number, signal?: AbortSignal): Promise<void> =>
  unlessAborted(sleep(ms, undefined, { signal }));

export async function unlessAborted(waiting: Promise<unknown>): Promise<void> {
  try {
    await waiting;
  } catch (error) {
    if (Object(error).name !== "AbortError") throw error;
  }
}

/** For a promise that is awaited later, or by the host if it cares to. Until then its rejection must not end the process. */
export function markHandled<Value>(promise: Promise<Value>): Promise<Value> {
  void Promise.allSettled([promise]);
  return promise;
}
