import { createReadStream } from "node:fs";
import { getSystemErrorMap } from "node:util";
import type { JsonRules } from "@runlease/contract";
import { invalid, MAX_REQUEST_BYTES, messageOf, parseJsonBytes } from "@runlease/contract";
import type { CliContext } from "./command.js";

type Source = Pick<CliContext, "stdin">;

export const fileName = (path: string) => (path === "-" ? "standard input" : path);

/** A file's bytes as they arrive. `-` is standard input. */
export async function* readChunks({ stdin }: Source, path: string): AsyncGenerator<Buffer> {
  try {
    yield* path === "-" ? stdin() : createReadStream(path);
  } catch (error) {
    const [, why = messageOf(error)] = getSystemErrorMap().get((error as { errno: number }).errno) ?? [];
    throw invalid(`Cannot read ${fileName(path)}: ${why}.`);
  }
}

export async function readBytes(source: Source, path: string, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of readChunks(source, path)) {
    size += chunk.length;
    if (size > maxBytes) throw invalid(`${fileName(path)} is larger than the limit of ${maxBytes} bytes.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export async function readJsonFile(source: Source, path: string, maxBytes: number, rules?: JsonRules) {
  const bytes = await readBytes(source, path, maxBytes);
  try {
    return parseJsonBytes(bytes, rules);
  } catch (error) {
    throw invalid(`${fileName(path)}: ${messageOf(error)}`);
  }
}

/** Generators write a 64-bit integer's bounds into schemas, so rounding is told of and not refused. */
export const readSchemaFile = (cli: CliContext, path: string) =>
  readJsonFile(cli, path, MAX_REQUEST_BYTES, {
    onRounding: (problem) => cli.output.note(`${fileName(path)}: ${problem}`),
  });
