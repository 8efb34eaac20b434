import { invalid } from "@runlease/contract";
import { RecentMap } from "./recent.js";

/** Limits for each model. One that is left out is not enforced and has no headers. */
export interface SimulatedQuota {
  requestsPerMinute?: number;
  /** Cache reads do not count. */
  inputTokensPerMinute?: number;
  outputTokensPerMinute?: number;
  /** How many seconds of its rate a full bucket holds. Default 60. */
  burstSeconds?: number;
}

type BucketName = "requests" | "input-tokens" | "output-tokens";
type Amounts = Record<BucketName, number>;

class Bucket {
  readonly name: BucketName;
  readonly #perMinute: number;
  readonly #capacity: number;
  #level: number;
  #refilledAtMs = performance.now();

  constructor(name: BucketName, perMinute: number, burstSeconds: number) {
    this.name = name;
    this.#perMinute = perMinute;
    this.#capacity = Math.max(1, (perMinute * burstSeconds) / 60);
    this.#level = this.#capacity;
  }

  /** More than a full bucket passes once the bucket is full, and leaves it in debt. */
  msUntil(amount: number): number {
    this.take(0);
    return Math.max(0, ((Math.min(amount, this.#capacity) - this.#level) * 60_000) / this.#perMinute);
  }

  take(amount: number): void {
    const nowMs = performance.now();
    const refill = ((nowMs - this.#refilledAtMs) * this.#perMinute) / 60_000;
    this.#level = Math.min(this.#capacity, this.#level + refill) - amount;
    this.#refilledAtMs = nowMs;
  }

  writeHeaders(headers: Record<string, string>): void {
    const prefix = `anthropic-ratelimit-${this.name}`;
    headers[`${prefix}-reset`] = new Date(Date.now() + this.msUntil(Infinity)).toISOString();
    headers[`${prefix}-limit`] = String(this.#perMinute);
    headers[`${prefix}-remaining`] = String(Math.max(0, Math.floor(this.#level)));
  }
}

export class RateLimiter {
  readonly #quota: SimulatedQuota;
  readonly #byModel = new RecentMap<Bucket[]>(1000);

  constructor(quota: SimulatedQuota) {
    for (const [name, value] of Object.entries(quota)) {
      if (value !== undefined && !(value > 0 && Number.isFinite(value))) {
        throw invalid(`quota.${name} must be a positive number. Leave it out for no limit.`);
      }
    }
    this.#quota = quota;
  }

  /** Takes the request and its input, or takes nothing and says which limit to wait for. */
  admit(model: string, inputTokens: number): { limit: BucketName; waitMs: number } | undefined {
    const buckets = this.#bucketsOf(model);
    const needed: Amounts = { requests: 1, "input-tokens": inputTokens, "output-tokens": 1 };
    const [longest] = buckets
      .map((bucket) => ({ limit: bucket.name, waitMs: bucket.msUntil(needed[bucket.name]) }))
      .sort((a, b) => b.waitMs - a.waitMs);
    if (longest && longest.waitMs > 0) return longest;
    this.charge(model, { ...needed, "output-tokens": 0 });
    return undefined;
  }

  charge(model: string, amounts: Partial<Amounts>): void {
    for (const bucket of this.#bucketsOf(model)) bucket.take(amounts[bucket.name] ?? 0);
  }

  headers(model: string): Record<string, string> {
    const headers = {};
    for (const bucket of this.#bucketsOf(model)) bucket.writeHeaders(headers);
    return headers;
  }

  #bucketsOf(model: string): Bucket[] {
    const known = this.#byModel.get(model);
    if (known) return known;
    const { requestsPerMinute, inputTokensPerMinute, outputTokensPerMinute, burstSeconds = 60 } = this.#quota;
    const limits = [
      ["requests", requestsPerMinute],
      ["input-tokens", inputTokensPerMinute],
      ["output-tokens", outputTokensPerMinute],
    ] as const;
    const buckets = limits.flatMap(([name, limit]) => (limit ? [new Bucket(name, limit, burstSeconds)] : []));
    this.#byModel.set(model, buckets);
    return buckets;
  }
}
