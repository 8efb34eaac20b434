import { lstatSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { messageOf, RunleaseError } from "@runlease/contract";
import type { Command } from "commander";
import { addCommand } from "../command.js";
import type { Output } from "../output.js";
import { CONFIG_NAMES } from "../processes/flags.js";
import { STARTER_FILES } from "./templates.js";

const NEXT_STEPS = `  node --test agent.test.mjs                   # tests the agent, with no key
  npx runlease dev --exec "node submit.mjs"    # runs it, and reloads the config as you edit it

"runlease dev" keeps its data in .runlease, which belongs in .gitignore.`;

function isInstalledIn(directory: string) {
  try {
    return Boolean(createRequire(join(directory, "package.json")).resolve("runlease"));
  } catch {
    return false;
  }
}

async function writeAll(directory: string) {
  // Another config would be found before or instead of ours, and the caller and the test would not fit it.
  const taken = [...new Set([...CONFIG_NAMES, ...Object.keys(STARTER_FILES)])].filter((name) =>
    lstatSync(join(directory, name), { throwIfNoEntry: false }),
  );
  if (taken.length > 0) throw new Error(`it already has ${taken.join(", ")}`);
  await mkdir(directory, { recursive: true });
  const written: string[] = [];
  try {
    for (const [name, text] of Object.entries(STARTER_FILES)) {
      await writeFile(join(directory, name), text, { flag: "wx" });
      written.push(join(directory, name));
    }
  } catch (error) {
    await Promise.all(written.map((path) => rm(path)));
    throw error;
  }
}

export function addInit(program: Command, output: Output) {
  addCommand(program, "init [directory]", "Write a config with one agent and one tool, a caller and a test", [
    "init",
    "init agents",
  ]).action(async (given = ".") => {
    const directory = resolve(given);
    await writeAll(directory).catch((cause) => {
      const message = `Nothing was written in ${directory}: ${messageOf(cause)}. Name another directory, as in "runlease init agents".`;
      throw new RunleaseError("CONFLICT", message, { cause });
    });
    const where = given === "." ? "" : `In ${directory}, `;
    await output.print(
      `Wrote ${Object.keys(STARTER_FILES).join(", ")}. ${where}${where ? "run" : "Now run"}:\n\n${NEXT_STEPS}`,
    );
    if (!isInstalledIn(directory))
      output.note(
        "The caller and the test import runlease, which is not installed there yet. Install it first.",
      );
  });
}
