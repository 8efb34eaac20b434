import type { MeasuredPrompt } from "./prefix.js";
import { RecentMap } from "./recent.js";

const LOOKBACK_BLOCKS = 20;
const TTL_MS = { "5m": 300_000, "1h": 3_600_000 };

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
  readonly #expiresAtMs = new RecentMap<number>(50_000);

  lookUp(model: string, { prefixes, tokens }: MeasuredPrompt, minTokens: number): CacheLookup {
    const nowMs = Date.now();
    const writes: [key: string, ttlMs: number][] = [];
    let read = 0;
    let cached = 0;
    let cached1h = 0;
    for (const [index, prefix] of prefixes.entries()) {
      if (!prefix.breakpoint || prefix.tokens < minTokens) continue;
      const hit = prefixes
        .slice(Math.max(0, index - LOOKBACK_BLOCKS), index + 1)
        .findLast(({ digest }) => (this.#expiresAtMs.get(digest + model) ?? 0) > nowMs);
      const ttl = prefix.breakpoint.ttl ?? "5m";
      read = Math.max(read, hit?.tokens ?? 0);
      cached = prefix.tokens;
      if (ttl === "1h") cached1h = cached;
      writes.push([prefix.digest + model, TTL_MS[ttl]]);
    }
    return {
      usage: {
        input: tokens - cached,
        cacheRead: read,
        cacheWrite: cached - read,
        cacheWrite1h: Math.max(0, cached1h - read),
      },
      commit: () => {
        for (const [key, ttlMs] of writes) this.#expiresAtMs.set(key, Date.now() + ttlMs);
      },
    };
  }
}
