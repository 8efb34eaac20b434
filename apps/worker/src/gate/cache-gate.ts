import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type { CacheGate, CachePass } from "@runlease/core/agent";
import { abandonPrefix, enterPrefix, markPrefixWarm, subscribeToPrefixes } from "@runlease/core/features";
import { unlessAborted } from "@runlease/core/logging";
import type { Store } from "@runlease/core/redis";

/** The longest that a call waits for others' replies to begin. It then pays for the write itself. */
const MAX_WAIT_MS = 10_000;
/** This bounds the delay when a push is lost. */
const LOOK_AGAIN_MS = 500;
/** The provider keeps an entry for five minutes from the start of the last call that used it. */
const WARM_MS = 285_000;
/** How often a worker tells the fleet that it has kept a prefix warm. */
const REFRESH_MS = 10_000;
const MAX_REMEMBERED = 5000;

export interface FleetCacheGateOptions {
  store: Store;
  onWaited(seconds: number): void;
}

/** A prefix that this worker knows to be warm costs no round trip. Without Redis, every call goes at once. */
export class FleetCacheGate implements CacheGate {
  private readonly warmUntilMs = new Map<string, number>();
  private readonly changes = new EventEmitter().setMaxListeners(0);

  constructor(private readonly options: FleetCacheGateOptions) {
    subscribeToPrefixes(options.store, (digest) => digest && this.changes.emit(digest));
  }

  async enter(prefixes: string[], signal: AbortSignal): Promise<CachePass> {
    const { store } = this.options;
    const holder = randomUUID();
    const untilMs = performance.now() + MAX_WAIT_MS;
    let led: string[] = [];
    for (const digest of prefixes) {
      if (await this.awaitTurn(digest, holder, untilMs, signal).catch(this.report)) led.push(digest);
    }
    // No later than the provider's own count begins.
    const warmUntilMs = performance.now() + WARM_MS;
    return {
      onStart: () => {
        led = [];
        for (const digest of prefixes) {
          if (warmUntilMs - (this.warmUntilMs.get(digest) ?? -Infinity) < REFRESH_MS) continue;
          this.remember(digest, warmUntilMs);
          markPrefixWarm(store, digest, Math.max(1, Math.round(warmUntilMs - performance.now()))).catch(
            this.report,
          );
        }
      },
      leave: () => {
        for (const digest of led) abandonPrefix(store, digest, holder).catch(this.report);
      },
    };
  }

  /** Resolves to whether this call is the one that goes first. */
  private async awaitTurn(
    digest: string,
    holder: string,
    untilMs: number,
    signal: AbortSignal,
  ): Promise<boolean> {
    const { store, onWaited } = this.options;
    while (!signal.aborted && performance.now() >= (this.warmUntilMs.get(digest) ?? 0)) {
      const done = new AbortController();
      const stop = () => done.abort();
      // Listening starts before asking, or a change just after the answer would be missed.
      const changed = unlessAborted(once(this.changes, digest, done));
      const timer = setTimeout(stop, LOOK_AGAIN_MS);
      signal.addEventListener("abort", stop);
      try {
        const [status, forMs] = await enterPrefix(store, digest, holder, MAX_WAIT_MS);
        const sinceMs = performance.now();
        if (status === "warm") this.remember(digest, sinceMs + forMs);
        if (status !== "wait" || sinceMs >= untilMs) return status === "first";
        await changed;
        onWaited((performance.now() - sinceMs) / 1000);
      } finally {
        stop();
        clearTimeout(timer);
        signal.removeEventListener("abort", stop);
      }
    }
    return false;
  }

  private remember(digest: string, untilMs: number) {
    if (this.warmUntilMs.size >= MAX_REMEMBERED) this.warmUntilMs.clear();
    this.warmUntilMs.set(digest, untilMs);
  }

  private readonly report = (error: unknown) => this.options.store.troubles.report("gate", error);
}
