import type { BulkResult, JsonObject } from "@runlease/contract";
import {
  isJsonObject,
  isJsonWithin,
  MAX_REQUEST_BYTES,
  messageOf,
  parseJsonBytes,
  requestTooLarge,
} from "@runlease/contract";
import type { Item } from "./items.js";
import { ItemSplitter } from "./items.js";

/** The route's limit. */
export const BATCH_RUNS = 1000;

/** A line of the file. It has no result until the producer has answered, or it has been refused here. */
export interface InputItem {
  line: number;
  request?: JsonObject;
  result?: BulkResult;
  /** Of a row of a CSV file. */
  cells?: string[];
}

export const refusedItem = (line: number, message: string): InputItem => ({
  line,
  result: { error: { code: "INVALID_INPUT", message } },
});

function entryOf(item: Item, defaults: JsonObject): InputItem {
  const { line } = item;
  const refused = (message: string) => refusedItem(line, message);
  if ("problem" in item) return refused(item.problem);
  if (item.bytes.length === 1 && String(item.bytes) === "{") {
    return refused("A request must be on one line, unless the file is an array. Convert it with jq -c.");
  }
  if (!isJsonWithin(item.bytes, { maxBytes: MAX_REQUEST_BYTES })) return refused(requestTooLarge().message);
  try {
    const value = parseJsonBytes(item.bytes);
    if (!isJsonObject(value)) return refused('A request is a JSON object, such as {"task": "…"}.');
    // A conversation would otherwise hear its finished lines again when the file is submitted again.
    const reuse: JsonObject = value.sessionId === undefined ? {} : { reuse: "any" };
    return { line, request: { ...defaults, ...reuse, ...value } };
  } catch (error) {
    return refused(messageOf(error));
  }
}

/** A batch is what has arrived, so a slow pipe's lines do not wait for more. */
export async function* readJsonRequests(
  chunks: AsyncIterable<Buffer>,
  defaults: JsonObject,
): AsyncGenerator<InputItem[]> {
  function* batches(items: Item[]) {
    for (let at = 0; at < items.length; at += BATCH_RUNS) {
      yield items.slice(at, at + BATCH_RUNS).map((item) => entryOf(item, defaults));
    }
  }
  const splitter = new ItemSplitter();
  for await (const chunk of chunks) yield* batches(splitter.push(chunk));
  yield* batches(splitter.end());
}
