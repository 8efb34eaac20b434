import assert from "node:assert/strict";
import type { Client } from "runlease";
import { createClient } from "runlease";
import { onCleanup } from "../../support/cleanup.js";
import { until } from "../../support/until.js";
import { answerOf } from "../programs/workload.js";

/** For waits on a whole backlog, which should disturb it little. */
export const PATIENTLY = { timeoutMs: 600_000, intervalMs: 250 };

export function connect({ url }: { url: string }) {
  const client = createClient({ redis: url });
  onCleanup(() => client.close());
  return client;
}

export const untilIdle = (client: Client) =>
  until(async () => (await client.scale()).demand === 0, PATIENTLY);

/** Checks that there are so many runs, and that each gave the right answer at its first attempt. */
export async function assertAllAnswered(client: Client, count: number) {
  let [seen, cursor] = [0, undefined as string | undefined];
  do {
    const page = await client.list({ limit: 1000, cursor });
    for (const { task, result, attempts, error } of page.runs) {
      assert.deepEqual(
        { result, attempts, error },
        { result: answerOf(task), attempts: 1, error: undefined },
      );
    }
    seen += page.runs.length;
    cursor = page.nextCursor;
  } while (cursor);
  assert.equal(seen, count);
}
