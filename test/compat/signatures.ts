import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const DECLARATION =
  /^(?:export )?(?:declare )?(?:abstract )?(?:const|function|class|interface|type) (\w+)[\s\S]*?(?=^\w|$(?![\s\S]))/gm;

/** The declarations of `names`, and of all that they mention, in order of name. Comments and paths are left out. */
export function signaturesOf(typesFolder: string, names: string[]) {
  const byName = new Map<string, string>();
  const files = readdirSync(typesFolder, { recursive: true }).filter(
    (file) => file.endsWith(".d.ts") && !file.startsWith("commonjs"),
  );
  for (const file of files.sort()) {
    const source = readFileSync(join(typesFolder, file), "utf8")
      .replace(/^\s*\/\*\*[\s\S]*?\*\/\n|^\s+private .*\n/gm, "")
      .replace(/import\("[^"]*"\)\./g, "");
    for (const [text, name] of source.matchAll(DECLARATION))
      byName.set(name, (byName.get(name) ?? "") + text.replace(/^(export )?(declare )?/, ""));
  }
  const reached = new Set(names);
  for (const name of reached) {
    const text = byName.get(name)?.replace(/"[^"]*"/g, "") ?? "";
    for (const [, mentioned] of text.matchAll(/(?<![.\w])(?:typeof |(?=[A-Z]))(\w+)/g))
      if (byName.has(mentioned)) reached.add(mentioned);
  }
  return [...reached]
    .sort()
    .map((name) => byName.get(name) ?? `missing: ${name}\n`)
    .join("");
}
