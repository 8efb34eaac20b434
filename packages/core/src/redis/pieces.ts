import { pause } from "../logging/promises.js";
import { NUMBER, shaped, TEXT } from "./field-types.js";
import type { Slot } from "./keys.js";
import readItemsLua from "./read-items.lua";
import type { Runner } from "./runner.js";
import { defineScript } from "./script.js";

const readItems = defineScript(readItemsLua, {
  args: { key: TEXT, from: NUMBER, to: NUMBER },
  reply: shaped<string[]>(),
  isReadOnly: true,
});

/** As in pieces.lua. */
export const PIECE_BYTES = 128 * 1024;

/** How many pieces a process has on their way at once, which is what its other commands can be held up by. */
export const PIECES_IN_FLIGHT = 4;

/** What `readText` in pieces.lua gives: the text, or the length of one that is too long for the reply. */
export type TextOrLength = string | number | null;

/** What was being read in pieces was erased meanwhile. */
export class ErasedError extends Error {}

export const offsetsOf = (bytes: number) =>
  Array.from({ length: Math.ceil(bytes / PIECE_BYTES) }, (_, index) => index * PIECE_BYTES);

/** A few at a time, so that a long transfer shares the line with others, and stops at its first failure. */
export async function inOrder<Item>(items: Item[], send: (item: Item) => Promise<unknown>): Promise<void> {
  for (let at = 0; at < items.length; at += PIECES_IN_FLIGHT) {
    await Promise.all(items.slice(at, at + PIECES_IN_FLIGHT).map(send));
  }
}

export async function wholeText(
  store: Runner,
  slot: Slot,
  key: string,
  given: TextOrLength,
): Promise<string | null> {
  if (typeof given !== "number") return given;
  const bytes = Buffer.allocUnsafe(given);
  await inOrder(offsetsOf(given), async (from) => {
    const piece = await store.transfer(() =>
      store.command(slot, (redis) =>
        redis.getrangeBuffer(store.key(slot, key), from, from + PIECE_BYTES - 1),
      ),
    );
    if (piece.copy(bytes, from) < Math.min(PIECE_BYTES, given - from)) throw new ErasedError();
  });
  return bytes.toString();
}

/** The items from index `from` and before `to`, of which `have` are the first. */
export async function wholeList(
  store: Runner,
  slot: Slot,
  range: { key: string; from: number; to: number },
  have: string[] = [],
): Promise<string[]> {
  const items = [...have];
  while (range.from + items.length < range.to) {
    const more = await store.transfer(() =>
      store.run(slot, readItems, { ...range, from: range.from + items.length }),
    );
    if (more.length === 0) throw new ErasedError();
    items.push(...more);
  }
  return items;
}

/** Calls `piece` until it says that nothing is left. Redis is left as long to others as each piece took. */
export async function pieceByPiece(piece: () => Promise<boolean>): Promise<void> {
  for (let startMs = performance.now(); await piece(); startMs = performance.now()) await rest(startMs);
}

const LONGEST_REST_MS = 10;

export const rest = (startMs: number) => pause(Math.min(performance.now() - startMs, LONGEST_REST_MS));

/** Splits items into runs of neighbours that are together at most one piece, or are one item. */
export function* inBatches<Item>(
  items: Iterable<Item>,
  bytesOf: (item: Item) => number,
  most: number,
): Generator<Item[]> {
  let [batch, bytes]: [Item[], number] = [[], 0];
  for (const item of items) {
    const size = bytesOf(item);
    if (batch.length >= most || (batch.length > 0 && bytes + size > PIECE_BYTES)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(item);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}
