import { isOwnBatch } from "@runlease/core/features";
import type { RemoteBatch } from "../provider/batch-api.js";
import type { Visit } from "./visit.js";
import { noteMissing, patienceMs, statusOf, unsent } from "./visit.js";

/** Between the provider's clock and Redis's. */
const CLOCK_SKEW_MS = 300_000;
/** After its runs have asked again, it is looked for this many times as long, so that a late find is still counted. */
const KEEPS_LOOKING = 10;

const sizeOf = ({ request_counts: counts }: RemoteBatch) =>
  Object.values(counts).reduce((sum, count) => sum + count, 0);

/** Only an ended batch shows its requests' ids. Until then it may be another program's, and is not touched. */
async function isOurs({ api, signal }: Visit, remote: string, ids: Set<string>): Promise<boolean> {
  try {
    for await (const { id } of api.results(remote, signal)) return ids.has(id);
  } catch (error) {
    // Its owner has deleted it.
    if (statusOf(error) !== 404) throw error;
  }
  return false;
}

/** Looks for a batch whose creation was not answered, among those of the same size that were made since. */
export async function find(visit: Visit): Promise<unknown> {
  const { batch, api, store, signal, pollMs, log, onEvent } = visit;
  const { size, wanted, triedAt = 0 } = batch.fields;
  const others = batch.fields.others?.split(" ") ?? [];
  let isUndecided = false;
  for await (const remote of api.since(triedAt - CLOCK_SKEW_MS, signal)) {
    if (sizeOf(remote) !== size || others.includes(remote.id) || (await isOwnBatch(store, remote.id)))
      continue;
    if (remote.processing_status !== "ended") isUndecided = true;
    else if (await isOurs(visit, remote.id, new Set((await batch.items()).map(({ id }) => id)))) {
      onEvent("found");
      return batch.update({ set: { remote: remote.id }, againInMs: 0 });
    } else {
      others.push(remote.id);
      await batch.update({ set: { others: others.join(" ") } });
    }
  }
  const missingMs = await noteMissing(visit);
  if (isUndecided || missingMs < patienceMs(visit)) return batch.update({ againInMs: pollMs });

  const items = await batch.items();
  if (wanted > 0) {
    onEvent("lost");
    log.warn({ requests: size }, "a batch was not found, so its turns are sent again");
    await batch.settle(items.map((item) => ({ item })));
  }
  const isOver = missingMs >= KEEPS_LOOKING * patienceMs(visit);
  if (isOver) await batch.settle(items.map(unsent));
  return batch.update({ isDone: isOver, againInMs: pollMs });
}
