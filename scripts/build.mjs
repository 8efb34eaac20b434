// Builds dist/ afresh. With --quick, only refreshes what running needs: the bundle and the inspector.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { parseArgs } from "node:util";
import { DIST, ROOT } from "./workspace.mjs";

try {
  import.meta.resolve("esbuild");
} catch {
  // `npm pack` in a fresh clone comes here before anything is installed. Node remembers a failed look-up.
  execFileSync("sh", ["scripts/run.sh", "build", ...process.argv.slice(2)], { cwd: ROOT, stdio: "inherit" });
  process.exit();
}

const { bundle } = await import("./bundle.mjs");
const { buildDeclarations } = await import("./declarations.mjs");
const { buildInspector } = await import("./inspector.mjs");
const { quick } = parseArgs({ options: { quick: { type: "boolean" } } }).values;

if (!quick) rmSync(DIST, { recursive: true, force: true });
await Promise.all([bundle(), buildInspector()]);
if (!quick) buildDeclarations();
