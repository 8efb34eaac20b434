import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { luaForEsbuild } from "./lua.mjs";
import { threadsForEsbuild } from "./thread.mjs";
import { DIST, ENTRY_FILES, ROOT, readJson } from "./workspace.mjs";

const ENTRIES = {
  index: "apps/library/src/index.ts",
  testing: "apps/library/src/testing.ts",
  cli: "apps/cli/src/cli.ts",
};
const SHEBANG = "#!/usr/bin/env node\n";

const COMMON = {
  absWorkingDir: ROOT,
  bundle: true,
  tsconfig: "tsconfig.base.json",
  external: Object.keys(readJson("package.json").dependencies),
  alias: ENTRY_FILES,
  write: false,
};

/** Each is one file that shares no chunk with the rest, so that it takes nothing of Node's or zod's with it. */
async function httpFiles() {
  const builds = Object.entries({ esm: "http.js", cjs: "http.cjs" }).map(([format, name]) =>
    build({
      ...COMMON,
      entryPoints: [ENTRY_FILES["@runlease/client/http"]],
      outfile: join(DIST, name),
      format,
      platform: "neutral",
      target: "es2022",
    }),
  );
  return (await Promise.all(builds)).flatMap(({ outputFiles }) => outputFiles);
}

/** Writes the JavaScript of dist/. Safe while other processes run from it or bundle into it. */
export async function bundle() {
  const { outputFiles, metafile } = await build({
    ...COMMON,
    entryPoints: ENTRIES,
    outdir: DIST,
    // Flat, so that a path relative to `import.meta.url` means the same in every chunk.
    chunkNames: "[name]-[hash]",
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    plugins: [luaForEsbuild, threadsForEsbuild],
    metafile: true,
  });
  const foreign = Object.keys(metafile.inputs).find((path) => path.includes("node_modules/"));
  if (foreign) throw new Error(`The source imports ${foreign}. List its package under "dependencies".`);

  // Chunks land before the entries that import them, and each file appears whole.
  const isEntry = ({ path }) => basename(path, ".js") in ENTRIES;
  const files = [...outputFiles, ...(await httpFiles())].toSorted((a, b) => isEntry(a) - isEntry(b));
  mkdirSync(DIST, { recursive: true });
  for (const { path, text } of files) {
    const isCommand = basename(path) === "cli.js";
    const partial = `${path}.${process.pid}.partial`;
    writeFileSync(partial, isCommand ? text.replace(/^(#!.*\n)?/, SHEBANG) : text, {
      mode: isCommand ? 0o755 : 0o644,
    });
    renameSync(partial, path);
  }
}
