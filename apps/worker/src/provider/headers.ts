import type { Quota, QuotaBucket } from "@runlease/core/agent";

export interface HeaderReader {
  get(name: string): string | null | undefined;
}

/** A wrong or hostile header must not stop the fleet for longer than this. */
export const MAX_RETRY_AFTER_MS = 600_000;

function numberOf(value: string | null | undefined): number | undefined {
  const number = value?.trim() ? Number(value) : Number.NaN;
  return Number.isFinite(number) && number >= 0 ? number : undefined;
}

// Date.parse accepts a bare "-5", so a date must look like one.
const timeOf = (value: string | null | undefined) => (value?.includes(":") && Date.parse(value)) || undefined;

/** From `retry-after-ms`, or `retry-after` in seconds or as a date, which is by the server's clock. */
export function retryAfterMsOf(headers: HeaderReader): number | undefined {
  const value = headers.get("retry-after");
  const seconds = numberOf(value);
  const atMs = timeOf(value);
  const waitMs =
    numberOf(headers.get("retry-after-ms")) ??
    (seconds === undefined ? atMs && atMs - (timeOf(headers.get("date")) ?? Date.now()) : seconds * 1000);
  return waitMs === undefined ? undefined : Math.min(MAX_RETRY_AFTER_MS, Math.max(0, Math.ceil(waitMs)));
}

const BUCKETS = [
  ["requests", "anthropic-ratelimit-requests"],
  ["inputTokens", "anthropic-ratelimit-input-tokens"],
  ["outputTokens", "anthropic-ratelimit-output-tokens"],
] as const;

function bucketOf(headers: HeaderReader, prefix: string): QuotaBucket | undefined {
  const limit = numberOf(headers.get(`${prefix}-limit`));
  if (!limit) return undefined;
  const remaining = numberOf(headers.get(`${prefix}-remaining`));
  if (remaining === undefined) return undefined;
  const resetAtMs = timeOf(headers.get(`${prefix}-reset`));
  return resetAtMs === undefined ? { limit, remaining } : { limit, remaining, resetAtMs };
}

export function quotaOf(headers: HeaderReader): Quota | undefined {
  let quota: Quota | undefined;
  for (const [name, prefix] of BUCKETS) {
    const bucket = bucketOf(headers, prefix);
    if (bucket) quota = { ...quota, [name]: bucket };
  }
  return quota;
}
