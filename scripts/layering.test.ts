import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { tempDir } from "../test/support/cleanup.js";
import { ROOT, runProcess } from "../test/support/process.js";

const importing = (specifier: string) => `export * from "${specifier}";`;
const ENV = "export const url = process.env.REDIS_URL;";
const EXIT = "process.exit(1);";
const PURE_DIRS = ["run", "journal", "usage", "policy", "agent"];

// A file, its text, and the rule that it breaks, if any.
const CASES: [string, string, string?][] = [
  ["apps/worker/src/core.ts", importing("@runlease/core/run/errors.js")],
  ["apps/worker/src/app.ts", importing("@runlease/producer/http/app.js"), "noRestrictedImports"],
  ["apps/producer/src/app.ts", importing("@runlease/worker/lease.js"), "noRestrictedImports"],
  ["apps/worker/src/relative.ts", importing("../../producer/src/http/app.js"), "noRestrictedImports"],
  ["apps/worker/src/root.ts", importing("runlease"), "noRestrictedImports"],
  ["packages/core/src/store/app.ts", importing("@runlease/worker/lease.js"), "noRestrictedImports"],
  ["packages/core/src/run/app.ts", importing("@runlease/producer/auth.js"), "noRestrictedImports"],
  ["packages/core/src/store/root.ts", importing("../../../../src/index.js"), "noRestrictedImports"],
  ["packages/core/src/store/redis.ts", importing("ioredis")],
  ...PURE_DIRS.flatMap((dir) =>
    ["ioredis", "bullmq", "@anthropic-ai/sdk", "@anthropic-ai/sdk/resources/messages"].map(
      (name, index): [string, string, string] => [
        `packages/core/src/${dir}/io${index}.ts`,
        importing(name),
        "noRestrictedImports",
      ],
    ),
  ),
  ["packages/core/src/run/ping.ts", importing("./pong.js"), "noImportCycles"],
  ["packages/core/src/run/pong.ts", 'export type * from "./ping.js";', "noImportCycles"],
  ["packages/core/src/run/own.ts", importing("@runlease/core/run/ping.js"), "noRestrictedImports"],
  ["packages/core/src/store/own.ts", importing("@runlease/core/run/ping.js"), "noRestrictedImports"],
  ["packages/core/src/run/env.ts", ENV, "noProcessEnv"],
  ["apps/producer/src/env.ts", ENV, "noProcessEnv"],
  ["apps/worker/src/exit.ts", EXIT, "noProcessExit"],
  ["apps/worker/src/process.ts", 'export { env } from "node:process";', "noRestrictedImports"],
  ["apps/worker/src/env.test.ts", ENV + EXIT],
  ["src/cli.ts", importing("@runlease/worker/lease.js") + ENV + EXIT],
  ["examples/script.mjs", ENV + EXIT],
];

let diagnostics: { category: string; location: { path: string } }[];

beforeAll(async () => {
  const dir = tempDir();
  for (const file of ["biome.json", "package.json", "tsconfig.json", "tsconfig.base.json", ".gitignore"]) {
    copyFileSync(join(ROOT, file), join(dir, file));
  }
  for (const [file, text] of CASES) {
    mkdirSync(dirname(join(dir, file)), { recursive: true });
    writeFileSync(join(dir, file), text);
  }
  const args = ["lint", "--reporter=json", "--max-diagnostics=none", "."];
  const { stdout } = await runProcess(join(ROOT, "node_modules/.bin/biome"), args, {}, { cwd: dir });
  diagnostics = JSON.parse(stdout).diagnostics;
});

test.each(CASES)("%s: %s", (file, _, rule) => {
  const broken = diagnostics.filter(({ location }) => location.path === file);
  expect(broken.map(({ category }) => category.split("/").at(-1))).toEqual(rule ? [rule] : []);
});
