import { Readable } from "node:stream";
import { route } from "@runlease/client";
import type { Group, RunRecord } from "@runlease/contract";
import { counted, RunleaseError, usdText } from "@runlease/contract";
import type { CliContext } from "../command.js";
import { waitForRun } from "../following.js";
import { noteOlderVersions } from "../older-versions.js";
import { Patience, sparingly } from "../patience.js";
import { shellWord } from "../run-text.js";
import { cellText } from "../table.js";
import type { InputFile } from "./input-file.js";
import type { InputItem } from "./json-requests.js";
import type { Progress } from "./progress.js";
import type { EndedRow, ResultsFile } from "./results-file.js";
import { sendBatches } from "./sending.js";
import type { Spool } from "./spool.js";

const WAITS_AT_ONCE = 16;
const CAP_EVERY_MS = 2000;

export interface Job {
  cli: CliContext;
  progress: Progress;
  note(text: string): void;
  group?: string;
  space?: string;
  /** The submitted rows in order, when they are to be waited for. */
  spool?: Spool;
  results?: ResultsFile;
  printsLines: boolean;
}

type SentRow = { line: number; cells?: string[] } & ({ runRef: string } | { error: string });

const number = (count: number) => count.toLocaleString("en-US");
const errorOf = ({ result }: InputItem) => (result && "error" in result ? result.error.message : "");

export const noteRefused = (item: InputItem, note: Job["note"]) =>
  note(`line ${item.line}: ${cellText(errorOf(item))}`);

export async function submitAll(job: Job, file: InputFile, requests: AsyncIterable<InputItem[]>) {
  const { cli, progress, note, spool, results } = job;
  const reusedVersions = new Map<string, { agent: string; agentVersion?: string }>();
  const tally = { accepted: 0, reused: 0, refused: 0 };
  for await (const batch of sendBatches(cli.api(), requests, sparingly(note))) {
    const rows: SentRow[] = [];
    for (const item of batch) {
      const { line, request, result } = item;
      const cells = results && item.cells;
      if (result && "runRef" in result) {
        rows.push({ line, cells, runRef: result.runRef });
        tally.accepted++;
        if (result.deduplicated) tally.reused++;
        const { agent, agentVersion: asked } = request ?? {};
        if (result.deduplicated && typeof agent === "string" && !asked)
          reusedVersions.set(`${agent} ${result.agentVersion}`, { agent, agentVersion: result.agentVersion });
        progress.addSpace(String(request?.space ?? "default"));
      } else {
        tally.refused++;
        noteRefused(item, note);
        if (results) rows.push({ line, cells, error: errorOf(item) });
      }
    }
    await spool?.add(rows);
    if (job.printsLines) {
      progress.clear();
      await cli.output.print(batch.map(({ line, result }) => JSON.stringify({ line, ...result })).join("\n"));
    }
    progress.update(file.share, `${number(tally.accepted)} submitted`);
  }
  await noteOlderVersions(cli, [...reusedVersions.values()], note);
  return tally;
}

/** The wait would otherwise never end, with no word of why. A reused run is under the cap of the group that made it. */
function watchCaps({ cli, note, group: own, space: ownSpace }: Job, awaited: Set<string>) {
  const told = new Set<string>();
  async function tell(group: string | undefined, space = "default") {
    if (group === undefined) return;
    const read = cli.api().call<Group>(route`GET /v1/groups/${group}`, { query: { space } });
    const { waitingAtCap, maxCostUsd = 0 } = await read;
    const command = `runlease groups put ${shellWord(group)}${space === "default" ? "" : ` --space ${shellWord(space)}`} --max-cost-usd N`;
    const text = `The cap of ${usdText(maxCostUsd)} is reached, and the rest of the runs wait. To go on: ${command}`;
    if (!waitingAtCap || told.has(text)) return;
    told.add(text);
    note(text);
  }
  async function look() {
    await tell(own, ownSpace);
    const [runRef] = awaited;
    const run = runRef ? await cli.api().call<RunRecord>(route`GET /v1/runs/${runRef}`) : undefined;
    if (run?.waitingFor && run.group !== own) await tell(run.group, run.space);
  }
  // The wait itself reports whatever stops these.
  return setInterval(() => look().catch(() => undefined), CAP_EVERY_MS);
}

/** Passes each row on once it and all before it have ended. True if all the runs completed. */
export async function awaitAll(job: Job, spool: Spool, total: number): Promise<boolean> {
  const { cli, progress, note, results } = job;
  const noteOutage = sparingly(note);
  const awaited = new Set<string>();
  async function read(row: SentRow): Promise<EndedRow> {
    if ("error" in row) return row;
    awaited.add(row.runRef);
    try {
      return { ...row, run: await waitForRun(cli, row.runRef, new Patience(cli.api(), noteOutage)) };
    } catch (error) {
      if (!(error instanceof RunleaseError && error.code === "NOT_FOUND")) throw error;
      note(error.message);
      return { ...row, error: error.message };
    } finally {
      awaited.delete(row.runRef);
    }
  }
  const rows: AsyncIterable<EndedRow> = Readable.from(spool.values<SentRow>()).map(read, {
    concurrency: WAITS_AT_ONCE,
  });

  const tally = { ended: 0, completed: 0, simulated: 0, costUsd: 0 };
  const showProgress = () => {
    progress.setRecordsCost(tally.costUsd);
    progress.update(total && tally.ended / total, `${number(tally.ended)} of ${number(total)} ended`);
  };
  showProgress();
  const watching = watchCaps(job, awaited);
  try {
    for await (const row of rows) {
      if ("runRef" in row) tally.ended++;
      if ("run" in row) {
        const { state, simulated, usage } = row.run;
        if (state === "completed") tally.completed++;
        if (simulated) tally.simulated++;
        tally.costUsd += usage?.estimatedCostUsd ?? 0;
        if (!results && cli.output.stdout.isTTY) progress.clear();
        if (!results) await cli.output.print(JSON.stringify(row.run));
      }
      await results?.add(row);
      showProgress();
    }
  } finally {
    clearInterval(watching);
  }
  const cost = tally.costUsd ? `, at an estimated ${usdText(tally.costUsd)} with any reused ones` : "";
  note(`${number(tally.completed)} of ${counted(total, "run")} completed${cost}.`);
  if (tally.simulated) note(`${counted(tally.simulated, "result")} simulated: no model was called.`);
  return tally.completed === total;
}
