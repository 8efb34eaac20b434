import { existsSync } from "node:fs";
import type { Settings } from "@runlease/library/setup";
import { SETTINGS, withSettings } from "@runlease/library/setup";
import type { Command } from "commander";
import { forFlag } from "../values.js";

export const DEFAULTS = {
  port: 7420,
  host: "127.0.0.1",
  concurrency: 50,
  pool: "default",
  metricsPort: 7421,
  leaseMs: 15_000,
  drainMs: 25_000,
  dataDir: ".runlease",
};

const FLAGS = {
  port: ["--port <port>", "the API's port, or 0 for a free one"],
  host: ["--host <address>", "the address to listen on"],
  config: ["--config <file>", "the module with the tools, if not ./runlease.config.{ts,js,mjs}"],
  concurrency: ["--concurrency <runs>", "runs at once"],
  pool: ["--pool <name>", "the pool to take runs from"],
  metricsPort: ["--metrics-port <port>", "the worker's port for health and metrics, or 0 for a free one"],
  leaseMs: ["--lease-ms <ms>", "how long a silent worker keeps its runs"],
  drainMs: ["--drain-ms <ms>", "how long work in progress gets after SIGTERM"],
  dataDir: ["--data-dir <directory>", "where its own Redis keeps the data"],
} as const;

type FlagName = keyof typeof FLAGS;
export type Flags = Pick<Settings, FlagName>;

export const WORKER_FLAGS = [
  "config",
  "concurrency",
  "pool",
  "metricsPort",
  "host",
  "leaseMs",
  "drainMs",
] as const;

/** Adds the flags, and returns a function that gives each one's value, or else its variable's. */
export function addFlags(command: Command, names: readonly FlagName[]): () => Flags {
  for (const name of names) {
    const [usage, description] = FLAGS[name];
    const [variable, parse] = SETTINGS[name];
    const usual = name === "config" ? "" : `default: ${DEFAULTS[name]}, `;
    command.option<unknown>(usage, `${description} (${usual}env: ${variable})`, forFlag<unknown>(parse));
  }
  return () => withSettings(command.opts<Flags>(), ...names);
}

export const CONFIG_NAMES = ["ts", "js", "mjs", "mts", "cjs", "cts"].map(
  (extension) => `runlease.config.${extension}`,
);

export const configPath = ({ config }: Flags) => config ?? CONFIG_NAMES.find(existsSync);
