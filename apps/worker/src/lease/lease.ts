import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Lease, Write } from "@runlease/core/agent";
import type { LeaseWriter } from "@runlease/core/engine";
import { isUnavailable, UnreadableError } from "@runlease/core/redis";

const RETRY_MS = 100;

export class LeaseLostError extends Error {}

/** Tries until Redis answers, or until `mayGoOn` says that it no longer matters. */
export async function outlastOutage<Reply>(attempt: () => Promise<Reply>, mayGoOn: () => boolean) {
  while (mayGoOn()) {
    try {
      return await attempt();
    } catch (error) {
      if (!isUnavailable(error) || error instanceof UnreadableError) throw error;
      await sleep(RETRY_MS);
    }
  }
  throw new LeaseLostError();
}

/** A lock's life as this worker may count on it: from before Redis was asked, and less a margin. */
export const deadlineFor = (askedAtMs: number, leaseMs: number) => askedAtMs + leaseMs * 0.9;

/** A BullMQ lock, with the local deadline that BullMQ lacks: it says nothing when a lock runs out unheard. */
export class RunLease implements Lease {
  private readonly aborter = new AbortController();
  private readonly winder = new AbortController();
  readonly signal: AbortSignal = this.aborter.signal;
  readonly windDown: AbortSignal = this.winder.signal;
  private isLost = false;
  /** Until when, on this process's clock, someone is watching the run's text. */
  watchedUntilMs = 0;
  /** Set while a model call is in flight. */
  onWatcher: (() => void) | undefined;
  /** Called after each write that journals a turn or a tool's result. */
  onProgress: (() => void) | undefined;

  constructor(
    readonly writer: LeaseWriter,
    public deadlineMs: number,
  ) {
    // A turn may have any number of parallel tools.
    setMaxListeners(0, this.signal);
  }

  isLive() {
    if (!this.isLost && performance.now() >= this.deadlineMs) this.lose();
    return !this.isLost;
  }

  lose() {
    this.isLost = true;
    this.abort();
  }

  beginDrain() {
    this.winder.abort();
  }

  abort() {
    this.winder.abort();
    this.aborter.abort();
  }

  patiently<Reply>(attempt: () => Promise<Reply>): Promise<Reply> {
    return outlastOutage(attempt, () => this.isLive());
  }

  async commit(write: Write): ReturnType<Lease["commit"]> {
    try {
      const send = await this.patiently(() => this.writer.prepare(write));
      const { verdict, mustStop, readInbox } = await this.patiently(send);
      if (verdict[0] === "lost") this.lose();
      else if (mustStop) this.abort();
      if (write.madeProgress) this.onProgress?.();
      return { verdict, readInbox };
    } catch (error) {
      if (error instanceof LeaseLostError) return { verdict: ["lost"], readInbox: () => [] };
      throw error;
    }
  }
}
