import { readFileSync } from "node:fs";
import { SETTINGS } from "@runlease/library/setup";
import { Command } from "commander";
import { expect, test } from "vitest";
import { addClientCommands } from "./client-commands.js";
import { addDev } from "./processes/dev.js";
import { addServe } from "./processes/serve.js";
import { addWorker } from "./processes/worker.js";

const docs = ["cli", "settings", "tasks"]
  .map((page) => readFileSync(new URL(`../../../docs/${page}.md`, import.meta.url), "utf8"))
  .join("\n");

let help = "";
const program = new Command("runlease").configureOutput({ writeOut: (text) => (help = text + help) });
for (const add of [addDev, addServe, addWorker, addClientCommands]) add(program, {} as never);

const below = (parent: Command) => parent.commands.flatMap((command) => [command, ...below(command)]);

test("every command's help has an example of it", () => {
  for (const command of below(program)) {
    help = "";
    command.outputHelp();
    const words = command.parent === program ? command.name() : `${command.parent.name()} ${command.name()}`;
    expect(help).toContain(`\n  runlease ${words}`);
  }
});

test("every flag and variable is documented", () => {
  const flags = below(program).flatMap(({ options }) => options.map(({ long }) => long));
  const variables = Object.values(SETTINGS).map(([variable]) => variable);
  expect([...flags, ...variables].filter((name) => !RegExp(`${name}(?![\\w-])`).test(docs))).toEqual([]);
});
