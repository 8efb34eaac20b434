import type { MeasuredPrompt, Prefix } from "./prefix.js";
import { RecentMap } from "./recent.js";

const LOOKBACK_POSITIONS = 20;
export const TTL_MS = { "5m": 300_000, "1h": 3_600_000 };

export interface PromptUsage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  cacheWrite1h: number;
}

export interface CacheLookup {
  usage: PromptUsage;
  /** Called when the response starts: only then can other calls read what this one wrote. */
  commit(): void;
}

export class PromptCache {
  readonly #entries = new RecentMap<{ expiresAtMs: number; ttlMs: number }>(50_000);

  /**
   * Only calls of one `scope` share entries. An entry's life counts from the start of the last request that used it.
   * One that lasts less than `leastTtlMs` is not found.
   */
  lookUp(
    scope: string,
    { prefixes, tokens }: MeasuredPrompt,
    minTokens: number,
    leastTtlMs = 0,
  ): CacheLookup {
    const nowMs = Date.now();
    const entryOf = ({ digest }: Prefix) => {
      const entry = this.#entries.get(digest + scope);
      return entry && entry.ttlMs >= leastTtlMs ? entry : undefined;
    };
    const used = new Map<Prefix, number>();
    let read = 0;
    let cached = 0;
    let cached1h = 0;
    for (const [index, prefix] of prefixes.entries()) {
      if (!prefix.breakpoint || prefix.tokens < minTokens) continue;
      const hit = prefixes.findLast(
        (each, at) =>
          at <= index &&
          prefix.position - each.position < LOOKBACK_POSITIONS &&
          (entryOf(each)?.expiresAtMs ?? 0) > nowMs,
      );
      const ttl = prefix.breakpoint.ttl ?? "5m";
      read = Math.max(read, hit?.tokens ?? 0);
      cached = prefix.tokens;
      if (ttl === "1h") cached1h = cached;
      if (hit) used.set(hit, entryOf(hit)?.ttlMs ?? 0);
      used.set(prefix, Math.max(TTL_MS[ttl], used.get(prefix) ?? 0));
    }
    return {
      usage: {
        input: tokens - cached,
        cacheRead: read,
        cacheWrite: cached - read,
        cacheWrite1h: Math.max(0, cached1h - read),
      },
      commit: () => {
        for (const [{ digest }, ttlMs] of used)
          this.#entries.set(digest + scope, { expiresAtMs: nowMs + ttlMs, ttlMs });
      },
    };
  }
}
