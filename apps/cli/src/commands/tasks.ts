import { route } from "@runlease/client";
import type { RunRecord, Task, TaskPage } from "@runlease/contract";
import { invalid, messageOf, RunleaseError, shorten, taskText } from "@runlease/contract";
import type { Command } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addCommand, addJsonCommand } from "../command.js";
import { fileName, readJsonFile } from "../files.js";
import { followEvents, waitForRun } from "../following.js";
import { noteNextPage } from "../pages.js";
import { runDetails } from "../run-text.js";
import { ago, details, table } from "../table.js";
import { each, jsonValue, named, nonBlank, wholeNumber } from "../values.js";

const MAX_FILE_BYTES = 32 * 1024 * 1024;

interface Flags extends JsonFlag {
  space?: string;
}

interface RunFlags extends Flags {
  parameter?: [string, string][];
  parameterJson?: [string, unknown][];
  dedupeKey?: string;
  wait?: boolean;
}

function scheduleText({ schedule: { cron, timeZone = "UTC", everyMs, at, afterTask } = {} }: Task) {
  if (cron) return `${cron} (${timeZone})`;
  if (everyMs) return `every ${everyMs / 1000} s`;
  return at ? `once at ${at}` : afterTask && `after ${afterTask}`;
}

const stateOf = ({ enabled, problem }: Task) => (!enabled ? "disabled" : problem ? "problem" : "enabled");

const taskTable = ({ tasks }: TaskPage) =>
  table(
    tasks,
    {
      ID: (task) => task.id,
      VERSION: (task) => task.version,
      STATE: stateOf,
      SCHEDULE: scheduleText,
      NEXT: (task) => task.nextRunAt,
      WEBHOOK: (task) => task.webhook?.slug,
      TASK: (task) => shorten(taskText(task), 50),
    },
    "No tasks.",
  );

const taskDetails = (task: Task) =>
  details({
    Id: task.id,
    Space: task.space,
    Version: `${task.version}, saved ${ago(task.updatedAt)}`,
    State: stateOf(task),
    Problem: task.problem,
    Owner: task.owner,
    Schedule: scheduleText(task),
    "Next run": task.nextRunAt,
    "Last run": task.lastRunRef,
    Webhook: task.webhook?.slug,
    Parameters: task.webhook?.parameters
      .map(({ name, kind, required }) => `${name} (${kind}${required ? ", required" : ""})`)
      .join(", "),
    Overlap: task.overlap,
    Session: task.sessionMode,
    Task: shorten(taskText(task), 200),
  });

async function readTasks(cli: CliContext, path: string, space: string | undefined) {
  const json = await readJsonFile(cli, path, MAX_FILE_BYTES);
  // Checking a cron expression loads BullMQ, which no other command should wait for.
  const { parseTasksFile } = await import("../tasks-file.js");
  try {
    return parseTasksFile(json, space);
  } catch (error) {
    throw invalid(`${fileName(path)}: ${messageOf(error)}`);
  }
}

async function apply(cli: CliContext, path: string, flags: Flags) {
  const tasks: Task[] = [];
  const filed = await readTasks(cli, path, flags.space);
  for (const { id, space, definition: body } of filed) {
    try {
      tasks.push(await cli.api().call<Task>(route`PUT /v1/tasks/${id}`, { query: { space }, body }));
    } catch (error) {
      if (!(error instanceof RunleaseError)) throw error;
      if (tasks.length > 0)
        cli.output.note(`Saved ${tasks.length} of ${filed.length}. Applying it again is safe.`);
      throw new RunleaseError(error.code, `task "${id}": ${error.message}`);
    }
  }
  await cli.output.show(flags, { tasks }, taskTable);
}

async function run(cli: CliContext, id: string, flags: RunFlags) {
  const { space, dedupeKey, parameter = [], parameterJson = [] } = flags;
  const given = [...parameter, ...parameterJson];
  const parameters = Object.fromEntries(given);
  if (Object.keys(parameters).length < given.length)
    throw invalid("A parameter is given twice. Give it once.");
  const { status, answer } = await cli.api().exchange<RunRecord>(route`POST /v1/tasks/${id}/runs`, {
    query: { space },
    body: { parameters, dedupeKey },
  });
  if (status === 200) cli.output.note(`Nothing new was started: the task already has ${answer.runRef}.`);
  await cli.output.show(flags, flags.wait ? await waitForRun(cli, answer.runRef) : answer, runDetails);
  if (flags.wait) cli.setExitStatus(await followEvents(cli, answer.runRef, () => {}));
}

const inSpace = (command: Command) =>
  command.option("--space <name>", 'the space (default: "default")', nonBlank);

export function addTasks(program: Command, cli: CliContext) {
  const { output } = cli;
  const tasks = addCommand(program, "tasks", "Store tasks with schedules and webhooks, and run them", [
    "tasks apply tasks.json",
    "tasks list",
    "tasks run daily-report --wait",
  ]);
  const add = (usage: string, description: string, ...examples: string[]) =>
    inSpace(addJsonCommand(tasks, usage, description, examples));

  add(
    "apply <file>",
    "Create or replace the tasks in a JSON file, and leave the others alone",
    "tasks apply tasks.json",
    "tasks apply - --space acme < tasks.json",
  ).action((path: string, flags: Flags) => apply(cli, path, flags));

  add("list", "List a space's tasks", "tasks list", "tasks list --json > tasks.json")
    .option("--limit <tasks>", "tasks on a page (default: 50)", wholeNumber(1, 1000))
    .option("--cursor <cursor>", "where the page starts, as the one before it says")
    .action(async ({ json, ...query }: JsonFlag) => {
      const page = await cli.api().call<TaskPage>("GET /v1/tasks", { query });
      await output.show({ json }, page, taskTable);
      noteNextPage(cli, page);
    });

  add("get <id>", "Show a task", "tasks get daily-report --json").action(async (id: string, flags: Flags) => {
    const task = await cli.api().call<Task>(route`GET /v1/tasks/${id}`, { query: { space: flags.space } });
    await output.show(flags, task, taskDetails);
  });

  add(
    "run <id>",
    "Start a task now",
    "tasks run daily-report --wait",
    "tasks run check-order --parameter region=west --parameter-json orderId=7",
  )
    .option("--parameter <name=text>", "a parameter, as text (repeatable)", each(named(String)))
    .option("--parameter-json <name=json>", "a parameter, as JSON (repeatable)", each(named(jsonValue)))
    .option("--dedupe-key <text>", "a repeat of this key gets the first run back")
    .option("--wait", "wait until the run has ended, and exit with its status")
    .action((id: string, flags: RunFlags) => run(cli, id, flags));

  inSpace(
    addCommand(tasks, "delete <id>", "Delete a task, and keep its runs", ["tasks delete daily-report"]),
  ).action(async (id: string, { space }: Flags) => {
    await cli.api().call(route`DELETE /v1/tasks/${id}`, { query: { space } });
    output.note(`Deleted the task "${id}".`);
  });
}
