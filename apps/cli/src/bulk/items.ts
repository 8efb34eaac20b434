/** One request's text, not yet parsed, and the line on which it starts. */
export type Item = { line: number; bytes: Buffer } | { line: number; problem: string };

/** A call to the producer takes 32 MiB, and may also hold the rest of this item's last chunk. */
export const MAX_ITEM_BYTES = 30 * 1024 * 1024;

const codes = (chars: string) => [...Buffer.from(chars)];
const [LF, CR, QUOTE, BACKSLASH, COMMA] = codes('\n\r"\\,');
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = codes("[]{}");
const BETWEEN_ITEMS = new Set(codes("\ufeff \t\r\n"));

/**
 * Cuts JSON Lines, or a JSON array, into items as the bytes arrive. It only finds where items end, so that a
 * broken one is parsed and refused alone.
 */
export class ItemSplitter {
  #line = 1;
  #previous: number | undefined;
  #isAtStart = true;
  #inArray = false;
  #depth = 0;
  #inString = false;
  #isEscaped = false;
  #open: { line: number; parts: Buffer[]; size: number } | undefined;

  /** The items that end in this chunk. */
  push(chunk: Buffer): Item[] {
    const items: Item[] = [];
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at] as number;
      if (byte === CR || (byte === LF && this.#previous !== CR)) this.#line++;
      this.#previous = byte;
      if (!this.#open) {
        if (!this.#startsItem(byte)) continue;
        this.#open = { line: this.#line, parts: [], size: 0 };
        start = at;
      }
      if (this.#inArray ? this.#endsElement(byte) : byte === LF || byte === CR) {
        this.#keep(chunk.subarray(start, at));
        items.push(...this.#close());
      }
    }
    this.#keep(chunk.subarray(start));
    return items;
  }

  end(): Item[] {
    if (!this.#inArray) return this.#close();
    const problem =
      "The array is not closed, so nothing from here on was read. Check its quotes and brackets.";
    return [{ line: this.#open?.line ?? this.#line, problem }];
  }

  #startsItem(byte: number): boolean {
    if (BETWEEN_ITEMS.has(byte)) return false;
    const opensArray = this.#isAtStart && byte === OPEN_LIST;
    this.#isAtStart = false;
    if (!opensArray && !(this.#inArray && (byte === COMMA || byte === CLOSE_LIST))) return true;
    this.#inArray = byte !== CLOSE_LIST;
    return false;
  }

  #endsElement(byte: number): boolean {
    if (this.#inString) {
      // No string goes past its line, so one stray quote does not turn the rest of the file inside out.
      this.#inString = byte !== LF && (this.#isEscaped || byte !== QUOTE);
      this.#isEscaped = !this.#isEscaped && byte === BACKSLASH;
    } else if (byte === QUOTE) this.#inString = true;
    else if (byte === OPEN_OBJECT || byte === OPEN_LIST) this.#depth++;
    else if (this.#depth > 0) {
      if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) this.#depth--;
    } else if (byte === COMMA || byte === CLOSE_LIST) {
      this.#inArray = byte === COMMA;
      return true;
    }
    return false;
  }

  #keep(part: Buffer) {
    if (!this.#open) return;
    this.#open.size += part.length;
    if (this.#open.size <= MAX_ITEM_BYTES) this.#open.parts.push(part);
  }

  #close(): Item[] {
    if (!this.#open) return [];
    const { line, parts, size } = this.#open;
    this.#open = undefined;
    if (size <= MAX_ITEM_BYTES) return [{ line, bytes: Buffer.concat(parts) }];
    return [{ line, problem: `It has ${size} bytes, and the limit is ${MAX_ITEM_BYTES}.` }];
  }
}
