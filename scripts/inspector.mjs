import { existsSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";
import { DIST, PACKAGES, ROOT } from "./workspace.mjs";

const WEB = join(ROOT, "apps/producer/src/inspector/web");

export async function buildInspector() {
  if (!existsSync(join(WEB, "index.html"))) return;
  await build({
    root: WEB,
    // Relative, so that the pages work under any path prefix.
    base: "./",
    configFile: false,
    logLevel: "warn",
    resolve: { alias: PACKAGES },
    oxc: { jsx: { runtime: "automatic", importSource: "preact", development: false } },
    build: { outDir: join(DIST, "inspector"), emptyOutDir: true },
  });
}
