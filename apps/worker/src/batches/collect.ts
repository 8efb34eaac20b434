import type { ItemResult } from "@runlease/core/features";
import type { Visit } from "./visit.js";
import { noteMissing, patienceMs, resultOf, statusOf, unknown } from "./visit.js";

const RESULTS_AT_ONCE = 50;
/** The provider ends a batch after 24 hours. */
const LONGEST_MS = 26 * 3_600_000;

/** Returns how many items have no result. */
async function deliver(visit: Visit, remote: string): Promise<number> {
  const { batch, api, signal } = visit;
  const items = new Map((await batch.items()).map((item) => [item.id, item]));
  const results: ItemResult[] = [];
  try {
    for await (const { id, outcome } of items.size > 0 ? api.results(remote, signal) : []) {
      const item = items.get(id);
      items.delete(id);
      if (item && results.push(resultOf(visit, item, outcome)) === RESULTS_AT_ONCE)
        await batch.settle(results.splice(0));
    }
  } finally {
    // What came before a stream broke need not wait for the next try.
    await batch.settle(results);
  }
  return items.size;
}

/** What the provider does not give may have been billed. Its runs are charged their reservations, and ask again. */
export async function giveUp(visit: Visit): Promise<unknown> {
  const { batch, log, onEvent } = visit;
  const items = await batch.items();
  onEvent("lost");
  log.warn(
    { batch: batch.fields.remote, requests: items.length },
    "the provider gives no results for these turns",
  );
  await batch.settle(items.map((item) => unknown(visit, item)));
  return batch.update({ isDone: !batch.fields.remote, againInMs: 0 });
}

async function afterMissing(visit: Visit): Promise<unknown> {
  const isLasting = (await noteMissing(visit)) >= patienceMs(visit);
  return isLasting ? giveUp(visit) : visit.batch.update({ againInMs: visit.pollMs });
}

/** The provider would otherwise keep its prompts and replies for 29 days. */
async function remove(visit: Visit, remote: string): Promise<unknown> {
  const { batch, api, signal, log } = visit;
  try {
    await api.delete(remote, signal);
  } catch (error) {
    if (statusOf(error) !== 404) {
      if ((await noteMissing(visit)) < patienceMs(visit)) throw error;
      log.warn({ batch: remote }, "a collected batch could not be deleted at the provider");
    }
  }
  return batch.update({ isDone: true, againInMs: 0 });
}

/** Sees to a batch that the provider is known to have: waits for its end, hands out its results, and deletes it. */
export async function collect(visit: Visit, remote: string): Promise<unknown> {
  const { batch, api, signal, pollMs, onEvent } = visit;
  const { size, wanted, isCancelled, triedAt = 0 } = batch.fields;
  if (size === 0) return remove(visit, remote);
  try {
    const { processing_status: status } = await api.retrieve(remote, signal);
    if (status === "ended") {
      if ((await deliver(visit, remote)) > 0) return await afterMissing(visit);
      onEvent("collected");
      return await batch.update({ clear: ["missingSince"], againInMs: 0 });
    }
    if (batch.takenAtMs - triedAt > LONGEST_MS) return await afterMissing(visit);
    if (wanted === 0 && !isCancelled) {
      await api.cancel(remote, signal);
      onEvent("cancelled");
      await batch.update({ set: { isCancelled: 1 } });
    }
    return await batch.update({ clear: ["missingSince"], againInMs: pollMs });
  } catch (error) {
    if (statusOf(error) !== 404) throw error;
    return afterMissing(visit);
  }
}
