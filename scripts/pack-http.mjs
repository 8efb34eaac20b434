// Packs "runlease/http" by itself, as runlease-http, from a finished build. Usage: pack-http.mjs [FOLDER]
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { ROOT, readJson } from "./workspace.mjs";

const { version, license, exports, dependencies } = readJson("package.json");
const manifest = {
  name: "runlease-http",
  version,
  description: "The client of a runlease producer, on fetch alone",
  license,
  type: "module",
  sideEffects: false,
  exports: { ".": exports["./http"], "./package.json": "./package.json" },
  // Only the declarations use zod.
  dependencies: { "eventsource-parser": dependencies["eventsource-parser"], zod: dependencies.zod },
};

const folder = mkdtempSync(join(tmpdir(), "runlease-http-"));
try {
  const types = ["commonjs", "packages/client", "packages/contract"].map((path) => `dist/types/${path}`);
  for (const path of ["LICENSE", "dist/http.js", "dist/http.cjs", ...types])
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  const args = ["pack", "--loglevel=warn", "--pack-destination", resolve(process.argv[2] ?? ".")];
  execFileSync("npm", args, { cwd: folder, stdio: "inherit" });
} finally {
  rmSync(folder, { recursive: true });
}
