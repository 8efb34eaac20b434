import { RunleaseError } from "./errors.js";
import { MAX_NESTING } from "./json.js";
import { MAX_REQUEST_BYTES } from "./request.js";
/** For what may hold attachments. */
export const MAX_BODY_BYTES = 32 * 1024 * 1024;
/** For everything else. */
export const MAX_SMALL_BODY_BYTES = 1024 * 1024;

export const tooLarge = (message: string) => new RunleaseError("INVALID_INPUT", message, { status: 413 });

export const requestTooLarge = () =>
  tooLarge(
    `The request is too large without its attachments: the limit is ${MAX_REQUEST_BYTES} bytes. Let a tool fetch large data.`,
  );

/** The least that a value takes as JSON. It copies nothing, and stops counting once past `stopAt`. */
export function leastBytes(value: unknown, stopAt: number): number {
  let bytes = 0;
  /** False ends the walk. What is nested too deeply, as a cycle is, gets its own error later. */
  function walk(item: unknown, depth: number): boolean {
    bytes += typeof item === "string" ? item.length + 2 : 1;
    if (bytes > stopAt || depth > MAX_NESTING + 1) return false;
    if (typeof item !== "object" || item === null || "toJSON" in item || ArrayBuffer.isView(item))
      return true;
    if (Array.isArray(item)) {
      bytes += item.length;
      return item.every((each) => walk(each, depth + 1));
    }
    for (const key of Object.keys(item)) {
      const each = (item as Record<string, unknown>)[key];
      if (each === undefined) continue;
      bytes += key.length + 4;
      if (!walk(each, depth + 1)) return false;
    }
    return true;
  }
  walk(value, 0);
  return bytes;
}

/** Gives the value back, or refuses it before anything has copied it. */
export function withinSize<Value>(value: Value, maxBytes: number, what: string): Value {
  if (leastBytes(value, maxBytes) <= maxBytes) return value;
  throw tooLarge(`${what} has more than its limit of ${maxBytes} bytes. Send less at once.`);
}

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Array.from(
  '"\\,:[]{}',
  (char) => char.charCodeAt(0),
);
/** `\u0041` is six bytes for one. */
const LONGEST_ESCAPE = 6;

/** Where the string that opens at `start` closes, and how many bytes it has at least once its escapes are read. */
function scanString(bytes: Uint8Array, start: number): [end: number, least: number] {
  let [at, saved] = [start + 1, 0];
  for (; at < bytes.length && bytes[at] !== QUOTE; at++) {
    if (bytes[at] !== BACKSLASH) continue;
    saved += bytes[++at] === 0x75 ? LONGEST_ESCAPE - 1 : 1;
  }
  return [at, at - start + 1 - saved];
}

const isDataKey = (bytes: Uint8Array, start: number, end: number) =>
  end - start === 5 && String.fromCharCode(...bytes.subarray(start + 1, end)) === "data";

/**
 * Measures JSON text without parsing it: parsed, small values take many times their bytes. The text need not be
 * valid. Strings under a key "data", which may be files, are not counted. It stops at the first limit that it passes.
 */
export function isJsonWithin(bytes: Uint8Array, { maxBytes = Infinity, maxValues = Infinity }): boolean {
  if (bytes.length <= Math.min(maxBytes, maxValues)) return true;
  let [size, values, isData] = [0, 0, false];
  for (let at = 0; at < bytes.length && size <= maxBytes && values <= maxValues; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      const [end, least] = scanString(bytes, at);
      if (!isData) size += least;
      isData = isDataKey(bytes, at, end);
      at = end;
    } else if (byte === COMMA || byte === OPEN_LIST || byte === OPEN_OBJECT) {
      size += 1;
      values += 1;
      isData = false;
    } else if (byte === COLON || byte === CLOSE_LIST || byte === CLOSE_OBJECT) size += 1;
  }
  return size <= maxBytes && values <= maxValues;
}

/** Where each item of the lists in an object begins and ends, as of `{"runs": [a, b]}`. At most `most` of them. */
export function itemSpans(bytes: Uint8Array, most: number): [from: number, to: number][] {
  const spans: [number, number][] = [];
  let depth = 0;
  let from: number | undefined;
  for (let at = 0; at < bytes.length && spans.length < most; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) [at] = scanString(bytes, at);
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      if (++depth === 2 && byte === OPEN_LIST) from = at + 1;
    } else if (byte === COMMA || byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
      if (depth === 2 && from !== undefined) {
        spans.push([from, at]);
        from = byte === COMMA ? at + 1 : undefined;
      }
      if (byte !== COMMA) depth--;
    }
  }
  return spans;
}
