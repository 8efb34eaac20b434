import { existsSync } from "node:fs";
import { join } from "node:path";
import type { SimulatedApiOptions } from "runlease/testing";
import { startTestFleet } from "runlease/testing";
import { onCleanup, tempDir } from "./cleanup.js";
import { ROOT, runCli, spawnNode } from "./process.js";

/** The example's config in a test fleet. Its tools write into an empty directory. */
export async function startExample(name: string, script?: SimulatedApiOptions["script"]) {
  const cwd = tempDir();
  process.chdir(cwd);
  onCleanup(() => process.chdir(ROOT));
  const file = (path: string) => join(ROOT, "examples", name, path);
  const config = ["runlease.config.ts", "runlease.config.mjs"].map(file).find(existsSync);
  const fleet = await startTestFleet({ config, script });
  onCleanup(fleet.close);
  return {
    ...fleet,
    cwd,
    file,
    cli: (...args: string[]) => runCli(args, fleet.env),
    start: (path: string, ...more: string[]) => spawnNode([file(path), ...more], fleet.env, { cwd }),
  };
}
