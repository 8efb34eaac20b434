import { createProducer, jsonLogger } from "@runlease/library/setup";
import type { Command } from "commander";
import { addCommand } from "../command.js";
import { addFlags, DEFAULTS } from "./flags.js";
import { runUntilStopped } from "./lifetime.js";

export function addServe(program: Command) {
  const command = addCommand(program, "serve", "Serve the HTTP API, the inspector and the fleet's metrics", [
    "serve",
    "serve --host 0.0.0.0 --port 8080   # needs RUNLEASE_ADMIN_KEY",
  ]);
  const readFlags = addFlags(command, ["port", "host", "drainMs"]);
  command.action(async () => {
    const { port, host, drainMs } = { ...DEFAULTS, ...readFlags() };
    const log = await jsonLogger();
    await runUntilStopped({ log, drainMs }, async (keep) => {
      keep(await createProducer({ port, host, log }));
    });
  });
}
