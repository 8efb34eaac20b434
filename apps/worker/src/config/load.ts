import { stat } from "node:fs/promises";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { isModuleNamespaceObject } from "node:util/types";
import { invalid, messageOf, RunleaseError } from "@runlease/contract";
import type { Jiti, JitiOptions } from "jiti";
import * as zod from "zod";
import { toolContent } from "../tools/content.js";
import type { WorkerConfig } from "./config.js";
import { defineAgent, defineConfig, defineTool } from "./config.js";

const EXTENSION = /\.[cm]?[jt]s$/;

async function importConfig(
  file: string,
  onCompile?: (file: string) => void,
): Promise<Record<string, unknown> | undefined> {
  const { createJiti } = await import("jiti");
  const resolver = createJiti(file, { fsCache: false });
  // Under npx or a global install, nothing is installed beside the config. What is there wins.
  const lent = Object.entries({
    zod,
    runlease: { defineAgent, defineConfig, defineTool, toolContent, RunleaseError },
  });
  const virtualModules = Object.fromEntries(
    lent.filter(([name]) => !resolver.esmResolve(name, { try: true })),
  );
  const transform: JitiOptions["transform"] = (source) => {
    if (source.filename) onCompile?.(source.filename);
    return resolver.options.transform?.(source) ?? { code: source.source };
  };
  const options = { fsCache: false, interopDefault: false, virtualModules, ...(onCompile && { transform }) };
  let loader: Jiti;
  try {
    loader = createJiti(file, { ...options, tsconfigPaths: true });
  } catch {
    // An image often lacks what its tsconfig extends. A config that needs the paths fails by its import's name.
    loader = createJiti(file, options);
  }
  return loader.import(file);
}

/** Imports a config module. `checkConfig` checks what it exports. `onCompile` hears of each file that Node cannot load as it is. */
export async function loadConfig(path: string, onCompile?: (file: string) => void): Promise<WorkerConfig> {
  const file = resolve(path);
  const failed = (cause: unknown): never => {
    const isMissing = (cause as NodeJS.ErrnoException | undefined)?.path === file;
    const reason = isMissing
      ? `there is no readable file at that path (${messageOf(cause)})`
      : messageOf(cause);
    throw new RunleaseError("INVALID_INPUT", `Cannot load the config ${file}: ${reason}`, { cause });
  };
  const stats = await stat(file).catch(failed);
  if (!stats.isFile() || !EXTENSION.test(file))
    throw invalid(`The config ${file} must be a .ts, .js or .mjs file.`);
  const module = await importConfig(file, onCompile).catch(failed);
  const isCommonJs =
    !isModuleNamespaceObject(module) && !module?.__esModule && Object.keys(module ?? {}).length > 0;
  const config = await Promise.resolve(isCommonJs ? module : module?.default).catch(failed);
  // Node reads a .js file without exports as CommonJS, whose default export is an empty object.
  const { cache } = createRequire(file);
  const exportsNothing = config === cache[file]?.exports && Object.keys(config ?? {}).length === 0;
  if (config === undefined || exportsNothing) {
    throw invalid(`The config ${file} has no default export. Add: export default { tools: [] };`);
  }
  return config as WorkerConfig;
}
