import { createWorker, jsonLogger, loadConfigFile, setting } from "@runlease/library/setup";
import type { WorkerConfig } from "@runlease/worker/config";
import type { Command } from "commander";
import { addCommand } from "../command.js";
import type { Flags } from "./flags.js";
import { addFlags, configPath, DEFAULTS, WORKER_FLAGS } from "./flags.js";
import { aroundToolCall, runUntilStopped } from "./lifetime.js";

const NO_CREDENTIALS =
  "No provider credentials: ANTHROPIC_API_KEY and ANTHROPIC_AUTH_TOKEN are unset, and the config has no client. " +
  'Unless the SDK finds some by itself, runs will wait. To try runlease without a key, use "runlease dev".';

export const hasCredentials = (config: WorkerConfig | undefined) =>
  Boolean(config?.client ?? setting("apiKey") ?? setting("authToken"));

export function workerOptions(flags: Flags) {
  const { concurrency, pool, metricsPort, host, leaseMs, drainMs } = { ...DEFAULTS, ...flags };
  return { concurrency, pool, metricsPort, host, leaseMs, drainMs, aroundToolCall };
}

export function addWorker(program: Command) {
  const command = addCommand(program, "worker", "Take runs from Redis, and call the model and the tools", [
    "worker --config runlease.config.ts",
    "worker --pool reports --concurrency 200 --metrics-port 7422",
  ]);
  const readFlags = addFlags(command, WORKER_FLAGS);
  command.action(async () => {
    const flags = readFlags();
    const options = { ...workerOptions(flags), log: await jsonLogger() };
    await runUntilStopped(options, async (keep) => {
      const config = await loadConfigFile(configPath(flags));
      if (!hasCredentials(config)) options.log.warn(NO_CREDENTIALS);
      keep(await createWorker({ ...options, config }));
    });
  });
}
