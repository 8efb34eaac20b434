import { randomUUID } from "node:crypto";
import type { Upload } from "./content.js";
import { Content, TooLargeError } from "./content.js";
import { BOOLEAN, NUMBER, shaped, TEXT } from "./field-types.js";
import type { Slot } from "./keys.js";
import { inBatches, inOrder, offsetsOf, PIECE_BYTES } from "./pieces.js";
import type { Runner } from "./runner.js";
import { defineScript } from "./script.js";
import uploadLua from "./upload.lua";

const upload = defineScript(uploadLua, {
  args: { key: TEXT, offset: NUMBER, isList: BOOLEAN, evenIfFull: BOOLEAN },
  reply: shaped<null>(),
  needsRoom: true,
});

/** The most content that goes with a script in one command. */
export const INLINE_BYTES = 2 * PIECE_BYTES;
const ITEMS_PER_PIECE = 500;

/** No character takes more than three bytes, so most content need not be measured. */
export function fitsInline({ values }: Content): boolean {
  let length = 0;
  for (const value of values) length += Array.isArray(value) ? Infinity : value.length;
  return length * 3 <= INLINE_BYTES;
}

/**
 * Sends large content ahead of its script, in pieces that other commands can pass between. One large command
 * would hold up every other on the connection, and many servers refuse one.
 */
export class Uploads {
  private readonly keys: string[] = [];

  constructor(
    private readonly store: Runner,
    private readonly slot: Slot,
    private readonly evenIfFull: boolean,
  ) {}

  /** The values that still go with the script, and where it finds the others. */
  async send({ values }: Content): Promise<{ inline: (string | Buffer)[]; uploads: Upload[] }> {
    const [inline, uploads]: [(string | Buffer)[], Upload[]] = [[], []];
    let room = INLINE_BYTES;
    for (const [at, value] of values.entries()) {
      if (!Array.isArray(value) && (value.length === 0 || Buffer.byteLength(value) <= room)) {
        room -= Buffer.byteLength(value);
        inline.push(value);
        continue;
      }
      const key = `upload:${randomUUID()}`;
      this.keys.push(key, `${key}:pieces`);
      const isList = Array.isArray(value);
      const parts = await (isList ? this.sendList(key, value) : this.sendText(key, Buffer.from(value)));
      uploads.push({ index: at + 2, key, parts, isList });
      inline.push("");
    }
    return { inline, uploads };
  }

  /** Removes what the script did not move into place. If this fails, it expires. */
  async discard(): Promise<void> {
    const { store, slot } = this;
    if (this.keys.length === 0 || !store.link.isReady) return;
    const keys = this.keys.map((key) => store.key(slot, key));
    await store.command(slot, (redis) => redis.unlink(keys)).catch(store.troubles.reporter("connection"));
  }

  private async sendText(key: string, bytes: Buffer): Promise<number> {
    const send = (offset: number) =>
      this.store.transfer(() => this.sendPiece(key, offset, [bytes.subarray(offset, offset + PIECE_BYTES)]));
    const offsets = offsetsOf(bytes.length);
    // The last piece goes first, so that Redis allocates the whole once, or refuses its size at once.
    await send(offsets.at(-1) ?? 0).catch((error) => {
      throw error instanceof TooLargeError ? new TooLargeError(bytes.length, error.cause as Error) : error;
    });
    await inOrder(offsets.slice(0, -1), send);
    return offsets.length;
  }

  private async sendList(key: string, items: string[]): Promise<number> {
    let offset = 0;
    for (const batch of inBatches(items, Buffer.byteLength, ITEMS_PER_PIECE)) {
      await this.sendPiece(key, offset, batch, true);
      offset += batch.length;
    }
    return offset;
  }

  private sendPiece(key: string, offset: number, values: (string | Buffer)[], isList = false) {
    const content = new Content();
    for (const value of values) content.add(value);
    return this.store.run(this.slot, upload, { key, offset, isList, evenIfFull: this.evenIfFull }, content);
  }
}
