import type { Block } from "@runlease/contract";
import type { RunFields } from "../../redis/hash-fields.js";
import type { TextOrLength } from "../../redis/pieces.js";
import { PIECE_BYTES, wholeList, wholeText } from "../../redis/pieces.js";
import type { Store } from "../../redis/store.js";
import { shardOfRef } from "../../request/run-ref.js";
import { decodeFiles } from "../state/stored-run.js";

/** Redis sets a text's memory aside in one step, which for more than this holds up every other command. */
const MAX_WHOLE_BYTES = 4 * 1024 * 1024;

/** Large attachments as a list of pieces, or undefined if they are small. An older release reads only a text. */
export function filePieces(encoded: string): string[] | undefined {
  if (encoded.length <= MAX_WHOLE_BYTES) return undefined;
  const pieces: string[] = [];
  for (let from = 0; from < encoded.length; ) {
    const piece = encoded.slice(from, from + PIECE_BYTES);
    pieces.push(/[\ud800-\udbff]/.test(piece.slice(-1)) ? piece.slice(0, -1) : piece);
    from += pieces.at(-1)?.length ?? 0;
  }
  return pieces;
}

type Owner = { runRef: string; fields: RunFields };

/** `given` is what a script had room for. */
export async function storedFiles(store: Store, { runRef: id, fields }: Owner, given: TextOrLength) {
  const [shard, key] = [shardOfRef(id) ?? 0, `files:${id}`];
  return fields.filePieces && given
    ? (await wholeList(store, shard, { key, from: 0, to: fields.filePieces })).join("")
    : wholeText(store, shard, key, given);
}

export const readFiles = async (store: Store, run: Owner, given: TextOrLength): Promise<Block[]> =>
  decodeFiles(store.codec, run.runRef, await storedFiles(store, run, given));
