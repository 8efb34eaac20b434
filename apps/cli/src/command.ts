import type { Readable } from "node:stream";
import type { Api } from "@runlease/client";
import type { StoreOptions } from "@runlease/core/features";
import type { Command } from "commander";
import type { Output } from "./output.js";

/** What the commands get from the entry point, in place of the process. */
export interface CliContext {
  output: Output;
  stdin(): Readable;
  /** The producer at RUNLEASE_URL. */
  api(): Api;
  /** Whether RUNLEASE_URL is set. */
  hasProducerUrl(): boolean;
  storeSettings(): StoreOptions;
  setExitStatus(status: number): void;
}

export interface JsonFlag {
  json?: boolean;
}

/** Adds a subcommand whose help ends with examples, each written without the leading "runlease". */
export function addCommand(parent: Command, usage: string, description: string, examples: string[]) {
  const lines = examples.map((example) => `  runlease ${example}`);
  return parent
    .command(usage)
    .description(description)
    .addHelpText("after", `\nExamples:\n${lines.join("\n")}`);
}

/** The same, with `--json`. Its action ends in `output.show`. */
export const addJsonCommand = (...args: Parameters<typeof addCommand>) =>
  addCommand(...args).option("--json", "print the API's answer as JSON");
