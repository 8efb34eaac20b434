// Lints each script whole, since a Lua file alone lacks what it includes, and reports by source file and line.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { INCLUDE, LUA_ROOT, scriptLines, TEMPLATE } from "./lua.mjs";
import { ROOT } from "./workspace.mjs";

const files = readdirSync(LUA_ROOT, { recursive: true }).filter((file) => file.endsWith(".lua"));
const included = files
  .flatMap((file) => readFileSync(join(LUA_ROOT, file), "utf8").split("\n"))
  .flatMap((line) => INCLUDE.exec(line)?.[2].split(" ") ?? []);
const scripts = files.filter(
  (file) => file !== TEMPLATE && !included.includes(file.slice(0, -".lua".length)),
);

function warningsOf(lines) {
  const { stdout, stderr, status, error } = spawnSync("luacheck", ["--formatter=plain", "--codes", "-"], {
    cwd: ROOT,
    input: lines.map(({ text }) => text).join("\n"),
    encoding: "utf8",
  });
  if (error || status > 2) throw new Error(`luacheck did not run. Is it installed? ${error ?? stderr}`);
  return Array.from(stdout.matchAll(/^stdin:(\d+):\d+: (.*)$/gm), ([, number, message]) => {
    const { file, line } = lines[number - 1];
    return { file, text: `${file}:${line}: ${message}`, isUnused: message.startsWith("(W211)") };
  });
}

const results = scripts.map(scriptLines).map((lines) => ({
  files: new Set(lines.map(({ file }) => file)),
  warnings: warningsOf(lines),
}));

/** A shared function is unused only if no script that includes it uses it. */
const isUnusedEverywhere = ({ file, text }) =>
  results.every(({ files: own, warnings }) => !own.has(file) || warnings.some((each) => each.text === text));

const faults = results
  .flatMap(({ warnings }) => warnings)
  .filter((warning) => !warning.isUnused || isUnusedEverywhere(warning));
for (const text of new Set(faults.map((fault) => fault.text))) console.error(text);
console.log(`luacheck: ${scripts.length} scripts from ${files.length} files`);
process.exitCode = faults.length > 0 ? 1 : 0;
