/// <reference path="./lua.d.ts" />
import { createHash } from "node:crypto";

/** A Lua file with its includes, as the build gives it. */
export interface LuaSource {
  file: string;
  text: string;
  /** From each line of `text` on, which file's lines these are. */
  origins: [line: number, file: string, lineInFile: number][];
}

/** `Reply` is the type of what the Lua returns. */
export interface Script<Reply> {
  source: string;
  sha: string;
  reply?: Reply;
}

export function defineScript<Reply>({ text: source }: LuaSource): Script<Reply> {
  return { source, sha: createHash("sha1").update(source).digest("hex") };
}

/** Content for a script. Control arguments carry the index that `add` returns. */
export class Content {
  readonly values: string[] = [];

  add(value: string): number {
    return this.values.push(value) + 1;
  }
}

/** A hash as Lua returns it, with names and values alternating. */
export function fromPairs(flat: string[]): Record<string, string> {
  return Object.fromEntries(
    flat.flatMap((name, index) => (index % 2 ? [] : [[name, flat[index + 1] ?? ""]])),
  );
}
