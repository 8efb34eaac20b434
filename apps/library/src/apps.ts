import type { Producer, ProducerOptions } from "@runlease/producer";
import type { Worker, WorkerOptions } from "@runlease/worker";
import { checkWorkerOptions } from "./misplaced-options.js";
import { proxySettings, setting, withProviderSettings, withSettings, withStoreSettings } from "./settings.js";

// The apps are imported on use, so that a service that only submits loads neither the SDK nor fastify.

export async function jsonLogger() {
  const { pino } = await import("pino");
  return pino({ name: "runlease", level: setting("logLevel") ?? "info" });
}

export async function loadConfigFile(path: string | undefined, onCompile?: (file: string) => void) {
  if (path === undefined) return undefined;
  return (await import("@runlease/worker/load-config")).loadConfig(path, onCompile);
}

/** Starts a worker in this process. What the options leave out comes from the environment. */
export async function createWorker(options: WorkerOptions = {}): Promise<Worker> {
  checkWorkerOptions(options);
  const settings = {
    ...withSettings(
      withStoreSettings(options),
      "concurrency",
      "pool",
      "leaseMs",
      "drainMs",
      "metricsPort",
      "host",
    ),
    provider: withProviderSettings(options.provider),
    proxy: options.proxy ?? proxySettings(),
    env: options.env ?? process.env,
    log: options.log ?? (await jsonLogger()),
    config: options.config ?? (await loadConfigFile(setting("config"))),
  };
  return (await import("@runlease/worker")).createWorker(settings);
}

/** Starts the HTTP API in this process. What the options leave out comes from the environment. */
export async function createProducer(options: ProducerOptions = {}): Promise<Producer> {
  const settings = {
    ...withSettings(withStoreSettings(options), "port", "host", "adminKey", "corsOrigins"),
    proxy: options.proxy ?? proxySettings(),
    log: options.log ?? (await jsonLogger()),
  };
  return (await import("@runlease/producer")).createProducer(settings);
}
