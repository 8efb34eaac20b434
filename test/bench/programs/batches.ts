import assert from "node:assert/strict";
import type { Client } from "runlease";
import { requestsOf } from "./workload.js";

const BATCH = 1000;

/** Submits the workload's runs number `from` and up, one bulk call after another. */
export async function submitRuns(client: Client, from: number, count: number, fields: object = {}) {
  for (let done = 0; done < count; done += BATCH) {
    const { results } = await client.submitBulk(
      requestsOf(from + done, Math.min(BATCH, count - done), fields),
    );
    for (const result of results) assert.equal((result as any).deduplicated, false, JSON.stringify(result));
  }
}
