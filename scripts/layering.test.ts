import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { tempDir } from "../test/support/cleanup.js";
import { ROOT, runProcess } from "../test/support/process.js";
import { biomeOverrides, LAYERS } from "./layers.mjs";
import { INCLUDE, LUA_ROOT } from "./lua.mjs";
import { PACKAGES, readJson } from "./workspace.mjs";

const importing = (specifier: string) => `export * from "${specifier}";`;
const ENV = "export const url = process.env.REDIS_URL;";
const EXIT = "process.exit(1);";
const CORE = "packages/core/src";

// A file, its text, and the rule that it breaks, if any.
const CASES: [string, string, string?][] = [
  ["apps/worker/src/core.ts", importing("@runlease/core/agent")],
  ["apps/worker/src/app.ts", importing("@runlease/producer"), "noUndeclaredDependencies"],
  ["apps/producer/src/app.ts", importing("@runlease/worker"), "noUndeclaredDependencies"],
  ["apps/inspector/src/core.ts", importing("@runlease/core/agent"), "noUndeclaredDependencies"],
  ["apps/worker/src/relative.ts", importing("../../producer/src/http/app.js"), "noRestrictedImports"],
  ["packages/contract/src/node.ts", importing("node:crypto"), "noNodejsModules"],
  ["packages/client/src/node.ts", importing("node:stream"), "noNodejsModules"],
  [`${CORE}/redis/app.ts`, importing("@runlease/worker"), "noUndeclaredDependencies"],
  [`${CORE}/redis/io.ts`, importing("ioredis")],
  [`${CORE}/redis/feature.ts`, importing("../features/tasks/definition.js"), "noRestrictedImports"],
  [`${CORE}/engine/runs/back.ts`, importing("../state/stored-run.js")],
  [`${CORE}/engine/state/forward.ts`, importing("../runs/new-run.js"), "noRestrictedImports"],
  [`${CORE}/features/spaces/forward.ts`, importing("../tasks/definition.js"), "noRestrictedImports"],
  [`${CORE}/journal/forward.ts`, importing("../agent/driver.js"), "noRestrictedImports"],
  [`${CORE}/agent/io.ts`, importing("ioredis"), "noRestrictedImports"],
  [`${CORE}/usage/ping.ts`, importing("./pong.js"), "noImportCycles"],
  [`${CORE}/usage/pong.ts`, 'export type * from "./ping.js";', "noImportCycles"],
  [`${CORE}/usage/env.ts`, ENV, "noProcessEnv"],
  ["apps/producer/src/env.ts", ENV, "noProcessEnv"],
  ["apps/worker/src/exit.ts", EXIT, "noProcessExit"],
  ["apps/worker/src/process.ts", 'export { env } from "node:process";', "noRestrictedImports"],
  ["apps/worker/src/env.test.ts", ENV + EXIT],
  ["apps/cli/src/cli.ts", importing("@runlease/worker") + ENV + EXIT],
  ["examples/script.mjs", ENV + EXIT],
];

let diagnostics: { category: string; location: { path: string } }[];

beforeAll(async () => {
  const dir = tempDir();
  const manifests = PACKAGES.map(({ folder }) => `${folder}/package.json`);
  for (const file of [
    "biome.json",
    "scripts/biome-layers.json",
    "package.json",
    ".gitignore",
    ...manifests,
  ]) {
    mkdirSync(dirname(join(dir, file)), { recursive: true });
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

test("the linter's rules are those of layers.mjs", async () => {
  await expect(`${JSON.stringify({ overrides: biomeOverrides() })}\n`).toMatchFileSnapshot(
    "biome-layers.json",
  );
});

const coreFiles = readdirSync(LUA_ROOT, { recursive: true }).filter((file) => /\.(ts|lua)$/.test(file));

test("every folder of core has its place in the order", () => {
  expect(new Set(coreFiles.map(dirname))).toEqual(new Set(LAYERS));
});

test("Lua includes follow the same order", () => {
  const forward = coreFiles.flatMap((file) =>
    readFileSync(join(LUA_ROOT, file), "utf8")
      .split("\n")
      .flatMap((line) => INCLUDE.exec(line)?.[2].split(" ") ?? [])
      .filter((name) => LAYERS.indexOf(dirname(name)) > LAYERS.indexOf(dirname(file)))
      .map((name) => `${file} includes ${name}`),
  );
  expect(forward).toEqual([]);
});

// The bundle leaves these out, and an install from a git URL reads only the root's list.
test("the published package lists each dependency as its workspace package does", () => {
  const { dependencies, devDependencies } = readJson("package.json");
  const declared = PACKAGES.flatMap((each) =>
    Object.entries({ ...each.dependencies, ...each.devDependencies }),
  );
  const outside = declared.filter(([name]) => !name.startsWith("@runlease/"));
  expect(outside.filter(([name, range]) => range !== (dependencies[name] ?? devDependencies[name]))).toEqual(
    [],
  );
});
