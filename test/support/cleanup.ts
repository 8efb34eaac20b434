import { AsyncLocalStorage } from "node:async_hooks";
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

type Cleanup = () => unknown;

const scopes = new AsyncLocalStorage<Cleanup[]>();
const outermost: Cleanup[] = [];

/** Runs `cleanup` when the current test ends; outside a test, when the file ends or `cleanUp` is called. */
export function onCleanup(cleanup: Cleanup) {
  (scopes.getStore() ?? outermost).push(cleanup);
}

/** Newest first, so that a worker goes before its Redis. One failure does not skip the rest. */
export async function cleanUp(cleanups = outermost) {
  const cleanup = cleanups.pop();
  if (!cleanup) return;
  try {
    await cleanup();
  } finally {
    await cleanUp(cleanups);
  }
}

/** Runs `work`, then ends everything that it started. Each test runs inside one of these. */
export async function withCleanup<T>(work: () => Promise<T>): Promise<T> {
  const cleanups: Cleanup[] = [];
  try {
    return await scopes.run(cleanups, work);
  } finally {
    await cleanUp(cleanups);
  }
}

export function tempDir(parent = tmpdir()) {
  const dir = mkdtempSync(join(parent, "runlease-"));
  onCleanup(() => rm(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}
