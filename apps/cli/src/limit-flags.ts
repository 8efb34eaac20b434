import type { Lane, Limits } from "@runlease/contract";
import { LANES, limitsSchema } from "@runlease/contract";
import type { Command } from "commander";
import { dollars, oneOf, wholeNumber } from "./values.js";

export type LimitFlags = Limits & { deadline?: string };

const flagOf = (field: string) => `--${field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

/** A flag for each of a request's limits, such as --max-cost-usd. `meanings` replace their descriptions. */
export function addLimitFlags(command: Command, meanings: Record<string, string> = {}): Command {
  command.optionsGroup("Limits:");
  for (const [name, field] of Object.entries(limitsSchema.shape)) {
    const description = meanings[name] ?? field.description ?? "";
    if (name === "maxCostUsd") command.option(`${flagOf(name)} <usd>`, description, dollars);
    else if (name === "allowOvershoot") command.option(flagOf(name), description);
    else command.option(`${flagOf(name)} <n>`, description, wholeNumber(0));
  }
  return command.option("--deadline <time>", "When to give up, such as 2030-01-31T09:00:00Z.");
}

export function limitsOf(flags: LimitFlags): { limits?: Limits; deadline?: string } {
  const given = Object.entries(flags).filter(([name]) => name in limitsSchema.shape);
  return { limits: given.length > 0 ? Object.fromEntries(given) : undefined, deadline: flags.deadline };
}

export type RetryFlags = LimitFlags & {
  fresh?: boolean;
  model?: string;
  lane?: Lane;
  toolVersions?: "current";
};

export const addRetryFlags = (command: Command) =>
  addLimitFlags(
    command
      .option("--fresh", "start again, and so pay again and run the tools again")
      .option("--model <id>", "the model from here on (default: the same)")
      .option("--lane <lane>", "live or batch (default: the one that it ended in)", oneOf(...LANES))
      .option(
        "--tool-versions <which>",
        '"current": go on with the tools as workers have them now',
        oneOf("current"),
      ),
  );

export const retryOptionsOf = (flags: RetryFlags) => ({
  ...limitsOf(flags),
  fresh: flags.fresh,
  model: flags.model,
  lane: flags.lane,
  toolVersions: flags.toolVersions,
});
