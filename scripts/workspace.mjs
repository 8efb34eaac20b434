import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const DIST = join(ROOT, "dist");

export const readJson = (path) => JSON.parse(readFileSync(join(ROOT, path), "utf8"));

/** Each private package's name and source directory. The base tsconfig is the one place that lists them. */
export const PACKAGES = Object.fromEntries(
  Object.entries(readJson("tsconfig.base.json").compilerOptions.paths)
    .filter(([pattern]) => pattern.endsWith("/*"))
    .map(([pattern, [target]]) => [pattern.slice(0, -2), join(ROOT, target.slice(0, -2))]),
);
