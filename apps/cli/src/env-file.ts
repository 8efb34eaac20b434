import { readFileSync, statSync } from "node:fs";
import { invalid, messageOf } from "@runlease/contract";
import { SETTINGS, setting } from "@runlease/library/setup";
import { parse } from "dotenv";

const USUAL_FILE = ".env";

/** The file's variables that the environment does not set. */
function unsetVariables(path: string) {
  // The decoder drops a leading BOM.
  const variables = Object.entries(parse(new TextDecoder().decode(readFileSync(path))));
  return variables.filter(([name]) => process.env[name] === undefined);
}

/**
 * Loads RUNLEASE_ENV_FILE, or for `dev` the project's `.env`, and returns what to tell the user. Other commands
 * only point to a `.env`: a stray one must not move a production process to another Redis.
 */
export function loadEnvFile(command: string): string | undefined {
  const named = setting("envFile");
  // A Python project's `.env` can be a folder.
  if (!named && !statSync(USUAL_FILE, { throwIfNoEntry: false })?.isFile()) return undefined;
  const path = named ?? USUAL_FILE;
  const loads = named !== undefined || command === "dev";
  let variables: ReturnType<typeof unsetVariables>;
  try {
    variables = unsetVariables(path);
  } catch (error) {
    if (!loads) return undefined;
    throw invalid(`Cannot read the variables in ${path}: ${messageOf(error)}`);
  }
  if (loads) Object.assign(process.env, Object.fromEntries(variables));

  const isProcess = ["dev", "serve", "worker"].includes(command);
  const settings = isProcess ? Object.values(SETTINGS) : [SETTINGS.producerUrl, SETTINGS.producerKey];
  const names = variables.map(([name]) => name).filter((name) => settings.some(([known]) => known === name));
  if (named || names.length === 0) return undefined;
  return loads
    ? `Using ${names.join(", ")} from ${path}.`
    : `${path} sets ${names.join(", ")}, but only "runlease dev" reads it unasked. To use it, set RUNLEASE_ENV_FILE=${path}.`;
}
