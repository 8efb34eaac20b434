import { route } from "@runlease/client";
import type { ForkOptions, RunRecord } from "@runlease/contract";
import { EFFORTS, invalid, LANES, OUTCOMES, TOOL_MODES } from "@runlease/contract";
import type { Command } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addCommand } from "../command.js";
import type { TrialFlags } from "../forks/trial.js";
import { stateText } from "../run-text.js";
import { dollars, nonBlank, oneOf, wholeNumber } from "../values.js";

type Flags = ForkOptions & TrialFlags & { wait?: boolean };

const GROUP_FLAGS = { state: "--state", space: "--space", maxCostUsd: "--max-cost-usd" } as const;

async function forkOne(cli: CliContext, runRef: string, body: ForkOptions, flags: JsonFlag) {
  const { status, answer } = await cli
    .api()
    .exchange<RunRecord>(route`POST /v1/runs/${runRef}/fork`, { body });
  if (answer.fork?.lacksHistory) cli.output.note("Part of the conversation before it is no longer stored.");
  const what =
    status === 201 ? "is forked" : "was already forked so. For a new fork, add --dedupe-key. It went on";
  await cli.output.show(flags, answer, (run) => `${runRef} ${what} as ${run.runRef}: ${stateText(run)}.`);
}

async function fork(cli: CliContext, runRef: string | undefined, flags: Flags) {
  const { atTurn, system, model, effort, agentVersion, toolMode, dedupeKey, lane, into } = flags;
  const options = { atTurn, system, model, effort, agentVersion, toolMode, dedupeKey, lane, group: into };
  if ((runRef === undefined) === (flags.group === undefined)) throw invalid("Give either a run or --group.");
  if (toolMode === "live" && dedupeKey === undefined)
    throw invalid(
      "--tool-mode live runs the tools again, so it needs --dedupe-key, by which a repeat is known.",
    );
  for (const [name, flag] of Object.entries(GROUP_FLAGS))
    if (runRef !== undefined && name in flags) throw invalid(`${flag} goes with --group.`);
  if (runRef !== undefined && !flags.wait) return forkOne(cli, runRef, options, flags);
  await (await import("../forks/trial.js")).runTrial(cli, runRef, options, flags);
}

export function addFork(program: Command, cli: CliContext) {
  addCommand(program, "fork [run]", "Try a run or a group again, with its recorded tool results", [
    "fork RUN --at-turn 3 --model claude-opus-5 --wait",
    `fork RUN --system "$(cat new-prompt.txt)"`,
    "fork --group nightly --agent-version current --max-cost-usd 20",
  ])
    .option("--at-turn <n>", "the first turn to make anew", wholeNumber(1), 1)
    .option("--system <text>", "the new system prompt", nonBlank)
    .option("--model <id>", "the new model")
    .option("--effort <level>", `the new effort: ${EFFORTS.join(", ")}`, oneOf(...EFFORTS))
    .option("--agent-version <version>", 'a version of its agent, or "current"')
    .option(
      "--tool-mode <mode>",
      "recorded (default), or live, which runs the tools again",
      oneOf(...TOOL_MODES),
    )
    .option("--dedupe-key <text>", "makes it a new fork, though an equal one exists")
    .option("--lane <lane>", "live (default) or batch", oneOf(...LANES))
    .option("--into <group>", "the forks' group (default with --group: named after it and the changes)")
    .option("--wait", "wait, and compare it with the original")
    .option("--json", "print the fork's record, or each comparison as a line of JSON")
    .optionsGroup("For a whole group, which always waits:")
    .option("--group <name>", "fork each of its finished runs")
    .option("--space <name>", "the group's space (default: default)")
    .option("--state <state>", "only its runs that ended so", oneOf(...OUTCOMES))
    .option("--max-cost-usd <usd>", "the cap of the forks' group. It needs the scope admin", dollars)
    .action((runRef: string | undefined, flags: Flags) => fork(cli, runRef, flags));
}
