import { readFileSync } from "node:fs";
import type { Api } from "@runlease/client";
import type { ErrorCode } from "@runlease/contract";
import { messageOf, RunleaseError } from "@runlease/contract";
import { setting, withStoreSettings } from "@runlease/library/setup";
import { Command, CommanderError } from "commander";
import { addClientCommands } from "./client-commands.js";
import { loadEnvFile } from "./env-file.js";
import { addInit } from "./init/init.js";
import { Output, OutputClosed, printable } from "./output.js";
import { addDev } from "./processes/dev.js";
import { DEFAULTS } from "./processes/flags.js";
import { addServe } from "./processes/serve.js";
import { addWorker } from "./processes/worker.js";
import { producerApi } from "./producer-api.js";

const DEFAULT_URL = `http://${DEFAULTS.host}:${DEFAULTS.port}`;
const USAGE_STATUS = 2;
const STATUS_OF: Partial<Record<ErrorCode, number>> = { INVALID_INPUT: USAGE_STATUS, REFUSED: 3 };
/** Results are awaited as they are written. This is for help and notes that nobody is reading. */
const FLUSH_MS = 200;

const { stdout, stderr } = process;
const output = new Output(stdout, stderr);
// Whoever writes a result hears of the failure, and a lost note or log line stops nothing.
for (const stream of [stdout, stderr]) stream.on("error", () => {});

const { version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
const program = new Command("runlease")
  .description("A distributed worker pool for LLM agent runs, on Redis alone")
  .version(version)
  .exitOverride()
  .configureOutput({ outputError: (text, write) => write(printable(text)) })
  .showHelpAfterError("Add --help to see the usage.")
  .addHelpText(
    "after",
    `
Examples:
  runlease init
  runlease dev
  runlease run "Name three prime numbers"
  runlease submit tickets.jsonl --group nightly --wait

All but the processes call the producer at RUNLEASE_URL (default: ${DEFAULT_URL}),
with the key in RUNLEASE_API_KEY.`,
  );

program.hook("preSubcommand", (_, command) => {
  const note = loadEnvFile(command.name());
  if (note) output.note(note);
});

program.commandsGroup("Processes:");
addInit(program, output);
addDev(program, output);
addServe(program);
addWorker(program);

let api: Api | undefined;
addClientCommands(program, {
  output,
  stdin: () => process.stdin,
  api() {
    api ??= producerApi(setting("producerUrl") ?? DEFAULT_URL, setting("producerKey"));
    return api;
  },
  hasProducerUrl: () => setting("producerUrl") !== undefined,
  storeSettings: () => withStoreSettings({}),
  setExitStatus(status) {
    process.exitCode = status;
  },
});

function report(error: unknown): number {
  if (error instanceof OutputClosed) return Number(process.exitCode ?? 0);
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : USAGE_STATUS;
  output.note(`error: ${messageOf(error)}`);
  return (error instanceof RunleaseError && STATUS_OF[error.code]) || 1;
}

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = report(error);
}

// A config or a tool may have left timers and sockets that would keep the process alive.
setTimeout(() => process.exit(), FLUSH_MS);
await Promise.all([stdout, stderr].map((stream) => new Promise((flushed) => stream.write("", flushed))));
process.exit();
