import type { Command } from "commander";
import type { CliContext } from "./command.js";
import { addGet } from "./commands/get.js";
import { addList } from "./commands/list.js";
import { addRun } from "./commands/run.js";

const SECTIONS = {
  "Runs:": [addRun, addGet, addList],
};

/** Adds the commands that call the producer. */
export function addClientCommands(program: Command, cli: CliContext) {
  for (const [heading, commands] of Object.entries(SECTIONS)) {
    program.commandsGroup(heading);
    for (const add of commands) add(program, cli);
  }
}
