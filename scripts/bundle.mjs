import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { build } from "esbuild";
import { DIST, ROOT, readJson } from "./workspace.mjs";

const ENTRIES = ["index", "testing", "cli"];
const SHEBANG = "#!/usr/bin/env node\n";

/** `import source from "./x.lua?raw"` gives the file's text, as it does in vitest. */
const rawText = {
  name: "raw-text",
  setup(plugin) {
    plugin.onResolve({ filter: /\?raw$/ }, async ({ path, resolveDir, importer, kind }) => {
      const file = await plugin.resolve(path.slice(0, -"?raw".length), { resolveDir, importer, kind });
      if (file.errors.length > 0) return { errors: file.errors };
      return { path: relative(ROOT, file.path), namespace: "raw" };
    });
    plugin.onLoad({ filter: /./, namespace: "raw" }, ({ path }) => ({
      contents: readFileSync(join(ROOT, path)),
      loader: "text",
    }));
  },
};

/** Writes the JavaScript of dist/. Safe while other processes run from it or bundle into it. */
export async function bundle() {
  const { outputFiles, metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: ENTRIES.map((name) => `src/${name}.ts`),
    outdir: DIST,
    // Flat, so that a path relative to `import.meta.url` means the same in every chunk.
    chunkNames: "[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    tsconfig: "tsconfig.base.json",
    external: Object.keys(readJson("package.json").dependencies),
    plugins: [rawText],
    metafile: true,
    write: false,
  });
  const foreign = Object.keys(metafile.inputs).find((path) => path.includes("node_modules/"));
  if (foreign) throw new Error(`The source imports ${foreign}. List its package under "dependencies".`);

  // Chunks land before the entries that import them, and each file appears whole.
  const isEntry = ({ path }) => ENTRIES.includes(basename(path, ".js"));
  mkdirSync(DIST, { recursive: true });
  for (const { path, text } of outputFiles.toSorted((a, b) => isEntry(a) - isEntry(b))) {
    const isCommand = basename(path) === "cli.js";
    const partial = `${path}.${process.pid}.partial`;
    writeFileSync(partial, isCommand ? text.replace(/^(#!.*\n)?/, SHEBANG) : text, {
      mode: isCommand ? 0o755 : 0o644,
    });
    renameSync(partial, path);
  }
}
