// `import source from "./name.js?thread"` gives a module as one script, for `new Worker(source, { eval: true })`.
// No file has to be found at run time, so it works from the sources, the build and a user's own bundle alike.
import { dirname, resolve } from "node:path";
import { buildSync } from "esbuild";
import { ENTRY_FILES, ROOT } from "./workspace.mjs";

const SUFFIX = /\.[jt]s\?thread$/;
// Such a script would look for packages from the working directory. Its `workerData` says where ours are.
const BANNER = `require = require("node:module").createRequire(require("node:worker_threads").workerData);`;

function moduleOf(path) {
  const { outputFiles } = buildSync({
    absWorkingDir: ROOT,
    entryPoints: [path.replace(SUFFIX, ".ts")],
    bundle: true,
    platform: "node",
    target: "node20.19",
    tsconfig: "tsconfig.base.json",
    packages: "external",
    alias: ENTRY_FILES,
    banner: { js: BANNER },
    write: false,
  });
  return `export default ${JSON.stringify(outputFiles[0].text)};`;
}

export const threadsForEsbuild = {
  name: "thread",
  setup(build) {
    build.onResolve({ filter: SUFFIX }, ({ path, resolveDir }) => ({
      path,
      namespace: "thread",
      pluginData: resolve(resolveDir, path),
    }));
    build.onLoad({ filter: SUFFIX, namespace: "thread" }, ({ pluginData }) => ({
      contents: moduleOf(pluginData),
    }));
  },
};

export const threadsForVite = {
  name: "thread",
  enforce: "pre",
  resolveId: (path, importer) => (SUFFIX.test(path) ? resolve(dirname(importer), path) : undefined),
  load: (path) => (SUFFIX.test(path) ? moduleOf(path) : undefined),
};
