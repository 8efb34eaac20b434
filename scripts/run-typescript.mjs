// Usage: node scripts/run-typescript.mjs FILE [ARGUMENT...]
// FILE sees the same process.argv as if Node ran it. Its imports of "runlease" get the build in dist/.
import { resolve } from "node:path";
import { createJiti } from "jiti";
import { PACKAGES } from "./workspace.mjs";

process.argv.splice(1, 2, resolve(process.argv[2]));
await createJiti(import.meta.url, { alias: PACKAGES }).import(process.argv[1]);
