import type { Price, TokenCounts, WithheldReason } from "@runlease/contract";
import { promptTokens } from "@runlease/contract";
import { costNanoUsd, isCount, withheldReason } from "./cost.js";

/** What one call adds to usage, and what it takes from budgets in place of its reservation. */
export interface Settlement {
  model: string;
  /** Absent when the provider reported nothing. */
  counts?: TokenCounts;
  costNanoUsd?: number;
  withheld?: WithheldReason;
  /** Absent when the true figures are unknown: the whole reservation is then charged. */
  charge?: { tokens: number; nanoUsd: number };
  interrupted?: boolean;
  simulated?: boolean;
}

export interface SpentCall {
  model: string;
  price: Price | undefined;
  maxTokens: number;
  simulated: boolean;
}

export const unspent = (model: string): Settlement => ({ model, charge: { tokens: 0, nanoUsd: 0 } });

/** One of the model calls that a request held. It has a price of its own, by its model and the length of its prompt. */
type InnerCall = { counts: TokenCounts; price: Price | undefined };

function reported(
  call: SpentCall,
  raw: TokenCounts,
  outputBound: number | undefined,
  parts?: InnerCall[],
): Settlement {
  const { model, price, simulated } = call;
  const withheld = parts?.some((part) => !part.price) ? "unknown-model" : withheldReason(raw, price);
  const counts: TokenCounts = withheld
    ? Object.fromEntries(Object.entries(raw).filter(([, n]) => isCount(n)))
    : raw;
  const costOf = (priced: TokenCounts) => {
    if (!price) return 0;
    if (!parts || withheld) return costNanoUsd(priced, price);
    const fees = costNanoUsd({ searches: priced.searches }, price);
    return parts.reduce((sum, part) => sum + costNanoUsd(part.counts, part.price ?? price), fees);
  };
  const isBounded =
    counts.input !== undefined && outputBound !== undefined && withheld !== "invalid-token-counts";
  const charge = isBounded
    ? { tokens: promptTokens(counts) + outputBound, nanoUsd: costOf({ ...counts, output: outputBound }) }
    : undefined;
  return { model, counts, simulated, withheld, costNanoUsd: withheld ? undefined : costOf(counts), charge };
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
  const { model, simulated } = call;
  return {
    ...(counts ? reported(call, counts, hasServerTools ? undefined : call.maxTokens) : { model, simulated }),
    interrupted: true,
  };
}
