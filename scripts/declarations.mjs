import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { DIST, ENTRY_FILES, ROOT } from "./workspace.mjs";

// Comments match too, so that an import in a doc comment's example is passed over.
const COMMENT_OR_IMPORT = /^\s*\/\*[\s\S]*?\*\/|(\bfrom |\bimport[ (])"([^"]+)"/gm;

/** The declaration file that `specifier` names, relative to the root; nothing for a dependency. */
function resolveDeclaration(specifier, importer) {
  if (specifier in ENTRY_FILES) return relative(ROOT, ENTRY_FILES[specifier]).replace(/\.ts$/, ".d.ts");
  if (!specifier.startsWith(".")) return undefined;
  const path = join(dirname(importer), specifier);
  if (!path.endsWith(".js")) throw new Error(`${importer} exposes ${specifier}. Give that export a type.`);
  return path.replace(/\.js$/, ".d.ts");
}

const HTTP_ENTRY = "packages/client/src/http.ts";
const ENTRIES = ["apps/library/src/index.ts", "apps/library/src/testing.ts", HTTP_ENTRY];

function copyReached(entries, emitted, folder) {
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
    const output = join(folder, file);
    mkdirSync(dirname(output), { recursive: true });
    writeFileSync(output, text);
  }
}

/** Writes the declarations that the public entries reach, importing each other by relative path. */
export function buildDeclarations(folder = join(DIST, "types")) {
  const emitted = mkdtempSync(join(tmpdir(), "runlease-types-"));
  try {
    const tsc = join(ROOT, "node_modules/.bin/tsc");
    const compilerOptions = {
      ...{ noEmit: false, declaration: true, emitDeclarationOnly: true, rootDir: ROOT, outDir: emitted },
      typeRoots: [join(ROOT, "node_modules/@types")],
      paths: Object.fromEntries(Object.entries(ENTRY_FILES).map(([name, file]) => [name, [file]])),
    };
    const project = {
      extends: join(ROOT, "tsconfig.base.json"),
      compilerOptions,
      files: ENTRIES.map((entry) => join(ROOT, entry)),
    };
    writeFileSync(join(emitted, "tsconfig.json"), JSON.stringify(project));
    execFileSync(tsc, ["-p", emitted], { cwd: ROOT, stdio: "inherit" });

    copyReached(ENTRIES, emitted, folder);
    // TypeScript takes a declaration's module format from the nearest package.json.
    copyReached([HTTP_ENTRY], emitted, join(folder, "commonjs"));
    writeFileSync(join(folder, "commonjs/package.json"), '{ "type": "commonjs" }\n');
  } finally {
    rmSync(emitted, { recursive: true });
  }
}
