import { route } from "@runlease/client";
import type { RunRecord } from "@runlease/contract";
import type { Command } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addJsonCommand } from "../command.js";
import { waitForRun } from "../following.js";
import { runDetails } from "../run-text.js";

export function addGet(program: Command, cli: CliContext) {
  addJsonCommand(program, "get <run>", "Show a run: its state, what it waits for, its usage and its result", [
    "get RUN",
    "get RUN --wait --json",
  ])
    .option("--wait", "wait until it has ended")
    .action(async (runRef: string, flags: JsonFlag & { wait?: boolean }) => {
      const run = flags.wait
        ? await waitForRun(cli, runRef)
        : await cli.api().call<RunRecord>(route`GET /v1/runs/${runRef}`);
      await cli.output.show(flags, run, runDetails);
    });
}
