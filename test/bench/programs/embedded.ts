import { destination, pino } from "pino";
import type { WorkerConfig } from "runlease";
import { createClient, createWorker } from "runlease";
import { settings } from "./serve.js";
import { MODEL, SYSTEM, TOOL } from "./workload.js";

/** A worker at its default settings. It logs as it would in production, but to a file. */
export const startWorker = (config: WorkerConfig = {}) =>
  createWorker({
    redis: settings.store.url,
    encryptionKeys: settings.store.encryptionKeys,
    archiveUrl: settings.store.archiveUrl,
    provider: settings.provider,
    concurrency: settings.concurrency,
    metricsPort: 0,
    log: pino({ name: "runlease" }, destination("worker.log")),
    config: { model: MODEL, system: SYSTEM, tools: [TOOL], ...config },
  });

export function startClient() {
  const client = createClient({ redis: settings.store.url, archiveUrl: settings.store.archiveUrl });
  return async (task: string) => {
    const run = await client.wait((await client.submit({ task })).runRef);
    // A lost lease or a failed call would show as a second attempt.
    return run.attempts === 1 && run.state === "completed" ? run.result : run;
  };
}
