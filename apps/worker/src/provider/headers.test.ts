import { expect, onTestFinished, test, vi } from "vitest";
import { MAX_RETRY_AFTER_MS, quotaOf, retryAfterMsOf } from "./headers.js";

test.each([
  [{}, undefined],
  [{ "retry-after": "5" }, 5000],
  [{ "retry-after": "0.25" }, 250],
  [{ "retry-after": "0" }, 0],
  [{ "retry-after": "5", "retry-after-ms": "120" }, 120],
  [{ "retry-after": "5", "retry-after-ms": "soon" }, 5000],
  [{ "retry-after": "Sat, 01 Jan 2000 00:00:07 GMT" }, 7000],
  [{ "retry-after": "Fri, 31 Dec 1999 00:00:00 GMT" }, 0],
  [{ "retry-after": "86400" }, MAX_RETRY_AFTER_MS],
  [{ "retry-after": "-5" }, undefined],
  [{ "retry-after": "" }, undefined],
])("%j means a wait of %s ms", (headers, expected) => {
  vi.setSystemTime("2000-01-01T00:00:00Z");
  onTestFinished(() => void vi.useRealTimers());
  expect(retryAfterMsOf(new Headers(headers))).toBe(expected);
});

test("a quota holds the buckets whose numbers are usable", () => {
  const headers = new Headers({
    "anthropic-ratelimit-requests-limit": "many",
    "anthropic-ratelimit-requests-remaining": "1",
    "anthropic-ratelimit-input-tokens-limit": "100",
    "anthropic-ratelimit-input-tokens-remaining": "0",
    "anthropic-ratelimit-input-tokens-reset": "1970-01-01T00:00:09Z",
    "anthropic-ratelimit-output-tokens-limit": "50",
    "anthropic-ratelimit-output-tokens-remaining": "7",
  });
  expect(quotaOf(headers)).toEqual({
    inputTokens: { limit: 100, remaining: 0, resetAtMs: 9000 },
    outputTokens: { limit: 50, remaining: 7 },
  });
  expect(quotaOf(new Headers())).toBeUndefined();
});
