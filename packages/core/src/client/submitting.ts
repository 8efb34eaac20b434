import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { fits, type Label } from "../policy/confidentiality.js";
import { type ErrorCode, invalid, RunleaseError } from "../run/errors.js";
import { CURRENT_FORM } from "../run/form.js";
import { parseInput, timeSchema } from "../run/input.js";
import { isJsonObject } from "../run/json.js";
import { limitsSchema } from "../run/limits.js";
import { isTerminal } from "../run/record.js";
import { labelledParts, parseRequest } from "../run/request.js";
import { submitterTrace } from "../service/traceparent.js";
import { shardOfSpace } from "../store/keys.js";
import { type NewRun, newRun, type Origin, succeeding } from "../store/new-run.js";
import { type RunWithJournal, readRun, WHOLE_RUN } from "../store/read-runs.js";
import { readSession } from "../store/sessions.js";
import { spaceCeiling } from "../store/spaces.js";
import type { Store } from "../store/store.js";
import { type Accepted, type Submitted, submitRun, submitRuns } from "../store/submit-runs.js";
import { checkLinkedPdf } from "./linked-pdf.js";

export const MAX_BULK_RUNS = 1000;
/** One script holds up Redis for about a millisecond for every ten runs. */
const RUNS_PER_SCRIPT = 100;

export type BulkResult = Accepted | { error: { code: ErrorCode; message: string } };

export const retrySchema = z.strictObject({
  limits: limitsSchema.optional().describe("Each replaces the old run's limit of that name."),
  deadline: timeSchema.optional(),
  fresh: z.boolean().optional().describe("Start again, and so run its tools again."),
});

export type RetryOptions = z.input<typeof retrySchema>;

export async function checkConfidentiality(store: Store, { body: { request } }: NewRun) {
  const parts = labelledParts(request);
  if (request.sessionId !== undefined) {
    const { label } = await readSession(store, { space: request.space, session: request.sessionId }, false);
    parts.push([`history of the session "${request.sessionId}"`, label]);
  }
  if (parts.every(([, label]) => label.length === 0)) return;
  const ceilings: [string, Label | undefined][] = [
    ["the request's", request.maxConfidentiality],
    ["the space's", await spaceCeiling(store, request.space)],
  ];
  for (const [whose, ceiling] of ceilings) {
    const [what] = parts.find(([, label]) => !fits(label, ceiling)) ?? [];
    if (what) throw new RunleaseError("REFUSED", `The ${what} does not fit ${whose} maxConfidentiality.`);
  }
}

/** Makes a caller's request into a run that may be stored, or throws why it may not. */
export async function admit(store: Store, input: unknown, origin?: Origin) {
  const run = newRun(parseRequest(input), { ...origin, trace: origin?.trace ?? submitterTrace() });
  const { callbackUrl } = run.body.request;
  if (callbackUrl !== undefined) store.callbackHosts.check(callbackUrl);
  if (run.files.length > 0) await checkLinkedPdf(store, run.body.request);
  await checkConfidentiality(store, run);
  return run;
}

export async function submit(store: Store, input: unknown, origin?: Origin): Promise<Submitted> {
  return submitRun(store, await admit(store, input, origin));
}

function asResult(outcome: unknown): BulkResult {
  if (outcome instanceof RunleaseError) return { error: { code: outcome.code, message: outcome.message } };
  if (outcome instanceof Error) throw outcome;
  return outcome as Accepted;
}

/** Stores the items that are runs, with one script for each shard. The others have their answers already. */
async function storeBatch(store: Store, items: (NewRun | BulkResult)[]): Promise<BulkResult[]> {
  const shards = await store.open();
  const byShard = new Map<number, NewRun[]>();
  for (const run of items.filter((item) => "body" in item)) {
    const shard = shardOfSpace(run.body.request.space, shards);
    const runs = byShard.get(shard) ?? [];
    byShard.set(shard, runs);
    runs.push(run);
  }
  const outcomes = new Map<unknown, unknown>();
  await Promise.all(
    [...byShard].map(async ([shard, runs]) => {
      for (const [at, outcome] of (await submitRuns(store, shard, runs)).entries())
        outcomes.set(runs[at], outcome);
    }),
  );
  return items.map((item) => asResult(outcomes.get(item) ?? item));
}

/** An answer for each item, in order. If Redis fails part-way it throws, and sending all again is safe. */
export async function submitBulk(store: Store, inputs: unknown[], origin?: Origin): Promise<BulkResult[]> {
  if (!Array.isArray(inputs) || inputs.length > MAX_BULK_RUNS) {
    throw invalid(
      `runs: must be a list of at most ${MAX_BULK_RUNS} requests. Send the rest in another call.`,
    );
  }
  await store.open();
  const batches: Promise<BulkResult[]>[] = [];
  for (let start = 0; start < inputs.length; start += RUNS_PER_SCRIPT) {
    const admitting = inputs.slice(start, start + RUNS_PER_SCRIPT).map((input) => {
      const request = isJsonObject(input) ? { ...input, priority: input.priority ?? "low" } : input;
      return admit(store, request, origin).catch(asResult);
    });
    const storing = storeBatch(store, await Promise.all(admitting));
    // It is awaited below. Until then Redis stores this batch while the next is checked.
    storing.catch(() => {});
    batches.push(storing);
    await setImmediate();
  }
  return (await Promise.all(batches)).flat();
}

function checkRetriable({ runRef, fields }: RunWithJournal, isFresh: boolean) {
  const conflict = (why: string) => new RunleaseError("CONFLICT", `${runRef} ${why}`);
  if (!isTerminal(fields.state)) throw conflict("has not finished. Wait for it, or cancel it first.");
  if (fields.parent)
    throw conflict("is a child run. Retry its root, which takes up its unfinished children.");
  if (fields.state === "completed" && !isFresh)
    throw conflict('completed. To run it again, set "fresh": true.');
}

export async function retry(
  store: Store,
  runRef: string,
  options: RetryOptions = {},
  { trace = submitterTrace(), group }: { trace?: string; group?: string } = {},
): Promise<Submitted> {
  const { limits, deadline, fresh = false } = parseInput(retrySchema, options);
  const old = await readRun(store, runRef, WHOLE_RUN);
  checkRetriable(old, fresh);
  const { request } = old.body;
  const isDeadlineAhead = request.deadline !== undefined && Date.parse(request.deadline) > Date.now();
  const changed = {
    group: group ?? request.group,
    limits: limits ? { ...request.limits, ...limits } : request.limits,
    deadline: deadline ?? (isDeadlineAhead ? request.deadline : undefined),
  };
  const { hash, task, taskVersion, source } = old.fields;
  const run = {
    hash,
    form: CURRENT_FORM,
    body: { ...old.body, request: { ...request, ...changed } },
    files: old.files,
    origin: { task, taskVersion, source, trace: trace ?? old.fields.trace },
  };
  await checkConfidentiality(store, run);
  return submitRun(store, succeeding(old, run, fresh));
}
