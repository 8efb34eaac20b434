import type { Socket } from "node:net";

/** Scalars stay bytes, and maps are flat lists. */
export type RespValue = Buffer | null | RespValue[];
export type Frame = { type: string; value: RespValue; bytes: Buffer };

const BLOBS = "$!=";
const AGGREGATES = "*~>%";

/** The value at `start`, or the length that the buffer must reach before it is worth another try. */
function parse(buffer: Buffer, start: number): { value: RespValue; end: number } | number {
  const lineEnd = buffer.indexOf("\r\n", start);
  if (lineEnd < 0) return buffer.length + 1;
  const type = buffer.toString("latin1", start, start + 1);
  const line = buffer.subarray(start + 1, lineEnd);
  let end = lineEnd + 2;
  if (!(BLOBS + AGGREGATES).includes(type)) return { value: type === "_" ? null : line, end };

  const size = Number(line.toString());
  if (size < 0) return { value: null, end };
  if (BLOBS.includes(type)) {
    const blobEnd = end + size + 2;
    return blobEnd > buffer.length ? blobEnd : { value: buffer.subarray(end, end + size), end: blobEnd };
  }
  const items: RespValue[] = [];
  while (items.length < (type === "%" ? size * 2 : size)) {
    const item = parse(buffer, end);
    if (typeof item === "number") return item;
    items.push(item.value);
    end = item.end;
  }
  return { value: items, end };
}

/** A socket's whole RESP2 or RESP3 frames, until it closes or breaks. */
export async function* readFrames(socket: Socket): AsyncGenerator<Frame> {
  let chunks: Buffer[] = [];
  let missing = 1;
  try {
    for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
      chunks.push(chunk);
      missing -= chunk.length;
      if (missing > 0) continue;
      let buffer = Buffer.concat(chunks);
      let parsed = parse(buffer, 0);
      while (typeof parsed !== "number") {
        const bytes = buffer.subarray(0, parsed.end);
        yield { type: bytes.toString("latin1", 0, 1), value: parsed.value, bytes };
        buffer = buffer.subarray(parsed.end);
        parsed = parse(buffer, 0);
      }
      chunks = [buffer];
      missing = parsed - buffer.length;
    }
  } catch {
    // A reset connection ends the frames as a closed one does.
  }
}
