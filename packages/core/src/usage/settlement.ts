import type { Price, TokenCounts, WithheldReason } from "@runlease/contract";
import { promptTokens } from "@runlease/contract";
import { cacheEffectNanoUsd, costNanoUsd, isCount, withheldReason } from "./cost.js";
import { BATCH_FACTOR, scaledPrice } from "./prices.js";

/** What one call adds to usage, and what it takes from budgets in place of its reservation. */
export interface Settlement {
  model: string;
  lane?: "batch";
  /** Absent when the provider reported nothing. */
  counts?: TokenCounts;
  costNanoUsd?: number;
  withheld?: WithheldReason;
  /** Absent when the true figures are unknown: the whole reservation is then charged. */
  charge?: { tokens: number; nanoUsd: number };
  /** In nano-dollars, for the ledger. */
  effects?: { readSaving: number; writePremium: number; batchSaving: number };
  interrupted?: boolean;
  simulated?: boolean;
}

export interface Paid {
  settlement: Settlement;
  durationMs: number;
}

export interface SpentCall {
  model: string;
  /** That of the live lane. */
  price: Price | undefined;
  lane?: "batch";
  maxTokens: number;
  simulated: boolean;
}

export const unspent = (model: string): Settlement => ({ model, charge: { tokens: 0, nanoUsd: 0 } });

/** One of the model calls that a request held. It has a price of its own, by its model and the length of its prompt. */
type InnerCall = { counts: TokenCounts; price: Price | undefined };

export const priceIn = (lane: string | undefined, price: Price) =>
  lane === "batch" ? scaledPrice(price, BATCH_FACTOR) : price;

function reported(
  call: SpentCall,
  raw: TokenCounts,
  outputBound: number | undefined,
  parts?: InnerCall[],
): Settlement {
  const { model, price, lane, simulated } = call;
  const withheld = parts?.some((part) => !part.price) ? "unknown-model" : withheldReason(raw, price);
  const counts: TokenCounts = withheld
    ? Object.fromEntries(Object.entries(raw).filter(([, n]) => isCount(n)))
    : raw;
  const costIn = (which: typeof lane, priced: TokenCounts) => {
    if (!price) return 0;
    if (!parts || withheld) return costNanoUsd(priced, priceIn(which, price));
    const fees = costNanoUsd({ searches: priced.searches }, price);
    return parts.reduce(
      (sum, part) => sum + costNanoUsd(part.counts, priceIn(which, part.price ?? price)),
      fees,
    );
  };
  const isBounded =
    counts.input !== undefined && outputBound !== undefined && withheld !== "invalid-token-counts";
  const charge = isBounded
    ? {
        tokens: promptTokens(counts) + outputBound,
        nanoUsd: costIn(lane, { ...counts, output: outputBound }),
      }
    : undefined;
  if (!price || withheld) return { model, lane, counts, simulated, withheld, charge };

  const cost = costIn(lane, counts);
  const effects = {
    batchSaving: lane ? costIn(undefined, counts) - cost : 0,
    ...cacheEffectNanoUsd(counts, priceIn(lane, price)),
  };
  return { model, lane, counts, simulated, costNanoUsd: cost, charge, effects };
}

export const settleReply = (call: SpentCall, counts: TokenCounts, parts?: InnerCall[]) =>
  reported(call, counts, counts.output, parts);

/**
 * A broken stream does not say how much output was billed, so budgets are charged all that it could be. With server
 * tools it does not say how much input either, so they are charged the whole reservation.
 */
export function settleInterrupted(
  call: SpentCall,
  counts: TokenCounts | undefined,
  hasServerTools = false,
): Settlement {
  const { model, lane, simulated } = call;
  const bound = hasServerTools ? undefined : call.maxTokens;
  return { ...(counts ? reported(call, counts, bound) : { model, lane, simulated }), interrupted: true };
}
