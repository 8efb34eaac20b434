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

function reported(call: SpentCall, raw: TokenCounts, outputBound: number | undefined): Settlement {
  const { model, price, simulated } = call;
  const withheld = withheldReason(raw, price);
  const counts: TokenCounts = withheld
    ? Object.fromEntries(Object.entries(raw).filter(([, n]) => isCount(n)))
    : raw;
  const costOf = (priced: TokenCounts) => (price ? costNanoUsd(priced, price) : 0);
  const isBounded =
    counts.input !== undefined && outputBound !== undefined && withheld !== "invalid-token-counts";
  const charge = isBounded
    ? { tokens: promptTokens(counts) + outputBound, nanoUsd: costOf({ ...counts, output: outputBound }) }
    : undefined;
  return { model, counts, simulated, withheld, costNanoUsd: withheld ? undefined : costOf(counts), charge };
}

export const settleReply = (call: SpentCall, counts: TokenCounts) => reported(call, counts, counts.output);

/** A broken stream does not say how much output was billed, so budgets are charged all that it could be. */
export function settleInterrupted(call: SpentCall, counts: TokenCounts | undefined): Settlement {
  const { model, simulated } = call;
  return { ...(counts ? reported(call, counts, call.maxTokens) : { model, simulated }), interrupted: true };
}
