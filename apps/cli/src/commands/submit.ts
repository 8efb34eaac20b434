import { LANES, nameSchema } from "@runlease/contract";
import type { Command } from "commander";
import { InvalidArgumentError, Option } from "commander";
import type { SubmitFlags } from "../bulk/job.js";
import type { CliContext } from "../command.js";
import { addCommand } from "../command.js";
import { addLimitFlags } from "../limit-flags.js";
import { addTag, commaList, nonBlank, oneOf, wholeNumber } from "../values.js";

function validName(text: string) {
  if (nameSchema.safeParse(text).success) return text;
  throw new InvalidArgumentError("It must have 1 to 200 characters, and no control characters.");
}

function separator(text: string) {
  if (text === "tab" || /^[\t -!#-~]$/.test(text)) return text === "tab" ? "\t" : text;
  throw new InvalidArgumentError('It must be one character, or "tab".');
}

export function addSubmit(program: Command, cli: CliContext) {
  const command = addCommand(
    program,
    "submit <file>",
    "Submit many runs, from CSV, JSON Lines or a JSON array (- is stdin)",
    [
      "submit tickets.csv --agent triage --estimate",
      "submit tickets.csv --agent triage --lane batch --max-cost-usd 20 --out results.csv",
      "submit tickets.jsonl --group nightly --wait > results.jsonl",
      `submit - --agent triage <<< '{"inputs": {"ticketId": "T-1001"}}'`,
    ],
  )
    .option("--agent <name>", "the agent of the requests that name none", validName)
    .option("--agent-version <version>", "its version (default: the current one)", validName)
    .option("--task <text>", "the task of the requests that have none", nonBlank)
    .option("--schema <file>", "their result's JSON Schema (default: text)", nonBlank)
    .option("--tools <names>", "their tools, with commas between, or '' for none", commaList)
    .option("--model <id>", "their model", validName)
    .option(
      "--lane <lane>",
      "batch costs half, and each turn can take hours (default: live)",
      oneOf(...LANES),
    )
    .option("--group <name>", "the group of the requests that name none", validName)
    .option("--space <name>", "the space of the requests that name none", validName)
    .option("--tag <name:value>", "a tag for the requests that have none (repeatable)", addTag)
    .option("--format <format>", "csv or json (default: by the file's name)", oneOf("csv", "json"))
    .option("--separator <char>", "of a CSV file (default: found from the file)", separator)
    .option("--header-line <n>", "the line of its header (default: found from the file)", wholeNumber(1))
    .option("--estimate", "print what it would cost, and submit nothing")
    .addOption(
      new Option("--out <file>", "wait, and write each row of a CSV file with its result").conflicts("wait"),
    )
    .option("--wait", "print each run's record when it has ended, one a line, in input order")
    .option("--json", "without --wait, print each request's line number and its run or error");
  addLimitFlags(command, {
    maxCostUsd: "Cost of the whole file, as its group's cap. It needs the scope admin.",
  }).action(async (path: string, flags: SubmitFlags) =>
    (await import("../bulk/job.js")).submitFile(cli, path, flags),
  );
}
