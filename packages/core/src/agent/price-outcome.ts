import type { PriceList } from "../usage/price-list.js";
import type { Settlement } from "../usage/settlement.js";
import { settleInterrupted, settleReply, unspent } from "../usage/settlement.js";
import type { ModelOutcome } from "./model.js";

const FREE = { input: 0, output: 0 };

interface AskedCall {
  model: string;
  maxTokens: number;
  lane?: "batch";
  hasServerTools?: boolean;
}

/** What a call cost, by what came of it. */
export function settlementOf(prices: PriceList, asked: AskedCall, outcome: ModelOutcome): Settlement {
  const { surcharge, simulated } = outcome;
  const answeredBy = outcome.kind === "reply" ? outcome.model : undefined;
  const call = {
    maxTokens: asked.maxTokens,
    lane: asked.lane,
    simulated,
    ...prices.billed(asked.model, answeredBy, surcharge),
  };
  if (outcome.kind === "fault")
    return outcome.mayBeBilled
      ? settleInterrupted(call, outcome.counts, asked.hasServerTools)
      : unspent(call.model);
  if (outcome.isWaived) return settleReply({ ...call, price: call.price && FREE }, outcome.counts);
  const parts = outcome.innerCalls?.map(({ model, counts }) => ({
    counts,
    price: model && model !== answeredBy ? prices.billed(model, undefined, surcharge).price : call.price,
  }));
  return settleReply(call, outcome.counts, parts);
}
