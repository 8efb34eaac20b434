// Usage: node scripts/run-typescript.mjs FILE [ARGUMENT...]
// FILE sees the same process.argv as if Node ran it. Its imports of "runlease" get the build in dist/.
import { join, resolve } from "node:path";
import { createJiti } from "jiti";
import { DIST } from "./workspace.mjs";

const alias = {
  "runlease/http": join(DIST, "http.js"),
  "runlease/testing": join(DIST, "testing.js"),
  runlease: join(DIST, "index.js"),
};

process.argv.splice(1, 2, resolve(process.argv[2]));
await createJiti(import.meta.url, { alias }).import(process.argv[1]);
