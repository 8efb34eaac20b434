import { route } from "@runlease/client";
import type { RunRecord } from "@runlease/contract";
import type { Command } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addJsonCommand } from "../command.js";
import { unresolvedText } from "../run-text.js";

function outcomeText({ runRef, outcome }: RunRecord) {
  if (!outcome) return `Asked ${runRef} to stop. To see it end: runlease get ${runRef} --wait`;
  return outcome === "cancelled" ? `${runRef} is cancelled.` : `${runRef} had already ended: ${outcome}.`;
}

export function addCancel(program: Command, cli: CliContext) {
  addJsonCommand(program, "cancel <run>", "Cancel a run and its sub-agents", ["cancel RUN"]).action(
    async (runRef: string, flags: JsonFlag) => {
      const run = await cli.api().call<RunRecord>(route`POST /v1/runs/${runRef}/cancel`);
      await cli.output.show(flags, run, () => [outcomeText(run), ...unresolvedText(run)].join("\n"));
    },
  );
}
