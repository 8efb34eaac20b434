import { createHash } from "node:crypto";
import asks from "./lua/shared/asks.lua?raw";
import callbacks from "./lua/shared/callbacks.lua?raw";
import creating from "./lua/shared/creating.lua?raw";
import ending from "./lua/shared/ending.lua?raw";
import erasing from "./lua/shared/erasing.lua?raw";
import move from "./lua/shared/move.lua?raw";
import prelude from "./lua/shared/prelude.lua?raw";
import queueing from "./lua/shared/queueing.lua?raw";
import reserving from "./lua/shared/reserving.lua?raw";
import routing from "./lua/shared/routing.lua?raw";
import runs from "./lua/shared/runs.lua?raw";
import snapshot from "./lua/shared/snapshot.lua?raw";
import spending from "./lua/shared/spending.lua?raw";
import tasks from "./lua/shared/tasks.lua?raw";
import totals from "./lua/shared/totals.lua?raw";

const SHARED: Record<string, string> = {
  asks,
  callbacks,
  creating,
  ending,
  erasing,
  move,
  queueing,
  reserving,
  routing,
  runs,
  snapshot,
  spending,
  tasks,
  totals,
};

/** `Reply` is the type of what the Lua returns. */
export interface Script<Reply> {
  source: string;
  sha: string;
  reply?: Reply;
}

const INCLUDE = /^( *)-- @include (.+)$/gm;

/**
 * Puts the shared files that an `-- @include` line names in its place, unless they are in scope already. Lua
 * makes every function anew on each call of a script, so a line inside a function spares the calls that skip it.
 */
function expand(source: string, inScope = new Set<string>()): string {
  return source.replace(INCLUDE, (_, indent: string, names: string) => {
    const scope = indent ? new Set(inScope) : inScope;
    const include = (name: string) => {
      const shared = SHARED[name];
      if (!shared) throw new Error(`There is no shared Lua file named ${name}`);
      return scope.has(name) ? "" : expand(shared, scope.add(name));
    };
    return names.trim().split(" ").map(include).join("\n");
  });
}

/** Wraps a Lua file so that the hashes that it changed are written, and the jobs that it offered returned. */
export function defineScript<Reply>(body: string): Script<Reply> {
  const source = [
    prelude,
    `local reply = (function()\n${expand(body)}\nend)()`,
    "writeBack()",
    "return { reply or false, jobs }",
  ].join("\n");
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
