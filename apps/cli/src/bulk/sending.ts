import { Readable } from "node:stream";
import type { Api } from "@runlease/client";
import type { BulkResult } from "@runlease/contract";
import { RunleaseError } from "@runlease/contract";
import { Patience } from "../patience.js";
import type { InputItem } from "./json-requests.js";

/** Keeps this process, the producer and Redis all busy. */
const BATCHES_AT_ONCE = 3;

const sessionOf = ({ request }: InputItem) => request?.sessionId;

/** Those without a result, but only the first of each conversation, which no later one may pass. */
function sendable(batch: InputItem[]): InputItem[] {
  const sessions = new Set<unknown>();
  return batch.filter((entry) => {
    if (entry.result || sessions.has(sessionOf(entry))) return false;
    if (sessionOf(entry) !== undefined) sessions.add(sessionOf(entry));
    return true;
  });
}

/** Gives each entry its result. Sending again is safe, because an equal request gets the same run. */
async function send(api: Api, batch: InputItem[], patience: Patience): Promise<InputItem[]> {
  for (let entries = sendable(batch); entries.length > 0; entries = sendable(batch)) {
    const body = { runs: entries.map(({ request }) => request) };
    const { results } = await patience.call(() =>
      api.call<{ results: BulkResult[] }>("POST /v1/runs/bulk", { body }),
    );
    let passing: RunleaseError | undefined;
    for (const [at, entry] of entries.entries()) {
      const result = results[at] as BulkResult;
      if ("error" in result && ["LIMIT_REACHED", "UNAVAILABLE"].includes(result.error.code)) {
        passing = new RunleaseError(result.error.code, result.error.message);
      } else {
        entry.result = result;
        patience.progressed();
      }
    }
    if (passing) await patience.endure(passing);
  }
  return batch;
}

/** Sends a few batches at once, and gives them back in order, with their results. */
export function sendBatches(
  api: Api,
  batches: AsyncIterable<InputItem[]>,
  note: (text: string) => void,
): AsyncIterable<InputItem[]> {
  let conversations: Promise<unknown> = Promise.resolve();
  const start = (batch: InputItem[]) => {
    const sendNow = () => send(api, batch, new Patience(api, note));
    if (batch.every((entry) => sessionOf(entry) === undefined)) return sendNow();
    conversations = conversations.then(sendNow);
    return conversations;
  };
  return Readable.from(batches, { highWaterMark: 1 }).map(start, { concurrency: BATCHES_AT_ONCE });
}
