/** What a provider reported for one call. An unreported count is absent, not 0. */
export interface TokenCounts {
  /** Prompt tokens that were neither read from the cache nor written to it. */
  input?: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** The part of `cacheWrite` that is kept for an hour. */
  cacheWrite1h?: number;
  output?: number;
  /** The part of `output` that was thinking. */
  reasoning?: number;
  /** Web searches, which have a fee of their own. */
  searches?: number;
}

export const promptTokens = (counts: TokenCounts) =>
  (counts.input ?? 0) + (counts.cacheRead ?? 0) + (counts.cacheWrite ?? 0);

export const WITHHELD_REASONS = [
  "unknown-model",
  "missing-token-counts",
  "missing-cache-detail",
  "invalid-token-counts",
  "inconsistent-token-counts",
  "incomplete-estimates",
] as const;

export type WithheldReason = (typeof WITHHELD_REASONS)[number];
