import { expect, test } from "vitest";
import { findPrice } from "./prices.js";
import { settleInterrupted, settleReply } from "./settlement.js";

const callTo = (model) => ({ model, price: findPrice(model), maxTokens: 1000, simulated: false });
const counts = { input: 100, cacheRead: 2000, cacheWrite: 400, output: 50 };

test.each([
  ["claude-sonnet-5-6", counts, 100 * 2000 + 2000 * 100 + 400 * 2500 + 50 * 10_000],
  ["claude-sonnet-5-6", { ...counts, cacheWrite1h: 400 }, 100 * 2000 + 2000 * 100 + 400 * 4000 + 50 * 10_000],
  ["claude-haiku-4-5-20251001", counts, 100 * 1000 + 2000 * 100 + 400 * 1250 + 50 * 5000],
  ["claude-haiku-5-5", { ...counts, cacheRead: 99_500 }, 100 * 100 + 99_500 * 10 + 400 * 125 + 50 * 500],
  ["claude-haiku-5-5", { ...counts, cacheRead: 99_501 }, 100 * 500 + 99_501 * 50 + 400 * 625 + 50 * 2500],
])("%s with %o costs %i nano-dollars", (model, reported, nanoUsd) => {
  expect(settleReply(callTo(model), reported)).toMatchObject({ costNanoUsd: nanoUsd, charge: { nanoUsd } });
});

test.each([
  ["unknown-model", "constructor", counts],
  ["missing-token-counts", "claude-sonnet-5-6", { ...counts, output: undefined }],
  ["missing-cache-detail", "claude-sonnet-5-6", { input: 1, output: 1 }],
  ["invalid-token-counts", "claude-sonnet-5-6", { ...counts, input: -1 }],
  ["inconsistent-token-counts", "claude-sonnet-5-6", { ...counts, reasoning: 51 }],
])("an estimate is withheld for %s", (reason, model, reported) => {
  const { withheld, costNanoUsd } = settleReply(callTo(model), reported);
  expect({ withheld, costNanoUsd }).toEqual({ withheld: reason });
});

test("an interrupted call reports what was counted, and is charged all the output that it could have had", () => {
  const settlement = settleInterrupted(callTo("claude-sonnet-5-6"), { ...counts, output: 1 });
  expect(settlement).toMatchObject({ counts: { output: 1 }, charge: { tokens: 2500 + 1000 } });
});
