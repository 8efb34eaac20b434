import { setImmediate } from "node:timers/promises";
import type { Accepted, BulkResult, Label } from "@runlease/contract";
import { invalid, isJsonObject, leastBytes, MAX_BULK_RUNS, RunleaseError } from "@runlease/contract";
import { fits } from "../../confidentiality/labels.js";
import type { NewRun, Origin } from "../../engine/runs/new-run.js";
import { newRun } from "../../engine/runs/new-run.js";
import type { Submitted } from "../../engine/runs/submit-runs.js";
import { submitRun, submitRuns } from "../../engine/runs/submit-runs.js";
import { submitterTrace } from "../../engine/runs/traceparent.js";
import { markHandled } from "../../logging/promises.js";
import { shardOfSpace } from "../../redis/keys.js";
import { inBatches, PIECE_BYTES } from "../../redis/pieces.js";
import { labelledParts, parseRequest } from "../../request/parse-request.js";
import type { Deployment } from "../callbacks/deployment.js";
import { readSessionLabel } from "../sessions/stored-sessions.js";
import { spaceCeiling } from "../spaces/stored-spaces.js";
import { checkLinkedPdf } from "./linked-pdf.js";
import { checkReach, checkSessionReach, pinToAgent } from "./to-agents.js";

/** One script holds up Redis for about a millisecond for every ten runs. */
const RUNS_PER_SCRIPT = 50;

export interface Submitter {
  origin?: Origin;
  /** The agents that it is limited to, if it is. */
  reach?: string[];
}

export async function checkConfidentiality(store: Deployment, { body: { request } }: NewRun) {
  const parts = labelledParts(request);
  if (request.sessionId !== undefined) {
    const label = await readSessionLabel(store, { space: request.space, session: request.sessionId });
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
export async function admit(store: Deployment, input: unknown, { origin, reach }: Submitter = {}) {
  if (reach) checkReach(input, reach);
  let run = newRun(parseRequest(input), { ...origin, trace: origin?.trace ?? submitterTrace() }, { reach });
  if (run.body.request.agent !== undefined) {
    await checkSessionReach(store, run.body);
    run = await pinToAgent(store, run);
  }
  const { callbackUrl } = run.body.request;
  if (callbackUrl !== undefined) store.callbackHosts.check(callbackUrl);
  if (run.files.length > 0) await checkLinkedPdf(store, run.body.request);
  await checkConfidentiality(store, run);
  return run;
}

export async function submit(store: Deployment, input: unknown, submitter?: Submitter): Promise<Submitted> {
  return submitRun(store, await admit(store, input, submitter));
}

function asResult(outcome: unknown): BulkResult {
  if (outcome instanceof RunleaseError) return { error: { code: outcome.code, message: outcome.message } };
  if (outcome instanceof Error) throw outcome;
  return outcome as Accepted;
}

/** Stores the items that are runs, with one script for each shard. The others have their answers already. */
async function storeBatch(store: Deployment, items: (NewRun | BulkResult)[]): Promise<BulkResult[]> {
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
export async function submitBulk(
  store: Deployment,
  inputs: unknown[],
  { read = (input) => input, ...submitter }: Submitter & { read?(input: unknown): unknown } = {},
): Promise<BulkResult[]> {
  if (!Array.isArray(inputs) || inputs.length > MAX_BULK_RUNS) {
    throw invalid(
      `runs: must be a list of at most ${MAX_BULK_RUNS} requests. Send the rest in another call.`,
    );
  }
  await store.open();
  function* requests() {
    for (const item of inputs) {
      const input = read(item);
      yield isJsonObject(input) ? { ...input, priority: input.priority ?? "low" } : input;
    }
  }
  const results: BulkResult[] = [];
  let storing: Promise<BulkResult[]> | undefined;
  for (const batch of inBatches(requests(), (request) => leastBytes(request, PIECE_BYTES), RUNS_PER_SCRIPT)) {
    // Redis stores one batch while the next is checked. One at a time keeps their order, and lets others in between.
    const admitted = await Promise.all(
      batch.map((request) => admit(store, request, submitter).catch(asResult)),
    );
    results.push(...((await storing) ?? []));
    storing = markHandled(storeBatch(store, admitted));
    await setImmediate();
  }
  return [...results, ...((await storing) ?? [])];
}
