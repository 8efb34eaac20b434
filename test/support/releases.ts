import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { succeed } from "./installing.js";
import { ROOT } from "./process.js";

/** The commits that have been released, oldest first. */
export const RELEASES = ["80c8b23"];

/** False in a shallow clone, or a copy without .git. */
export const isInHistory = (commit: string) =>
  spawnSync("git", ["cat-file", "-e", `${commit}^{commit}`], { cwd: ROOT }).status === 0;

/** Builds a release with its own lockfile, once, and gives its dist folder. */
export async function buildRelease(commit: string) {
  const folder = join(ROOT, ".cache/releases", commit);
  const builtMark = join(folder, "built");
  if (!existsSync(builtMark)) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    await succeed(ROOT, "git", "archive", `--output=${folder}/source.tar`, commit);
    await succeed(folder, "tar", "-xf", "source.tar");
    const { packageManager } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    await succeed(folder, "npx", "--yes", packageManager, "install", "--frozen-lockfile", "--ignore-scripts");
    await succeed(folder, process.execPath, "scripts/build.mjs");
    writeFileSync(builtMark, "");
  }
  return join(folder, "dist");
}
