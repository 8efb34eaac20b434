import type { WorkerInfo } from "@runlease/contract";
import type { Command } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addJsonCommand } from "../command.js";
import { ago, table } from "../table.js";

type Answer = { workers: WorkerInfo[] };

const workerTable = ({ workers }: Answer) =>
  table(
    workers,
    {
      WORKER: (worker) => worker.id,
      POOL: (worker) => worker.pool,
      STATUS: ({ status, reason }) => (reason ? `${status} (${reason})` : status),
      RUNS: ({ running, concurrency }) => `${running}/${concurrency}`,
      STARTED: (worker) => ago(worker.startedAt),
      MODEL: (worker) => worker.model,
      TOOLS: (worker) => worker.tools.join(", "),
    },
    'No worker is running. Start one with "runlease worker".',
  );

export function addWorkers(program: Command, cli: CliContext) {
  addJsonCommand(program, "workers", "List the live workers and their tools", [
    "workers",
    "workers --json",
  ]).action(async (flags: JsonFlag) =>
    cli.output.show(flags, await cli.api().call<Answer>("GET /v1/workers"), workerTable),
  );
}
