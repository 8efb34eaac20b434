import { basename, extname } from "node:path";
import type { Attachment, Lane, MediaType, RunRecord } from "@runlease/contract";
import { counted, invalid, LANES, MAX_ATTACHMENT_BYTES, messageOf, usageLine } from "@runlease/contract";
import type { Command } from "commander";
import { Option } from "commander";
import type { CliContext, JsonFlag } from "../command.js";
import { addCommand } from "../command.js";
import { readBytes, readSchemaFile } from "../files.js";
import { followEvents, followStream } from "../following.js";
import type { LimitFlags } from "../limit-flags.js";
import { addLimitFlags, limitsOf } from "../limit-flags.js";
import { noteOlderVersions } from "../older-versions.js";
import { RunProgress } from "../run-progress.js";
import { citationsText, resultText, SIMULATED_NOTE, unresolvedText } from "../run-text.js";
import { addTag, commaList, each, jsonValue, named, nonBlank, oneOf } from "../values.js";

interface Flags extends JsonFlag, LimitFlags {
  agent?: string;
  agentVersion?: string;
  startAt?: string;
  lane?: Lane;
  schema?: string;
  input?: [string, string][];
  inputJson?: [string, unknown][];
  attach?: string[];
  cite?: boolean;
  events?: boolean;
  tools?: string[];
  model?: string;
  space?: string;
  pool?: string;
  sessionId?: string;
  dedupeKey?: string;
  userId?: string;
  tag?: Record<string, string>;
}

const MEDIA_TYPE_OF: Record<string, MediaType> = {
  ".pdf": "application/pdf",
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
  ".txt": "text/plain",
  ".csv": "text/csv",
  ".md": "text/markdown",
};

async function readAttachment(cli: CliContext, path: string, cite = false): Promise<Attachment> {
  const mediaType = MEDIA_TYPE_OF[extname(path).toLowerCase()];
  if (!mediaType) {
    const endings = Object.keys(MEDIA_TYPE_OF).join(", ");
    throw invalid(`Cannot attach ${path}: its name must end in one of ${endings}. Give text with --input.`);
  }
  const bytes = await readBytes(cli, path, MAX_ATTACHMENT_BYTES);
  if (bytes.length === 0) throw invalid(`Cannot attach ${path}: it is empty.`);
  const citations = (cite && !mediaType.startsWith("image/")) || undefined;
  return { name: basename(path), mediaType, data: bytes.toString("base64"), citations };
}

async function requestOf(cli: CliContext, task: string | undefined, flags: Flags) {
  const {
    input = [],
    inputJson = [],
    schema,
    attach,
    tools,
    model,
    space,
    pool,
    sessionId,
    dedupeKey,
  } = flags;
  const { agent, agentVersion, startAt, lane, userId, tag: tags } = flags;
  if (task === undefined && agent === undefined)
    throw invalid('Give a task, as in runlease run "Name three prime numbers", or --agent.');
  if (flags.cite && !attach) throw invalid("--cite needs a document. Add --attach.");
  const inputs = [...input, ...inputJson];
  const [repeated] = inputs.find(([name], at) => inputs.findIndex(([other]) => other === name) < at) ?? [];
  if (repeated) throw invalid(`The input "${repeated}" is given twice. Give a list with --input-json.`);
  return {
    ...{ task, agent, agentVersion, startAt, lane, tools, model, space, pool, sessionId, dedupeKey },
    ...{ userId, tags, ...limitsOf(flags) },
    inputs: Object.fromEntries(inputs),
    resultSchema: schema === undefined ? undefined : await readSchemaFile(cli, schema),
    attachments: attach && (await Promise.all(attach.map((path) => readAttachment(cli, path, flags.cite)))),
  };
}

async function watch(cli: CliContext, runRef: string): Promise<RunRecord> {
  const progress = new RunProgress(cli.output);
  try {
    return await followStream(cli, runRef, (event) => progress.show(event));
  } finally {
    progress.clear();
  }
}

async function printEnd({ output }: CliContext, run: RunRecord, { json }: JsonFlag) {
  if (json) await output.printJson(run);
  else if (run.state === "completed") await output.printExact(resultText(run, output.stdout.isTTY ? 2 : 0));

  if (run.state !== "completed")
    output.note(`${run.runRef} ended ${run.state} (${run.errorCode}): ${run.error}`);
  for (const line of [...citationsText(run), ...unresolvedText(run)]) output.note(line);
  if (output.stderr.isTTY) output.note(`${counted(run.modelTurns, "turn")} · ${usageLine(run.usage)}`);
}

async function run(cli: CliContext, task: string | undefined, flags: Flags) {
  const { output } = cli;
  const body = await requestOf(cli, task, flags);
  const { status, answer } = await cli.api().exchange<RunRecord>("POST /v1/runs", { body });
  const { runRef } = answer;
  if (status === 200) {
    output.note(`Reusing ${runRef}, the run of an equal request. For a new run, add --dedupe-key.`);
    if (!flags.agentVersion) await noteOlderVersions(cli, [answer], (text) => output.note(text));
  } else if (output.stderr.isTTY) output.note(`Following ${runRef}. After Ctrl-C the run goes on.`);

  const printLine = (line: string) => flags.events && output.print(line);
  const watched = flags.events ? undefined : await watch(cli, runRef);
  if (watched) await printEnd(cli, watched, flags);
  cli.setExitStatus(await followEvents(cli, runRef, printLine));
  // The events are whole by now, so a failure here must not change the status.
  const ended =
    watched ??
    (await cli
      .api()
      .call<RunRecord>(`GET /v1/runs/${runRef}`)
      .catch((error) => {
        output.note(`The run's record could not be read again: ${messageOf(error)}`);
        return answer;
      }));
  if (ended.simulated) output.note(SIMULATED_NOTE);
}

export function addRun(program: Command, cli: CliContext) {
  const command = addCommand(program, "run [task]", "Submit one run, follow it, and print its result", [
    'run "Name three prime numbers"',
    'run "Triage the ticket" --input ticketId=T-1001 --schema triage.json',
    "run --agent triage --input ticketId=T-1001",
    'run "What is the total?" --attach invoice.pdf --max-cost-usd 0.25',
    'run "Refund order A-1002" --events   # exits 0, or 1 failed, 3 limit or refusal, 4 not approved',
  ])
    .option("--agent <name>", "a published agent, which has its own prompt, tools and schema")
    .option("--agent-version <version>", "that agent's version (default: the current one)")
    .option("--start-at <time>", "when to start, such as 2030-01-31T09:00:00Z")
    .option("--schema <file>", "the result's JSON Schema, or - for stdin (default: text)", nonBlank)
    .option("--input <name=text>", "an input, as text (repeatable)", each(named(String)))
    .option("--input-json <name=json>", "an input, as JSON (repeatable)", each(named(jsonValue)))
    .option("--attach <file>", "a PDF, an image, or a .txt, .csv or .md file (repeatable)", each(nonBlank))
    .option("--cite", "have the model cite the attached documents")
    .option("--tools <names>", "the tools allowed, with commas between, or '' for none", commaList)
    .option("--model <id>", "the model (default: the worker's)")
    .option(
      "--lane <lane>",
      "batch costs half, and each turn can take hours (default: live)",
      oneOf(...LANES),
    )
    .option("--space <name>", "the tenant")
    .option("--pool <name>", "the pool of workers")
    .option("--session-id <id>", "the conversation to continue")
    .option("--user-id <id>", "the end user that it is for")
    .option("--tag <name:value>", "a tag to find it by (repeatable)", addTag)
    .option("--dedupe-key <text>", "makes it a new run, though an equal request has one")
    .addOption(new Option("--events", "print only the run's events, as JSON Lines").conflicts("json"))
    .option("--json", "print the whole record");
  addLimitFlags(command).action((task: string | undefined, flags: Flags) => run(cli, task, flags));
}
