import type { FSWatcher } from "node:fs";
import { existsSync, watch } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Service } from "./lifetime.js";

/** An editor's save can be several writes, and a checkout several files. */
const SETTLE_MS = 100;
const MODULE = /\.([cm]?[jt]sx?|json)$/;

export interface ConfigWatchOptions {
  /** The config, or the names under which one may appear. */
  paths: string[];
  /** What it imports, which grows with each load. */
  files: ReadonlySet<string>;
  /** Resolves to whether the config is good. It is never called twice at once. */
  reload(): Promise<boolean>;
}

/** Watches directories, since many editors save by putting a new file in the old one's place. */
export function watchConfig({ paths, files, reload }: ConfigWatchOptions): Service {
  const own = paths.map((path) => resolve(path));
  const watchers = new Map<string, FSWatcher>();
  let isGood = true;
  let isClosed = false;
  let timer: NodeJS.Timeout | undefined;
  let reloading = Promise.resolve();

  async function loadAgain() {
    if (isClosed) return;
    isGood = await reload();
    watchAll();
  }

  function onChange(file: string) {
    // What mends a broken config may be a file that it has never imported.
    if (!own.includes(file) && !files.has(file) && (isGood || !MODULE.test(file))) return;
    clearTimeout(timer);
    timer = setTimeout(() => {
      reloading = reloading.then(loadAgain);
    }, SETTLE_MS);
  }

  function watchAll() {
    for (const directory of new Set([...own, ...files].map(dirname))) {
      if (isClosed || watchers.has(directory) || !existsSync(directory)) continue;
      const watcher = watch(directory, (_, name) => name && onChange(join(directory, name)));
      watchers.set(
        directory,
        watcher.on("error", () => watchers.delete(directory)),
      );
    }
  }

  watchAll();
  return {
    stopped: Promise.resolve(),
    close() {
      isClosed = true;
      clearTimeout(timer);
      for (const watcher of watchers.values()) watcher.close();
      return reloading;
    },
  };
}
