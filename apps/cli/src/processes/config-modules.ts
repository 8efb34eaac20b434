import { createRequire, register } from "node:module";
import { dirname, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
import { loadConfigFile } from "@runlease/library/setup";
import type { WorkerConfig } from "@runlease/worker/config";

// Node never forgets an ES module, so each load imports the project's own under a new URL.
const HOOKS = `
let shared;
export const initialize = (data) => { shared = data; };
export async function resolve(specifier, context, next) {
  const found = await next(specifier, context);
  const url = new URL(found.url);
  const isOwn = url.protocol === "file:" && !url.pathname.includes("/node_modules/") && !found.url.startsWith(shared.ours);
  if (!isOwn) return found;
  shared.port.postMessage(found.url);
  url.searchParams.set("load", Atomics.load(shared.loads, 0));
  return { ...found, url: url.href };
}`;

/** Loads a config again and again, with the project's own modules afresh each time. Packages load once. */
export class ConfigModules {
  /** The files that any load has used. */
  readonly files = new Set<string>();
  private readonly channel = new MessageChannel();
  private readonly loads = new Int32Array(new SharedArrayBuffer(4));
  private readonly ours = new URL(".", import.meta.url);
  /** CommonJS, and whatever was compiled from TypeScript. */
  private readonly required = createRequire(import.meta.url).cache;

  constructor() {
    const {
      loads,
      ours,
      channel: { port2: port },
    } = this;
    register(`data:text/javascript,${encodeURIComponent(HOOKS)}`, {
      data: { port, loads, ours: ours.href },
      transferList: [port],
    });
  }

  async load(path: string): Promise<WorkerConfig | undefined> {
    Atomics.add(this.loads, 0, 1);
    for (const file of this.files) delete this.required[file];
    try {
      return await loadConfigFile(path, (file) => this.note(file));
    } finally {
      for (const file of Object.keys(this.required)) this.note(file);
      for (
        let sent = receiveMessageOnPort(this.channel.port1);
        sent;
        sent = receiveMessageOnPort(this.channel.port1)
      ) {
        this.note(fileURLToPath(sent.message));
      }
    }
  }

  private note(file: string) {
    if (!file.includes(`${sep}node_modules${sep}`) && dirname(file) + sep !== fileURLToPath(this.ours))
      this.files.add(file);
  }
}
