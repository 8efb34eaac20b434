import type { Prices } from "@runlease/contract";
import type { ModelOutcome } from "@runlease/core/agent";
import { PriceList, settlementOf, unspent } from "@runlease/core/agent";
import type { BatchItem, HeldBatch, ItemResult } from "@runlease/core/features";
import type { Logger } from "@runlease/core/logging";
import type { Store } from "@runlease/core/redis";
import type { AccountWatch } from "../account-watch.js";
import type { BatchApi } from "../provider/batch-api.js";
import { unbilled } from "../provider/batch-api.js";
import { cause } from "../provider/faults.js";

export type BatchEvent =
  "created" | "refused" | "split" | "unanswered" | "found" | "lost" | "cancelled" | "collected";

export interface BatchParts {
  store: Store;
  api: BatchApi;
  account: AccountWatch;
  prices: Prices | undefined;
  pollMs: number;
  log: Logger;
  onEvent(event: BatchEvent): void;
}

/** One worker's turn at one batch. It ends by letting go of the batch, or by deleting it. */
export interface Visit extends BatchParts {
  batch: HeldBatch;
  signal: AbortSignal;
}

/** A new batch can be missing from the provider's answers for a while, so only a lasting absence counts. */
export const patienceMs = ({ pollMs }: BatchParts) => Math.max(10 * pollMs, 10_000);

/** For how long the provider has lacked the batch, or some of its results. */
export async function noteMissing({ batch }: Visit): Promise<number> {
  const { missingSince } = batch.fields;
  if (missingSince === undefined) await batch.update({ set: { missingSince: batch.takenAtMs } });
  return batch.takenAtMs - (missingSince ?? batch.takenAtMs);
}

export const statusOf = (error: unknown): number | undefined => Object(error).status;

export function resultOf({ api, prices, batch }: Visit, item: BatchItem, outcome: ModelOutcome): ItemResult {
  const { model, price, maxTokens, clampedBy, summaryOf, isStandIn } = item;
  if (outcome.kind === "fault") outcome.message = api.withoutKey(outcome.message);
  const list = new PriceList(price ? { ...prices, [model]: price } : prices);
  const settlement = settlementOf(list, { model, maxTokens, lane: "batch" }, outcome);
  const call = { model, maxTokens, clampedBy, summaryOf, isStandIn };
  return {
    item,
    settlement,
    reply: { type: "reply", call, outcome, settlement, durationMs: batch.takenAtMs - item.at },
  };
}

/** The provider never got it. It costs nothing, and its run asks again. */
export const unsent = (item: BatchItem): ItemResult => ({ item, settlement: unspent(item.model) });

/** It may have been billed, so asking again takes an attempt. */
const lost = (message: string) => ({
  ...unbilled(cause("transient", "batch_lost", message)),
  mayBeBilled: true,
});

/** Nobody will ever know what it cost, so its whole reservation stays charged. */
export const unknown = (visit: Visit, item: BatchItem): ItemResult =>
  resultOf(visit, item, lost("The provider gave no result for this turn of its batch."));

/** Its run stops waiting. The item stays, in case the batch shows later. */
export const notFound = (visit: Visit, item: BatchItem): ItemResult => ({
  item,
  reply: resultOf(
    visit,
    item,
    lost("The provider did not answer when this turn's batch was created, and no such batch was found."),
  ).reply,
});
