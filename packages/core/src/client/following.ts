import { isTerminal, type RunRecord, type RunState } from "../run/record.js";
import { UnreadableError } from "../store/codec.js";
import { type RunWithJournal, readField, readRun } from "../store/read-runs.js";
import { isUnavailable } from "../store/redis-link.js";
import type { Store } from "../store/store.js";
import {
  announceWatcher,
  subscribeToChanges,
  subscribeToFinish,
  type TextDelta,
  WATCH_MS,
} from "../store/watching.js";

/** Pushes do the waking. This is for the one that gets lost. */
const RECHECK_MS = 5000;

/** Wakes a loop. Rings that come while the loop is busy count as one. */
class Bell {
  private isRinging = false;
  private wake: (() => void) | undefined;

  readonly ring = () => {
    this.isRinging = true;
    this.wake?.();
  };

  /** Resolves to false if the time ran out first. */
  async next(timeoutMs: number): Promise<boolean> {
    if (!this.isRinging) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        timer = setTimeout(resolve, timeoutMs);
      });
      clearTimeout(timer);
    }
    const hasRung = this.isRinging;
    this.isRinging = false;
    return hasRung;
  }
}

/** Whoever waits outlasts an outage. */
function ignoreOutage(store: Store, error: unknown): undefined {
  if (!isUnavailable(error) || error instanceof UnreadableError || store.isClosed) throw error;
}

/** The terminal record, or the record as it stands after `timeoutMs`. */
export async function waitForRun(
  store: Store,
  runRef: string,
  { signal, timeoutMs = Infinity }: { signal?: AbortSignal; timeoutMs?: number } = {},
): Promise<RunRecord> {
  const endMs = performance.now() + timeoutMs;
  const bell = new Bell();
  let hasFinished = false;
  const unsubscribe = subscribeToFinish(store, await store.shardOfRun(runRef), runRef, (isSure) => {
    hasFinished ||= isSure;
    bell.ring();
  });
  signal?.addEventListener("abort", bell.ring);
  try {
    for (;;) {
      signal?.throwIfAborted();
      await bell.next(Math.min(RECHECK_MS, endMs - performance.now()));
      signal?.throwIfAborted();
      if (performance.now() >= endMs) return (await readRun(store, runRef)).record;
      try {
        hasFinished ||= isTerminal((await readField(store, runRef, "state")) as RunState);
        if (hasFinished) return (await readRun(store, runRef)).record;
      } catch (error) {
        ignoreOutage(store, error);
      }
    }
  } finally {
    signal?.removeEventListener("abort", bell.ring);
    unsubscribe();
  }
}

/**
 * Yields the run each time it changes, with only the new part of its journal, and ends after it has finished.
 * After `onDelta` it yields nothing, to say "look at the text". It reads only when asked for more, so a slow
 * consumer holds up nothing and stores nothing.
 */
export async function* followRun(
  store: Store,
  runRef: string,
  { signal, onDelta }: { signal?: AbortSignal; onDelta?(delta: TextDelta): void },
): AsyncGenerator<RunWithJournal | undefined> {
  const shard = await store.shardOfRun(runRef);
  let run: RunWithJournal = await readRun(store, runRef, { journalFrom: 0, wantsPrompt: !!onDelta });
  if (isTerminal(run.fields.state)) return yield run;

  const bell = new Bell();
  let hasChanged = false;
  let announcedAtMs = -Infinity;
  const unsubscribe = subscribeToChanges(store, shard, runRef, {
    onChange() {
      hasChanged = true;
      bell.ring();
    },
    onDelta(delta) {
      onDelta?.(delta);
      if (onDelta) bell.ring();
    },
  });
  signal?.addEventListener("abort", bell.ring);
  try {
    let journalFrom = run.journal.length;
    yield run;
    while (!isTerminal(run.fields.state) && !signal?.aborted) {
      if (!(await bell.next(RECHECK_MS))) hasChanged = true;
      if (signal?.aborted) return;
      yield undefined;
      const isAnnounced = performance.now() - announcedAtMs < WATCH_MS / 3;
      if (!hasChanged && isAnnounced) continue;
      hasChanged = false;
      try {
        if (!isAnnounced) {
          await announceWatcher(store, runRef, !!onDelta);
          announcedAtMs = performance.now();
        }
        run = await readRun(store, runRef, { journalFrom });
      } catch (error) {
        ignoreOutage(store, error);
        continue;
      }
      journalFrom += run.journal.length;
      yield run;
    }
  } finally {
    signal?.removeEventListener("abort", bell.ring);
    unsubscribe();
  }
}
