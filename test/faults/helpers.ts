import { reply } from "runlease/testing";
import { expect } from "vitest";
import type { Fleet } from "../support/fleet.js";
import type { Command } from "../support/redis-proxy.js";
import { startRedisProxy } from "../support/redis-proxy.js";

/** Spares a test the wait for a lease to run out, so that its workers can have leases that no load defeats. */
export async function expireLeases({ redis, store }: Fleet) {
  const ours = `${store.prefix ?? "runlease"}:*`;
  const locks = await redis.client.keys(`${ours}:lock`);
  for (const key of [...locks, ...(await redis.client.keys(`${ours}:stalled-check`))])
    await redis.client.del(key);
  return locks.length;
}

/** Starts a worker, and kills it just before or after Redis runs the first command that `isFatal`. Nothing later arrives. */
export async function killWorkerAt(
  fleet: Fleet,
  leaseMs: number,
  side: string,
  isFatal: (command: Command) => boolean,
) {
  let isDead = false;
  async function kill() {
    const victim = await starting;
    victim.kill("SIGKILL");
    await victim.exited;
    return "drop-reply";
  }
  const proxy = await startRedisProxy(fleet.redis, async (command) => {
    if (isDead) return "drop";
    if (!isFatal(command)) return;
    isDead = true;
    if (side === "after") return { afterReply: kill };
    await kill();
    return "drop";
  });
  const starting = fleet.spawnWorker({ redis: proxy.url, leaseMs });
  expect(await (await starting).exited).toMatchObject({ signal: "SIGKILL" });
  await proxy.stop();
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
