import { randomUUID } from "node:crypto";
import { open, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

export type Spool = Awaited<ReturnType<typeof openSpool>>;

/** A list of lines that is kept on disk, so that its length costs no memory. */
export async function openSpool() {
  const path = join(tmpdir(), `runlease-${randomUUID()}`);
  const file = await open(path, "wx+", 0o600);
  // It lives as long as it is open, so nothing is left however the process ends.
  await unlink(path);
  return {
    add: (lines: string[]) => file.appendFile(lines.map((line) => `${line}\n`).join("")),
    async *lines() {
      yield* file.readLines({ start: 0, autoClose: false });
    },
    close: () => file.close(),
  };
}
