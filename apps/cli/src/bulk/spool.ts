import { randomUUID } from "node:crypto";
import { open, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

const CHUNK_BYTES = 64 * 1024;

export type Spool = Awaited<ReturnType<typeof openSpool>>;

/** Values or bytes that are kept on disk, so that their size costs no memory. */
export async function openSpool() {
  const path = join(tmpdir(), `runlease-${randomUUID()}`);
  const file = await open(path, "wx+", 0o600);
  // It lives as long as it is open, so nothing is left however the process ends.
  await unlink(path);
  return {
    // The line reader may split at these two characters, which JSON can spell otherwise.
    add: (values: unknown[]) =>
      file.appendFile(
        values
          .map((value) => `${JSON.stringify(value)}\n`)
          .join("")
          .replace(/[\u2028\u2029]/g, (each) => `\\u${each.charCodeAt(0).toString(16)}`),
      ),
    append: (bytes: Buffer) => file.appendFile(bytes),
    async *chunks(): AsyncGenerator<Buffer> {
      // Not a stream of the file's, which would close it if it were left early.
      for (let position = 0; ; ) {
        const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(CHUNK_BYTES), position });
        if (bytesRead === 0) return;
        position += bytesRead;
        yield buffer.subarray(0, bytesRead);
      }
    },
    async *values<Value>(): AsyncGenerator<Value> {
      for await (const line of file.readLines({ start: 0, autoClose: false })) yield JSON.parse(line);
    },
    close: () => file.close(),
  };
}
