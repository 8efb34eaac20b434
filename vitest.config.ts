import { join } from "node:path";
import type { TestProjectInlineConfiguration } from "vitest/config";
import { defaultExclude, defineConfig } from "vitest/config";
import { luaForVite } from "./scripts/lua.mjs";
import { threadsForVite } from "./scripts/thread.mjs";
import { ROOT } from "./scripts/workspace.mjs";

const BUNDLE = "test/support/build-bundle.ts";
const INSPECTOR = "test/support/build-inspector.ts";

const testsIn = (...dirs: string[]) => dirs.map((dir) => `${dir}/**/*.test.{ts,tsx,mjs}`);
const project = (test: TestProjectInlineConfiguration["test"]) => ({ extends: true as const, test });

export default defineConfig({
  plugins: [luaForVite, threadsForVite],
  resolve: {
    alias: {
      "runlease/http": join(ROOT, "packages/client/src/http.ts"),
      "runlease/testing": join(ROOT, "apps/library/src/testing.ts"),
      runlease: join(ROOT, "apps/library/src/index.ts"),
    },
  },
  test: {
    // Most tests wait on processes and timers, so more files than cores can run at once.
    maxWorkers: 3,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    setupFiles: ["test/support/setup.ts"],
    projects: [
      // `npm test` runs these two. Their files share processes, since loading the source anew for
      // each adds half to the time. setup.ts undoes what a file changed globally.
      project({
        name: "unit",
        isolate: false,
        include: testsIn("packages", "apps", "scripts", "examples", "test/support"),
      }),
      project({
        name: "e2e",
        isolate: false,
        include: testsIn("test"),
        exclude: [...defaultExclude, "test/{support,conformance,package,system,local-model}/**"],
        globalSetup: [BUNDLE],
      }),
      // .ci/run adds these, which need reference data, the npm registry, or Prometheus and Chromium.
      project({ name: "conformance", include: testsIn("test/conformance"), globalSetup: [BUNDLE] }),
      project({ name: "package", include: testsIn("test/package"), hookTimeout: 600_000 }),
      project({
        name: "system",
        include: testsIn("test/system"),
        globalSetup: [BUNDLE, INSPECTOR],
        testTimeout: 300_000,
      }),
      project({
        name: "local-model",
        include: testsIn("test/local-model"),
        globalSetup: [BUNDLE],
        testTimeout: 900_000,
      }),
    ],
  },
});
