import { reply } from "runlease/testing";
import type { Fleet } from "../support/fleet.js";

/** Spares a test the wait for a lease to run out, so that its workers can have leases that no load defeats. */
export async function expireLeases({ redis, store }: Fleet) {
  const ours = `${store.prefix ?? "runlease"}:*`;
  const locks = await redis.client.keys(`${ours}:lock`);
  for (const key of [...locks, ...(await redis.client.keys(`${ours}:stalled-check`))])
    await redis.client.del(key);
  return locks.length;
}

export const journalTypes = async ({ client }: Fleet, runRef: string) =>
  (await client.journal(runRef)).entries.map(({ type }) => type);

export const turnsAsked = ({ api }: Fleet) => api.requests.map(({ turn }) => turn);

/** A refund, and then an answer that stops half-way until `hold` resolves. */
export const refundThenAnswer = (hold?: Promise<unknown>) => [
  reply.toolCall("refund"),
  reply.text("done", { hold }),
];

export function billedUsage({ api }: Fleet) {
  const { input, cacheRead, cacheWrite, output } = api.bill();
  return { inputTokens: input + cacheRead + cacheWrite, outputTokens: output };
}
