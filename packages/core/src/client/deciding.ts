import { z } from "zod";
import type { DecisionEntry } from "../journal/entries.js";
import { invalid, RunleaseError } from "../run/errors.js";
import { anyJson, nameSchema, parseInput, textSchema } from "../run/input.js";
import { isTerminal, pendingCallSchema, type RunRecord } from "../run/record.js";
import { decideCall, steerRun } from "../store/control-runs.js";
import { readRun } from "../store/read-runs.js";
import { pendingCalls } from "../store/record-of.js";
import type { Store } from "../store/store.js";
import { type PageQuery, pageSchema, readPage, type Visibility, within } from "./queries.js";

export const MAX_POSTED_BYTES = 100_000;

const isSmall = (value: unknown) => Buffer.byteLength(JSON.stringify(value ?? null)) <= MAX_POSTED_BYTES;
const TOO_LARGE = `must be at most ${MAX_POSTED_BYTES} bytes as JSON`;

export const decisionSchema = z.strictObject({
  decision: z.enum(["approve", "deny", "resolve"]),
  reason: z.string().max(2000).optional().describe("Journalled. A denial's reason also goes to the model."),
  result: anyJson.refine(isSmall, TOO_LARGE).optional().describe("With resolve: what the call returned."),
  decidedBy: nameSchema.optional().describe("The person on whose behalf the caller decides."),
});

export const steeringSchema = z.strictObject({
  messages: z.array(textSchema).min(1).max(20).refine(isSmall, TOO_LARGE),
  id: nameSchema.optional().describe("A post with an id that the run has seen is not added again."),
});

export const approvalSchema = pendingCallSchema.extend({
  runRef: z.string(),
  space: z.string(),
  task: z.string(),
});

export type Decision = z.input<typeof decisionSchema>;
export type Steering = z.input<typeof steeringSchema>;
export type Approval = z.infer<typeof approvalSchema>;

/** `limit` counts runs, each of which may wait for several calls. */
export async function listApprovals(store: Store, query: PageQuery = {}, visible: Visibility = {}) {
  const { limit, cursor, space } = parseInput(pageSchema, query);
  const { runs, more } = await readPage(
    store,
    { awaitsDecision: true, ...within(space, visible) },
    limit,
    cursor,
  );
  const approvals = runs.flatMap((run) =>
    pendingCalls(run).map(
      (call): Approval => ({ runRef: run.runRef, space: run.fields.space, task: run.record.task, ...call }),
    ),
  );
  return { approvals, ...more };
}

/** The same decision twice is one decision. `caller` is who sent it, such as an API key's name. */
export async function decide(
  store: Store,
  runRef: string,
  callId: string,
  input: Decision,
  caller?: string,
): Promise<RunRecord> {
  const { decision, reason, result, decidedBy } = parseInput(decisionSchema, input);
  if ((decision === "resolve") !== (result !== undefined)) {
    throw invalid('result: give it with the decision "resolve", and only then.');
  }
  const run = await readRun(store, runRef, { journalFrom: 0 });
  const conflict = (why: string) => new RunleaseError("CONFLICT", `The call "${callId}" ${why}.`);
  const ask = run.asks.get(callId);
  const wasAsked = run.journal.some(
    (entry) => entry.type === "ask" && entry.calls.some((call) => call.callId === callId),
  );
  if (!wasAsked) {
    throw new RunleaseError(
      "NOT_FOUND",
      `${runRef} has asked for no decision on a call ${JSON.stringify(callId)}.`,
    );
  }
  if (!ask || isTerminal(run.fields.state)) {
    const made = run.journal.findLast((entry) => entry.type === "decision" && entry.callId === callId);
    if (made?.type === "decision" && made.decision === decision) return run.record;
    throw conflict(
      made
        ? "was already decided otherwise"
        : `can no longer be decided: ${run.record.error}`.replace(/\.$/, ""),
    );
  }
  if (decision === "resolve" && ask.kind === "approval") {
    throw invalid(
      'decision: this call has not run, so it has no outcome to resolve. Use "approve" or "deny".',
    );
  }

  const entry: DecisionEntry = {
    type: "decision",
    callId,
    decision,
    decidedBy: decidedBy && caller ? `${decidedBy} (via ${caller})` : (decidedBy ?? caller ?? "library"),
    decidedAt: new Date().toISOString(),
    reason,
    result,
  };
  const { status, record } = await decideCall(store, runRef, ask.entry, entry);
  if (status === "conflict") throw conflict("was already decided otherwise");
  if (status === "ended") throw conflict("can no longer be decided: it has expired, or the run has ended");
  return record;
}

export async function steer(store: Store, runRef: string, input: Steering): Promise<RunRecord> {
  const { messages, id } = parseInput(steeringSchema, input);
  // Reading first shows that this process has the run's key, before it writes anything for the run.
  const { record } = await readRun(store, runRef);
  await steerRun(store, runRef, { type: "steer", texts: messages }, id);
  return record;
}
