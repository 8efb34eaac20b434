import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { DIST, PACKAGES, ROOT, readJson } from "./workspace.mjs";

// Comments match too, so that an import in a doc comment's example is passed over.
const COMMENT_OR_IMPORT = /^\s*\/\*[\s\S]*?\*\/|(\bfrom |\bimport[ (])"([^"]+)"/gm;

/** The declaration file that `specifier` names, relative to the root; nothing for a dependency. */
function resolveDeclaration(specifier, importer) {
  const name = Object.keys(PACKAGES).find((candidate) => specifier.startsWith(`${candidate}/`));
  if (!name && !specifier.startsWith(".")) return undefined;
  const path = name
    ? join(relative(ROOT, PACKAGES[name]), specifier.slice(name.length))
    : join(dirname(importer), specifier);
  if (!path.endsWith(".js")) throw new Error(`${importer} exposes ${specifier}. Give that export a type.`);
  return path.replace(/\.js$/, ".d.ts");
}

/** Writes dist/types: the declarations that the public entries reach, importing each other by relative path. */
export function buildDeclarations() {
  const emitted = mkdtempSync(join(tmpdir(), "runlease-types-"));
  try {
    const tsc = join(ROOT, "node_modules/.bin/tsc");
    execFileSync(tsc, ["-p", "tsconfig.build.json", "--outDir", emitted], { cwd: ROOT, stdio: "inherit" });

    const { include: entries } = readJson("tsconfig.build.json");
    const reached = new Set(entries.map((entry) => entry.replace(/\.ts$/, ".d.ts")));
    for (const file of reached) {
      const text = readFileSync(join(emitted, file), "utf8").replace(
        COMMENT_OR_IMPORT,
        (match, keyword, specifier) => {
          const target = specifier && resolveDeclaration(specifier, file);
          if (!target) return match;
          reached.add(target);
          const path = relative(dirname(file), target).replace(/\.d\.ts$/, ".js");
          return `${keyword}"${path.startsWith(".") ? path : `./${path}`}"`;
        },
      );
      const output = join(DIST, "types", file);
      mkdirSync(dirname(output), { recursive: true });
      writeFileSync(output, text);
    }
  } finally {
    rmSync(emitted, { recursive: true });
  }
}
