import { join } from "node:path";
import { defaultExclude, defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import { PACKAGES, ROOT } from "./scripts/workspace.mjs";

const BUNDLE = "test/support/build-bundle.ts";
const INSPECTOR = "test/support/build-inspector.ts";

const testsIn = (...dirs: string[]) => dirs.map((dir) => `${dir}/**/*.test.{ts,tsx,mjs}`);
const project = (test: TestProjectInlineConfiguration["test"]) => ({ extends: true as const, test });

export default defineConfig({
  resolve: {
    alias: {
      ...PACKAGES,
      "runlease/testing": join(ROOT, "src/testing.ts"),
      runlease: join(ROOT, "src/index.ts"),
    },
  },
  test: {
    // Most tests wait on processes and timers, so more files than cores can run at once.
    maxWorkers: 3,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    setupFiles: ["test/support/setup.ts"],
    projects: [
      // `npm test` runs these two.
      project({
        name: "unit",
        include: testsIn("src", "packages", "apps", "scripts", "deploy", "examples", "test/support"),
      }),
      project({
        name: "e2e",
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
