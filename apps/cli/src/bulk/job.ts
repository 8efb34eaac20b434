import { route } from "@runlease/client";
import type { AgentInfo, JsonObject, JsonSchema, Lane } from "@runlease/contract";
import { counted, invalid, RunleaseError, withoutUndefined } from "@runlease/contract";
import type { CliContext, JsonFlag } from "../command.js";
import { readSchemaFile } from "../files.js";
import type { LimitFlags } from "../limit-flags.js";
import { limitsOf } from "../limit-flags.js";
import { OutputClosed } from "../output.js";
import { openSheet } from "./csv-requests.js";
import type { InputFile } from "./input-file.js";
import { groupNamedAfter, openInput } from "./input-file.js";
import type { InputItem } from "./json-requests.js";
import { readJsonRequests, refusedItem } from "./json-requests.js";
import { Progress } from "./progress.js";
import { openResults } from "./results-file.js";
import { openSpool } from "./spool.js";
import type { Job } from "./stages.js";
import { awaitAll, noteRefused, submitAll } from "./stages.js";

export interface SubmitFlags extends JsonFlag, LimitFlags {
  agent?: string;
  agentVersion?: string;
  task?: string;
  schema?: string;
  tools?: string[];
  model?: string;
  lane?: Lane;
  group?: string;
  space?: string;
  tag?: Record<string, string>;
  format?: "csv" | "json";
  separator?: string;
  headerLine?: number;
  estimate?: boolean;
  out?: string;
  wait?: boolean;
}

const RUN_AGAIN = "Run the same command again to go on: what is already in is not paid for twice.";

function isCsvFile(
  path: string,
  { format, out, separator, agent, task, schema, tools }: SubmitFlags,
): boolean {
  if (/\.(xlsx?|ods|numbers)$/i.test(path))
    throw invalid(`${path} is a workbook. Save its sheet as "CSV UTF-8".`);
  const isCsv = format
    ? format === "csv"
    : /\.[ct]sv$/i.test(path) || (!/\.(nd)?jsonl?$/i.test(path) && (out ?? separator) !== undefined);
  if (out !== undefined && !isCsv)
    throw invalid("--out is for a CSV file. For JSON, use --wait and redirect its output.");
  if (isCsv && agent === undefined && task === undefined)
    throw invalid("Say what to do with each row: add --agent or --task.");
  if (agent !== undefined && (schema ?? tools) !== undefined)
    throw invalid("An agent has its own schema and tools. Remove --schema and --tools.");
  return isCsv;
}

/** A line that names another group or space would be outside the cap. */
async function* withinGroup(batches: AsyncIterable<InputItem[]>, { group, space = "default" }: JsonObject) {
  const isOutside = ({ request }: InputItem) =>
    request && (request.group !== group || (request.space ?? "default") !== space);
  const why = "It names a group or a space of its own, so --max-cost-usd would not cover it.";
  for await (const items of batches)
    yield items.map((item) => (isOutside(item) ? refusedItem(item.line, why) : item));
}

async function submitOpened(
  cli: CliContext,
  path: string,
  file: InputFile,
  isCsv: boolean,
  flags: SubmitFlags,
) {
  const { agent, agentVersion, task, tools, model, lane, space, maxCostUsd, out } = flags;
  const group = flags.group ?? (isCsv || maxCostUsd !== undefined ? await groupNamedAfter(file) : undefined);
  const resultSchema =
    flags.schema === undefined ? undefined : ((await readSchemaFile(cli, flags.schema)) as JsonSchema);
  const { maxCostUsd: _, ...ownLimits } = flags;
  const defaults = withoutUndefined({
    agent,
    agentVersion,
    task,
    resultSchema,
    tools,
    model,
    lane,
    group,
    space,
    tags: flags.tag,
    ...limitsOf(ownLimits),
  }) as JsonObject;
  const known =
    isCsv && agent !== undefined
      ? await cli.api().call<AgentInfo>(route`GET /v1/agents/${agent}`)
      : undefined;
  const inputSchema = known?.inputSchema as JsonSchema | undefined;
  const sheet = isCsv
    ? await openSheet(
        file,
        { inputSchema, separator: flags.separator, headerLine: flags.headerLine },
        (text) => cli.output.note(text),
      )
    : undefined;
  if (isCsv && !sheet) return cli.output.note(`There are no requests in ${file.name}.`);
  const read = sheet?.requests(defaults) ?? readJsonRequests(file.chunks(), defaults);
  const requests = maxCostUsd === undefined ? read : withinGroup(read, defaults);

  if (flags.estimate) {
    const { estimate, estimateText } = await import("./estimate.js");
    return cli.output.show(
      flags,
      await estimate(cli, requests, (item) => noteRefused(item, (text) => cli.output.note(text))),
      estimateText,
    );
  }
  const results =
    sheet && out !== undefined
      ? await openResults(out, path, sheet, (known?.resultSchema as JsonSchema) ?? resultSchema)
      : undefined;
  if (group !== undefined && maxCostUsd !== undefined)
    await cli.api().call(route`PUT /v1/groups/${group}`, { query: { space }, body: { maxCostUsd } });

  const spool = flags.wait || results ? await openSpool() : undefined;
  const progress = new Progress(cli, group);
  const note = (text: string) => {
    progress.clear();
    cli.output.note(text);
  };
  try {
    const job: Job = {
      cli,
      progress,
      note,
      spool,
      results,
      group,
      space,
      printsLines: Boolean(flags.json && !flags.wait),
    };
    const { accepted, reused, refused } = await submitAll(job, file, requests);
    const lines = refused ? ` Refused ${counted(refused, "line")}.` : "";
    const named = group !== flags.group ? ` Its group is ${group}.` : "";
    const [fresh, old] = [accepted - reused, reused].map((count) => count.toLocaleString("en-US"));
    note(
      accepted + refused === 0
        ? `There are no requests in ${file.name}.`
        : `Submitted ${counted(accepted, "run")}: ${fresh} new, ${old} reused.${lines}${named}`,
    );
    // Set now, so that it stands if the reader of the records leaves early.
    if (refused) cli.setExitStatus(1);
    if (spool && (accepted || results) && !(await awaitAll(job, spool, accepted))) cli.setExitStatus(1);
    await results?.finish();
    if (results) note(`Wrote ${counted(accepted + refused, "row")} to ${out}.`);
  } finally {
    progress.stop();
    await Promise.all([spool?.close(), results?.close()]);
  }
}

export async function submitFile(cli: CliContext, path: string, flags: SubmitFlags) {
  const isCsv = isCsvFile(path, flags);
  const file = await openInput(
    cli,
    path,
    isCsv || (flags.maxCostUsd !== undefined && flags.group === undefined),
  );
  try {
    await submitOpened(cli, path, file, isCsv, flags);
  } catch (error) {
    // A reader that left would otherwise count as success, with the rest of the file unsent.
    if (error instanceof OutputClosed && !flags.wait) throw new Error(`The output was closed. ${RUN_AGAIN}`);
    if (!(error instanceof RunleaseError && error.code === "UNAVAILABLE" && cli.api().hasAnswered))
      throw error;
    throw new RunleaseError(error.code, `${error.message} ${RUN_AGAIN}`);
  } finally {
    await file.close();
  }
}
