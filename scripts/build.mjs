// Builds dist/ afresh. With --quick, only refreshes what running needs: the bundle and the inspector.
import { rmSync } from "node:fs";
import { parseArgs } from "node:util";
import { bundle } from "./bundle.mjs";
import { buildDeclarations } from "./declarations.mjs";
import { buildInspector } from "./inspector.mjs";
import { DIST } from "./workspace.mjs";

const { quick } = parseArgs({ options: { quick: { type: "boolean" } } }).values;

if (!quick) rmSync(DIST, { recursive: true, force: true });
await Promise.all([bundle(), buildInspector()]);
if (!quick) buildDeclarations();
