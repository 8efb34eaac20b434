import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";

const TIMED_OUT = Symbol("timed out");

/**
 * Polls until `check` gives a truthy value, and returns it. A check that throws counts as "not yet".
 * The failure quotes `what`, or else the check's source.
 */
export async function until<T>(
  check: () => T | Promise<T>,
  { timeoutMs = 20_000, intervalMs = 20, what = String(check) } = {},
): Promise<NonNullable<Exclude<T, false>>> {
  let timer: NodeJS.Timeout | undefined;
  let expired = false;
  // Raced against each check, so that one which never answers also ends in a named failure.
  const timeout = new Promise((resolve) => {
    timer = setTimeout(() => {
      expired = true;
      resolve(TIMED_OUT);
    }, timeoutMs);
  });
  let last = "no answer";
  while (!expired) {
    try {
      const value = await Promise.race([check(), timeout]);
      if (value === TIMED_OUT) break;
      if (value) {
        clearTimeout(timer);
        return value as NonNullable<Exclude<T, false>>;
      }
      last = inspect(value);
    } catch (error) {
      last = String(error);
    }
    await sleep(intervalMs);
  }
  throw new Error(`Waited ${timeoutMs} ms for ${what}\nLast check: ${last}`);
}
