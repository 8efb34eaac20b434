import type { RunPage } from "@runlease/contract";
import { STATES, shorten, usdText } from "@runlease/contract";
import type { Command } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addJsonCommand } from "../command.js";
import { addPageFlags, noteNextPage } from "../pages.js";
import { stateText } from "../run-text.js";
import { ago, table } from "../table.js";
import { oneOf } from "../values.js";

const runTable = ({ runs, nextCursor }: RunPage) =>
  table(
    runs,
    {
      RUN: (run) => run.runRef,
      STATE: stateText,
      SUBMITTED: (run) => ago(run.submittedAt),
      SPACE: (run) => run.space,
      TURNS: (run) => run.modelTurns,
      COST: ({ simulated, usage }) =>
        simulated ? "simulated" : usage?.estimatedCostUsd && usdText(usage.estimatedCostUsd),
      TASK: (run) => shorten(run.task, 50),
    },
    nextCursor ? "No runs on this page." : "No runs.",
  );

export function addList(program: Command, cli: CliContext) {
  const command = addJsonCommand(program, "list", "List runs, newest first", [
    "list",
    "list --state failed --group nightly --json",
  ])
    .option("--state <state>", `only runs in this state: ${STATES.join(", ")}`, oneOf(...STATES))
    .option("--piece <name>", "only this calling component's")
    .option("--group <name>", "only this group's")
    .option("--task-id <id>", "only this stored task's")
    .option("--session-id <id>", "only this conversation's")
    .option("--parent-ref <run>", "only this run's children");
  addPageFlags(command).action(async ({ json, ...query }: JsonFlag) => {
    const page = await cli.api().call<RunPage>("GET /v1/runs", { query });
    await cli.output.show({ json }, page, runTable);
    if (!json) noteNextPage(cli, page);
  });
}
