import { setImmediate } from "node:timers/promises";
import { describeError, toJson } from "./to-json.js";

/** A generator that never waits would otherwise keep timers, and so lease renewals, from running. */
const ITEMS_BETWEEN_BREAKS = 256;

/** Has `next`, which a list, a Map or a Set has not. */
const isIterator = (value: object) =>
  Symbol.iterator in value && typeof Reflect.get(value, "next") === "function";

function sizeOf(item: unknown) {
  try {
    return item instanceof Uint8Array ? item.length : toJson(item).length;
  } catch {
    // The result says so, once the tool has ended.
    return 1;
  }
}

/** Runs a generator or a stream to its end, since its effects may come last. Past `maxBytes` it keeps only the last item. */
async function gather(
  source: AsyncIterable<unknown> | Iterable<unknown>,
  maxBytes: number,
  signal: AbortSignal,
) {
  const iterator =
    Symbol.asyncIterator in source ? source[Symbol.asyncIterator]() : source[Symbol.iterator]();
  const items: unknown[] = [];
  let [bytes, skipped] = [0, 0];
  for (let count = 1, isDone = false; !isDone; count++) {
    const { done = false, value } = await iterator.next();
    isDone = done;
    if (value !== undefined) {
      if (bytes > maxBytes) {
        items.pop();
        skipped++;
      } else bytes += sizeOf(value);
      items.push(value);
    }
    if (count % ITEMS_BETWEEN_BREAKS === 0) await setImmediate();
    if (signal.aborted && !isDone) {
      await iterator.return?.();
      throw signal.reason;
    }
  }
  const isBytes = items.length > 0 && items.every((item) => item instanceof Uint8Array);
  const kept = isBytes ? Buffer.concat(items).toString() : items.length > 1 ? items : items[0];
  if (skipped === 0) return kept;
  // First, because the text is cut at its end.
  const note = `[The tool ran to its end, and ${skipped} of the items that it gave are left out.]`;
  return isBytes ? `${note}\n${kept}` : { note, last: items.pop(), first: items };
}

/** What a tool returned, with a generator, a stream or a fetch's Response read to its end. */
export async function readToEnd(value: unknown, maxBytes: number, signal: AbortSignal): Promise<unknown> {
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Response) {
    // The request was answered. An error result would invite the model to send it again.
    const unread = (error: unknown) => `[It could not be read: ${describeError(error)}]`;
    return {
      status: value.status,
      body: value.body ? await gather(value.body, maxBytes, signal).catch(unread) : undefined,
    };
  }
  const source = value instanceof Blob ? value.stream() : value;
  if (Symbol.asyncIterator in source || isIterator(source))
    return gather(source as AsyncIterable<unknown>, maxBytes, signal);
  return value;
}
