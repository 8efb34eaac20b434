import { stat } from "node:fs/promises";
import { Readable } from "node:stream";
import type { JsonObject, RunRecord } from "@runlease/contract";
import { counted, nameSchema, RunleaseError, usdText } from "@runlease/contract";
import type { Command } from "commander";
import { InvalidArgumentError } from "commander";
import { readBatches } from "../bulk/batches.js";
import type { Progress } from "../bulk/progress.js";
import { sendBatches } from "../bulk/sending.js";
import type { Spool } from "../bulk/spool.js";
import { openSpool } from "../bulk/spool.js";
import type { CliContext, JsonFlag } from "../command.js";
import { addCommand } from "../command.js";
import { fileName, readChunks } from "../files.js";
import { waitForRun } from "../following.js";
import { noteOlderVersions } from "../older-versions.js";
import { OutputClosed } from "../output.js";
import { Patience, sparingly } from "../patience.js";
import { cellText } from "../table.js";

const WAITS_AT_ONCE = 16;
const RUN_AGAIN = "Run the same command again to go on: what is already in is not paid for twice.";

type Flags = JsonFlag & {
  agent?: string;
  agentVersion?: string;
  group?: string;
  space?: string;
  wait?: boolean;
};

interface Job {
  cli: CliContext;
  progress: Progress;
  note(text: string): void;
  /** The ids of the accepted runs, in order, when they are to be waited for. */
  spool?: Spool;
}

const number = (count: number) => count.toLocaleString("en-US");

async function submitAll(
  { cli, progress, note, spool }: Job,
  path: string,
  { json, wait, ...defaults }: Flags,
) {
  const size = path === "-" ? 0 : ((await stat(path).catch(() => undefined))?.size ?? 0);
  let bytesRead = 0;
  async function* chunks() {
    for await (const chunk of readChunks(cli, path)) {
      bytesRead += chunk.length;
      yield chunk;
    }
  }

  const reusedVersions = new Map<string, { agent: string; agentVersion?: string }>();
  const tally = { accepted: 0, reused: 0, refused: 0 };
  for await (const batch of sendBatches(
    cli.api(),
    readBatches(chunks(), defaults as JsonObject),
    sparingly(note),
  )) {
    const runRefs: string[] = [];
    for (const { line, request, result } of batch) {
      if (result && "runRef" in result) {
        runRefs.push(result.runRef);
        if (result.deduplicated) tally.reused++;
        const { agent, agentVersion: asked } = request ?? {};
        if (result.deduplicated && typeof agent === "string" && !asked)
          reusedVersions.set(`${agent} ${result.agentVersion}`, { agent, agentVersion: result.agentVersion });
        progress.addSpace(String(request?.space ?? "default"));
      } else {
        tally.refused++;
        note(`line ${line}: ${cellText(result?.error.message)}`);
      }
    }
    tally.accepted += runRefs.length;
    await spool?.add(runRefs);
    if (json && !wait) {
      progress.clear();
      await cli.output.print(batch.map(({ line, result }) => JSON.stringify({ line, ...result })).join("\n"));
    }
    progress.update(size && bytesRead / size, `${number(tally.accepted)} submitted`);
  }
  await noteOlderVersions(cli, [...reusedVersions.values()], note);
  return tally;
}

/** Prints each record once it and all before it have ended. True if all of them completed. */
async function printRecords({ cli, progress, note }: Job, spool: Spool, total: number) {
  const noteOutage = sparingly(note);
  const read = (runRef: string) =>
    waitForRun(cli, runRef, new Patience(cli.api(), noteOutage)).catch((error) => {
      if (!(error instanceof RunleaseError && error.code === "NOT_FOUND")) throw error;
      return error;
    });
  const records: AsyncIterable<RunRecord | Error> = Readable.from(spool.lines()).map(read, {
    concurrency: WAITS_AT_ONCE,
  });

  const tally = { ended: 0, completed: 0, simulated: 0, costUsd: 0 };
  const showProgress = () => {
    progress.setRecordsCost(tally.costUsd);
    progress.update(tally.ended / total, `${number(tally.ended)} of ${number(total)} ended`);
  };
  showProgress();
  for await (const run of records) {
    tally.ended++;
    if (run instanceof Error) note(run.message);
    else {
      if (run.state === "completed") tally.completed++;
      if (run.simulated) tally.simulated++;
      tally.costUsd += run.usage?.estimatedCostUsd ?? 0;
      if (cli.output.stdout.isTTY) progress.clear();
      await cli.output.print(JSON.stringify(run));
    }
    showProgress();
  }
  const cost = tally.costUsd ? `, at an estimated ${usdText(tally.costUsd)} with any reused ones` : "";
  note(`${number(tally.completed)} of ${counted(total, "run")} completed${cost}.`);
  if (tally.simulated) note(`${counted(tally.simulated, "result")} simulated: no model was called.`);
  return tally.completed === total;
}

async function submit(cli: CliContext, path: string, flags: Flags) {
  const spool = flags.wait ? await openSpool() : undefined;
  const progress = new (await import("../bulk/progress.js")).Progress(cli, flags.group);
  const note = (text: string) => {
    progress.clear();
    cli.output.note(text);
  };
  try {
    const job = { cli, progress, note, spool };
    const { accepted, reused, refused } = await submitAll(job, path, flags);
    if (accepted + refused === 0) note(`There are no requests in ${fileName(path)}.`);
    else {
      const lines = refused ? ` Refused ${counted(refused, "line")}.` : "";
      note(
        `Submitted ${counted(accepted, "run")}: ${number(accepted - reused)} new, ${number(reused)} reused.${lines}`,
      );
    }
    // Set now, so that it stands if the reader of the records leaves early.
    if (refused) cli.setExitStatus(1);
    if (spool && accepted && !(await printRecords(job, spool, accepted))) cli.setExitStatus(1);
  } catch (error) {
    // A reader that left would otherwise count as success, with the rest of the file unsent.
    if (error instanceof OutputClosed && !flags.wait) throw new Error(`The output was closed. ${RUN_AGAIN}`);
    if (!(error instanceof RunleaseError && error.code === "UNAVAILABLE" && cli.api().hasAnswered))
      throw error;
    throw new RunleaseError(error.code, `${error.message} ${RUN_AGAIN}`);
  } finally {
    progress.stop();
    await spool?.close();
  }
}

function validName(text: string) {
  if (nameSchema.safeParse(text).success) return text;
  throw new InvalidArgumentError("It must have 1 to 200 characters, and no control characters.");
}

export function addSubmit(program: Command, cli: CliContext) {
  addCommand(program, "submit <file>", "Submit many runs, from JSON Lines or a JSON array (- is stdin)", [
    "submit tickets.jsonl --group nightly",
    "submit tickets.jsonl --group nightly --wait > results.jsonl",
    `submit - --agent triage <<< '{"inputs": {"ticketId": "T-1001"}}'`,
    `submit - --json <<< '{"task": "Name three prime numbers"}'`,
  ])
    .option("--agent <name>", "the agent of the requests that name none", validName)
    .option("--agent-version <version>", "its version (default: the current one)", validName)
    .option("--group <name>", "the group of the requests that name none", validName)
    .option("--space <name>", "the space of the requests that name none", validName)
    .option("--wait", "print each run's record when it has ended, one a line, in input order")
    .option("--json", "without --wait, print each request's line number and its run or error")
    .action((path: string, flags: Flags) => submit(cli, path, flags));
}
