import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "../support/cleanup.js";
import { ROOT } from "../support/process.js";

/** The fence of commit.lua: the epoch, the lock token and the sequence number. */
const FENCE = [
  " or run.epoch ~= args.epoch",
  'if not isLeased(run) or call("GET", lockKey(run)) ~= args.token then return LOST end',
  "if run.write + 1 ~= args.write or (run.entries or 0) ~= args.sequence then return LOST end",
];

/** Copies the built command without the fence, and returns its path. */
export function unfencedCli() {
  const dir = tempDir();
  mkdirSync(join(dir, "dist"));
  copyFileSync(join(ROOT, "package.json"), join(dir, "package.json"));
  symlinkSync(join(ROOT, "node_modules"), join(dir, "node_modules"));

  // The bundle has the Lua in strings, with its quotes escaped or not.
  const missing = new Set(FENCE);
  // Only what the command imports: dist/ also holds the chunks of earlier builds.
  const files = new Set(["cli.js"]);
  for (const file of files) {
    let text = readFileSync(join(ROOT, "dist", file), "utf8");
    for (const [, name] of text.matchAll(/(?:from |import ?\(?)"\.\/([\w-]+\.js)"/g)) files.add(name);
    for (const part of FENCE) {
      const without = text.replaceAll(part, "").replaceAll(JSON.stringify(part).slice(1, -1), "");
      if (without !== text) missing.delete(part);
      text = without;
    }
    writeFileSync(join(dir, "dist", file), text);
  }
  if (missing.size > 0) {
    throw new Error(`The build lacks "${[...missing][0]}". Bring FENCE in line with commit.lua.`);
  }
  return join(dir, "dist/cli.js");
}
