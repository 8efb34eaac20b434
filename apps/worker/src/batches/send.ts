import { NO_BATCHES } from "@runlease/core/agent";
import type { BatchItem } from "@runlease/core/features";
import { unbilled } from "../provider/batch-api.js";
import { failureOf } from "../provider/faults.js";
import { batchParams } from "../provider/request-body.js";
import type { Visit } from "./visit.js";
import { resultOf, statusOf, unsent } from "./visit.js";

const NO_SUCH_ROUTE = [404, 405, 501];

/** Reads the requests, and then journals that they are about to go. A run that is cancelled in between spoils that. */
async function intend({ batch }: Visit) {
  for (;;) {
    const [items, requests, gone] = [
      [] as BatchItem[],
      [] as { custom_id: string; params: object }[],
      [] as BatchItem[],
    ];
    for await (const { item, request } of batch.requests()) {
      (request ? items : gone).push(item);
      if (request) requests.push({ custom_id: item.id, params: batchParams(request, item.maxTokens) });
    }
    await batch.settle(gone.map(unsent));
    if (items.length === 0) return undefined;
    if (await batch.update({ size: items.length, set: { triedAt: batch.takenAtMs } }))
      return { items, requests };
  }
}

/** The provider has said that it made no batch. */
async function afterRefusal(visit: Visit, items: BatchItem[], bytes: () => number, error: unknown) {
  const { batch, account, pollMs, onEvent } = visit;
  const { cause } = failureOf(error);
  const status = statusOf(error) ?? 0;
  if (status === 413 && items.length > 1) {
    onEvent("split");
    await batch.update({ clear: ["triedAt"], maxBytes: Math.ceil(bytes() / 2) });
    await batch.settle(items.slice(items.length / 2).map(unsent));
    return batch.update({ againInMs: 0 });
  }
  onEvent("refused");
  await batch.update({ clear: ["triedAt"] });
  const isLacking = NO_SUCH_ROUTE.includes(status);
  if (!isLacking && ["throttled", "overloaded", "transient"].includes(cause.fault))
    return batch.update({ againInMs: Math.ceil(cause.retryAfterMs ?? pollMs) });
  const [{ model = "" } = {}] = items;
  const mayBeAccount = !isLacking && status !== 413;
  if (mayBeAccount && (await account.isAccountFault(unbilled(cause), { model })) !== false)
    return batch.update({ againInMs: pollMs });

  // Each run deals with it as it would in the live lane. If one request is named, the others go again.
  const fault = unbilled(
    isLacking
      ? { fault: "rejected", type: cause.type, message: NO_BATCHES, blames: { part: "other-content" } }
      : cause,
  );
  const named = items[Number(/\brequests\.(\d+)\./.exec(cause.message)?.[1])];
  await batch.settle((named ? [named] : items).map((item) => resultOf(visit, item, fault)));
  return batch.update({ againInMs: 0 });
}

/** Creating a batch has no idempotency key. So unless the provider says that it made none, it is looked for, not made again. */
export async function send(visit: Visit): Promise<unknown> {
  const { batch, api, signal, pollMs, log, onEvent } = visit;
  const { items, requests } = (await intend(visit)) ?? {};
  if (!items || !requests) return batch.update({ isDone: true, againInMs: 0 });
  const answer = await api
    .create(requests, batch.fields.betas, signal)
    .catch((error: unknown) => ({ error }));
  if (typeof Object(answer).id === "string" && "id" in answer) {
    await batch.update({ set: { remote: answer.id } });
    onEvent("created");
    log.info({ batch: answer.id, requests: items.length }, "batch created");
    await batch.dropBodies(items);
    return batch.update({ againInMs: pollMs });
  }
  const { error } = Object(answer);
  const status = statusOf(error);
  // A gateway can fail or time out after the provider has taken the batch.
  const isRefusal =
    status === undefined
      ? failureOf(error).unbilled
      : (status < 500 && status !== 408 && status !== 499) || status === 501 || status === 529;
  if (isRefusal) return afterRefusal(visit, items, () => Buffer.byteLength(JSON.stringify(requests)), error);
  onEvent("unanswered");
  log.warn(
    { requests: items.length, type: failureOf(error).cause.type },
    "a batch may or may not have been created, and is looked for",
  );
  return batch.update({ againInMs: pollMs });
}
