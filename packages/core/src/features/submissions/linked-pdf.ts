import type { AcceptedRequest } from "@runlease/contract";
import { contextTokensOf, DEFAULT_MODEL, invalid } from "@runlease/contract";
import { listWorkers } from "../../engine/leases/workers.js";
import type { Store } from "../../redis/store.js";
import { DOCUMENT_TOKENS } from "../../usage/call-plan.js";
import { toUsd, worstRatesNanoUsd } from "../../usage/cost.js";
import { PriceList } from "../../usage/price-list.js";
import { accessSpace } from "../spaces/stored-spaces.js";

/**
 * Only the provider reads a PDF by URL, and it will not count it first, so the first call reserves the model's
 * whole context. A budget below that could never make a call, and the caller is told now.
 */
export async function checkLinkedPdf(store: Store, request: AcceptedRequest): Promise<void> {
  const { attachments = [], limits = {}, pool = "default" } = request;
  const at = attachments.findIndex(({ url, mediaType }) => url && mediaType === "application/pdf");
  if (at < 0) return;
  const [workers, space] = await Promise.all([listWorkers(store), accessSpace(store, request.space)]);
  const worker = workers.find((each) => each.pool === pool);
  const model = request.model ?? worker?.model ?? DEFAULT_MODEL;
  const tokens = contextTokensOf(model) ?? DOCUMENT_TOKENS;
  const price = new PriceList(worker?.prices).dearest(model);
  const usd = price ? toUsd(tokens * worstRatesNanoUsd(price, tokens).input) : 0;
  const budgets: [name: string, given: number | undefined, needed: number][] = [
    ["limits.maxTotalTokens", limits.maxTotalTokens, tokens],
    ["limits.maxCostUsd", limits.maxCostUsd, usd],
    // A cap of 0 is a pause, which its owner will lift.
    ["the space's maxCostUsdPerDay", space.maxCostUsdPerDay || undefined, usd],
  ];
  const [name, , needed] = budgets.find(([, given = Infinity, least]) => given <= least) ?? [];
  if (!name) return;
  throw invalid(
    `attachments[${at}]: a PDF by URL cannot be measured before the call, so it is taken to fill the context of ${model}. Send the file as data, or raise ${name} above ${needed}.`,
  );
}
