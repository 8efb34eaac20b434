import { isOwnBatch } from "@runlease/core/features";
import type { RemoteBatch } from "../provider/batch-api.js";
import { UPLOAD_MS } from "../provider/batch-api.js";
import { giveUp } from "./collect.js";
import type { Visit } from "./visit.js";
import { noteMissing, notFound, patienceMs, statusOf, unsent } from "./visit.js";

/** Between the provider's clock and Redis's. */
const CLOCK_SKEW_MS = 300_000;
/** After its runs have asked again, it is looked for this many times as long, so that a late find is still counted. */
const KEEPS_LOOKING = 10;
/** A gateway can let batches be made, and not be listed. */
const CANNOT_LOOK = [400, 403, 404, 405, 501];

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

/** Among the batches of the same size that were made since. It is `undecided` while one that could be it has not ended. */
async function look(visit: Visit): Promise<{ remote: string } | "undecided" | "absent"> {
  const { batch, api, store, signal } = visit;
  const { size, triedAt = 0 } = batch.fields;
  const others = batch.fields.others?.split(" ") ?? [];
  let isUndecided = false;
  for await (const remote of api.since(triedAt - CLOCK_SKEW_MS, signal)) {
    if (sizeOf(remote) !== size || others.includes(remote.id) || (await isOwnBatch(store, remote.id)))
      continue;
    if (remote.processing_status !== "ended") {
      isUndecided ||= Date.parse(remote.created_at) < triedAt + UPLOAD_MS + CLOCK_SKEW_MS;
    } else if (await isOurs(visit, remote.id, new Set((await batch.items()).map(({ id }) => id)))) {
      return { remote: remote.id };
    } else {
      others.push(remote.id);
      await batch.update({ set: { others: others.join(" ") } });
    }
  }
  return isUndecided ? "undecided" : "absent";
}

/** Looks for a batch whose creation was not answered. */
export async function find(visit: Visit): Promise<unknown> {
  const { batch, pollMs, log, onEvent } = visit;
  const found = await look(visit).catch((error) =>
    CANNOT_LOOK.includes(statusOf(error) ?? 0) ? ("unseen" as const) : Promise.reject(error),
  );
  if (typeof found === "object") {
    onEvent("found");
    return batch.update({ set: found, againInMs: 0 });
  }
  const missingMs = await noteMissing(visit);
  if (found === "undecided" || missingMs < patienceMs(visit)) return batch.update({ againInMs: pollMs });
  if (found === "unseen") return giveUp(visit);

  if (batch.fields.wanted > 0) {
    const items = await batch.items();
    onEvent("lost");
    log.warn({ requests: items.length }, "a batch was not found, so its turns are sent again");
    await batch.settle(items.map((item) => notFound(visit, item)));
  }
  const isOver = missingMs >= KEEPS_LOOKING * patienceMs(visit);
  if (isOver) await batch.settle((await batch.items()).map(unsent));
  return batch.update({ isDone: isOver, againInMs: pollMs });
}
