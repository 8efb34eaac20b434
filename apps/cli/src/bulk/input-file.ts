import { createHash } from "node:crypto";
import { stat } from "node:fs/promises";
import type { CliContext } from "../command.js";
import { fileName, readChunks } from "../files.js";
import { openSpool } from "./spool.js";

export interface InputFile {
  name: string;
  /** How far the latest reading has come, from 0 to 1. It stays 0 for a pipe. */
  readonly share: number;
  chunks(): AsyncGenerator<Buffer>;
  close(): Promise<void>;
}

/** With `isReadTwice`, what comes through a pipe is first copied to disk. */
export async function openInput(cli: CliContext, path: string, isReadTwice: boolean): Promise<InputFile> {
  const found = path === "-" ? undefined : await stat(path).catch(() => undefined);
  const copy = isReadTwice && !found?.isFile() ? await openSpool() : undefined;
  let [size, bytesRead] = [found?.size ?? 0, 0];
  for await (const chunk of copy ? readChunks(cli, path) : []) {
    size += chunk.length;
    await copy?.append(chunk);
  }
  return {
    name: fileName(path),
    get share() {
      return size && bytesRead / size;
    },
    async *chunks() {
      bytesRead = 0;
      for await (const chunk of copy?.chunks() ?? readChunks(cli, path)) {
        bytesRead += chunk.length;
        yield chunk;
      }
    },
    close: async () => copy?.close(),
  };
}

/** The same file always gets the same group, so a command that is run again stays under the same cap. */
export async function groupNamedAfter(file: InputFile): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of file.chunks()) hash.update(chunk);
  return `file-${hash.digest("hex").slice(0, 16)}`;
}
