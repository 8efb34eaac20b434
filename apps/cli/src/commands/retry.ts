import { route } from "@runlease/client";
import type { RunRecord } from "@runlease/contract";
import type { Command } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addJsonCommand } from "../command.js";
import type { RetryFlags } from "../limit-flags.js";
import { addRetryFlags, retryOptionsOf } from "../limit-flags.js";
import { stateText } from "../run-text.js";

export function addRetry(program: Command, cli: CliContext) {
  const command = addJsonCommand(program, "retry <run>", "Go on from where a run ended, in a new run", [
    "retry RUN",
    "retry RUN --max-turns 50 --max-cost-usd 2",
    "retry RUN --fresh",
  ]);
  addRetryFlags(command).action(async (runRef: string, flags: JsonFlag & RetryFlags) => {
    const { status, answer } = await cli
      .api()
      .exchange<RunRecord>(route`POST /v1/runs/${runRef}/retry`, { body: retryOptionsOf(flags) });
    const what = status === 201 ? "is retried" : "was already retried, and nothing has changed. It went on";
    await cli.output.show(flags, answer, (run) => `${runRef} ${what} as ${run.runRef}: ${stateText(run)}.`);
  });
}
