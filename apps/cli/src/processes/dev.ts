import { join } from "node:path";
import { messageOf, RunleaseError } from "@runlease/contract";
import type { LocalServer } from "@runlease/library/local";
import { startLocalRedis } from "@runlease/library/local";
import { createProducer, createWorker, setting } from "@runlease/library/setup";
import type { Worker } from "@runlease/worker";
import type { WorkerConfig } from "@runlease/worker/config";
import type { Command } from "commander";
import { Option } from "commander";
import { addCommand } from "../command.js";
import type { LocalModelSource } from "../local/local-model.js";
import { DEFAULT_LOCAL_MODEL, findLocalModel, startLocalModel } from "../local/local-model.js";
import type { Output } from "../output.js";
import { ConfigModules } from "./config-modules.js";
import { watchConfig } from "./config-watch.js";
import type { Flags } from "./flags.js";
import { addFlags, CONFIG_NAMES, configPath, DEFAULTS, WORKER_FLAGS } from "./flags.js";
import type { Keep } from "./lifetime.js";
import { runUntilStopped } from "./lifetime.js";
import { startShellCommand } from "./shell-command.js";
import { hasCredentials, workerOptions } from "./worker.js";

/** Slow enough to be seen streaming. */
const SIMULATED_DELTA_MS = 5;

/** A processor can take minutes over a prompt, and the server is silent meanwhile. */
const LOCAL_IDLE_MS = 600_000;
/** A small model that rambles is stopped before it fills its context. */
const LOCAL_OUTPUT_TOKENS = 2048;

const SIMULATED_NOTICE =
  "Using the simulated model: its answers are made up to fit the schema. For a real one, set ANTHROPIC_API_KEY or add --local.";
const SHARED_REDIS_NOTICE =
  "This model will answer any run in the Redis at REDIS_URL, and equal requests get those answers back later. Set RUNLEASE_PREFIX to keep them apart from real runs.";

/** Until `isStarting` is cleared it shows only trouble, so that the addresses come first. */
async function readableLogger() {
  const [{ pino }, { build }] = await Promise.all([import("pino"), import("pino-pretty")]);
  const phase = { isStarting: true };
  const log = pino(
    {
      level: setting("logLevel") ?? "info",
      base: undefined,
      hooks: {
        logMethod(args, method, level) {
          if (!phase.isStarting || level !== this.levels.values.info) method.apply(this, args);
        },
      },
    },
    build({
      destination: 2,
      sync: true,
      singleLine: true,
      translateTime: "SYS:HH:MM:ss",
      colorize: process.stderr.isTTY && process.stderr.hasColors(),
    }),
  );
  return { log, phase };
}

/** All stops when a server that `dev` started does. */
function keepServer(keep: Keep, name: string, { exited, stop }: LocalServer) {
  const stopped = exited.then((log) => {
    throw new RunleaseError("UNAVAILABLE", `${name} has stopped. Start again. Its log ends with:\n${log}`);
  });
  keep({ close: stop, stopped });
}

async function startOwnRedis(keep: Keep, dataDir: string, port: number | undefined) {
  const redis = await startLocalRedis({ dataDir, port });
  keepServer(keep, "Redis", redis);
  return { redis: redis.url, redisMode: "single" as const };
}

/** The config for a local model, in place of its own models and client. */
function withLocalModel({ name: model }: LocalModelSource, given: WorkerConfig | undefined): WorkerConfig {
  const maxOutputTokens = Math.min(LOCAL_OUTPUT_TOKENS, given?.maxLimits?.maxOutputTokens ?? Infinity);
  const agents = Array.isArray(given?.agents)
    ? given.agents.map((agent) => ({ ...agent, model }))
    : given?.agents;
  return {
    streamIdleMs: LOCAL_IDLE_MS,
    ...given,
    limits: { maxOutputTokens, ...given?.limits },
    agents,
    model,
    client: undefined,
  };
}

async function startSimulatedProvider(keep: Keep) {
  const { startSimulatedApi } = await import("@runlease/simulator");
  const api = await startSimulatedApi({ deltaMs: SIMULATED_DELTA_MS, log: false });
  keep({ close: api.close, stopped: Promise.resolve() });
  return { apiKey: api.apiKey, baseUrl: api.url, proxy: { noProxy: "*" } };
}

interface OwnFlags {
  exec?: string;
  local?: string;
}

async function dev(flags: Flags, { exec, local }: OwnFlags, output: Output) {
  const { port, host, drainMs, dataDir } = { ...DEFAULTS, ...flags };
  // Another port means that the usual ones may be another dev's.
  const otherPorts = port === DEFAULTS.port ? undefined : 0;
  const source = local === undefined ? undefined : findLocalModel(local);
  const { log, phase } = await readableLogger();

  await runUntilStopped({ log, drainMs }, async (keep, stopping) => {
    const configFile = configPath(flags);
    const modules = new ConfigModules();
    const config = configFile === undefined ? undefined : await modules.load(configFile);
    const isSimulated = !source && !hasCredentials(config);
    const givenRedis = setting("redis");
    // Kept apart, or deduplication would give one model's result to a request meant for another.
    const ownDir = source
      ? join(dataDir, "local", source.name.replace(/[^\w.-]/g, "_"))
      : isSimulated
        ? join(dataDir, "simulated")
        : dataDir;
    if (source)
      output.note(`Loading ${source.name}. A model from Hugging Face is downloaded the first time.`);
    const own = source && (await startLocalModel(source, stopping));
    if (own) keepServer(keep, "llama-server", own);
    const store = givenRedis
      ? { redis: givenRedis, redisMode: setting("redisMode") }
      : await startOwnRedis(keep, ownDir, otherPorts);
    const provider = isSimulated ? await startSimulatedProvider(keep) : own?.provider;
    const { url } = keep(await createProducer({ ...store, port, host, log }));
    const options = workerOptions({
      metricsPort: otherPorts ?? DEFAULTS.metricsPort,
      concurrency: own?.slots ?? DEFAULTS.concurrency,
      ...flags,
    });
    async function startWorker(given: WorkerConfig | undefined, replaces?: Worker) {
      // The simulated model stays, or its answers and a real one's would meet in the same data.
      const used = source
        ? withLocalModel(source, given)
        : isSimulated && given?.client
          ? { ...given, client: undefined }
          : given;
      return keep(await createWorker({ ...store, ...options, config: used, provider, log, replaces }));
    }
    let worker = await startWorker(config);
    async function reload() {
      const path = configPath(flags);
      try {
        if (path === undefined) throw new Error("The config is gone.");
        worker = await startWorker(await modules.load(path), worker);
        output.note(`Reloaded ${path}.`);
        return true;
      } catch (error) {
        output.note(`Still serving the last config that worked. ${messageOf(error)}`);
        return false;
      }
    }
    keep(watchConfig({ paths: flags.config ? [flags.config] : CONFIG_NAMES, files: modules.files, reload }));

    const { describeAddress } = await import("@runlease/core/redis");
    const addresses = [
      `  API        ${url}`,
      `  Inspector  ${url}/`,
      `  Metrics    ${url}/metrics/fleet and ${worker.url}/metrics`,
      `  Redis      ${describeAddress(store)}${givenRedis ? "" : ` (data in ${ownDir})`}`,
      `  Config     ${configFile ?? "none, so there are no tools"}`,
      ...(source ? [`  Model      ${source.name}, on llama-server`] : []),
      "",
      ...(isSimulated ? [SIMULATED_NOTICE] : []),
      "Ctrl-C stops everything.\n",
    ].join("\n");
    await output.print(`runlease is running.\n\n${addresses}`);
    phase.isStarting = false;
    if ((isSimulated || source) && givenRedis && !setting("prefix")) log.warn(SHARED_REDIS_NOTICE);
    if (exec === undefined) return;

    const env = { RUNLEASE_URL: url, REDIS_URL: store.redis, RUNLEASE_REDIS_MODE: store.redisMode };
    const command = startShellCommand(exec, { ...process.env, ...env });
    let isClosing = false;
    const stopped = command.stopped.then(async (status) => {
      if (isClosing) return;
      if (status !== 0) output.note(`The --exec command failed (${status}).`);
      await output.print(`\nrunlease is still running.\n\n${addresses}`);
    });
    keep({
      stopped,
      close() {
        isClosing = true;
        return command.close();
      },
    });
  });
}

export function addDev(program: Command, output: Output) {
  const command = addCommand(
    program,
    "dev",
    "Run Redis, the API and a worker together, with a simulated model if there is no key",
    ["dev", "dev --local", "dev --config runlease.config.ts --port 8000", 'dev --exec "node app.mjs"'],
  );
  const readFlags = addFlags(command, ["port", "dataDir", ...WORKER_FLAGS]);
  command
    .option("--exec <command>", "a shell command to run once all is up, with RUNLEASE_URL and REDIS_URL set")
    .addOption(
      new Option(
        "--local [model]",
        "run a GGUF file or a Hugging Face model on llama-server, with no key",
      ).preset(DEFAULT_LOCAL_MODEL),
    )
    .action((own: OwnFlags) => dev(readFlags(), own, output));
}
