import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const DIST = join(ROOT, "dist");

export const readJson = (path) => JSON.parse(readFileSync(join(ROOT, path), "utf8"));

/** The private packages, each with its folder and its manifest. */
export const PACKAGES = ["packages", "apps"].flatMap((parent) =>
  readdirSync(join(ROOT, parent), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => ({ folder: `${parent}/${name}`, ...readJson(`${parent}/${name}/package.json`) })),
);

/** The source file of each of their entries. An install from a git URL uses npm, which links no workspace. */
export const ENTRY_FILES = Object.fromEntries(
  PACKAGES.flatMap(({ name, folder, exports = {} }) =>
    Object.entries(exports).map(([entry, file]) => [name + entry.slice(1), join(ROOT, folder, file)]),
  ),
);
