import type {
  Approval,
  Decision,
  DecisionEntry,
  Entry,
  InboxItem,
  PageQuery,
  RunRecord,
  Steering,
} from "@runlease/contract";
import {
  canonicalJson,
  decisionSchema,
  invalid,
  pageSchema,
  parseInput,
  RunleaseError,
  steeringSchema,
} from "@runlease/contract";
import { decideCall, steerRun } from "../../engine/runs/control-runs.js";
import { readRun } from "../../engine/runs/read-runs.js";
import { pendingCalls } from "../../engine/runs/record-of.js";
import type { Store } from "../../redis/store.js";
import type { Visibility } from "../reading/queries.js";
import { readPage, within } from "../reading/queries.js";

/** `limit` counts runs, each of which may wait for several calls. */
export async function listApprovals(store: Store, query: PageQuery = {}, visible: Visibility = {}) {
  const { limit, cursor, space } = parseInput(pageSchema, query);
  const { runs, more } = await readPage(
    store,
    { awaitsDecision: true, ...within(space, visible) },
    limit,
    cursor,
  );
  const approvals = runs.flatMap((run) => {
    const { runRef, space, task, simulated } = run.record;
    return pendingCalls(run).map(
      (call): Approval => ({ runRef, space, task, ...(simulated && { simulated }), ...call }),
    );
  });
  return { approvals, ...more };
}

const conflict = (callId: string, why: string) =>
  new RunleaseError("CONFLICT", `The call ${JSON.stringify(callId)} ${why}`);

const ASKED_AGAIN =
  "has been asked about again since, as happens when it is interrupted. Look at it afresh, then decide.";

/** For a call that is no longer open: the same decision twice is one decision, and any other is refused. */
function checkRepeat(entry: DecisionEntry, earlier: (Entry | InboxItem)[], { error }: RunRecord) {
  const { callId } = entry;
  const last = earlier.findLast((each) =>
    each.type === "ask"
      ? each.calls.some((call) => call.callId === callId)
      : each.type === "decision" && each.callId === callId,
  );
  if (last?.type !== "decision") {
    throw conflict(callId, error ? `can no longer be decided. ${error}` : "is not waiting for a decision.");
  }
  if (last.decision !== entry.decision || canonicalJson(last.result) !== canonicalJson(entry.result)) {
    throw conflict(callId, `was already decided otherwise: "${last.decision}" at ${last.decidedAt}.`);
  }
}

/** `caller` is who sent it, such as an API key's name. */
export async function decide(
  store: Store,
  runRef: string,
  callId: string,
  input: Decision,
  caller?: string,
): Promise<RunRecord> {
  const { decidedBy, requestedAt, ...given } = parseInput(decisionSchema, input);
  if ((given.decision === "resolve") !== (given.result !== undefined)) {
    throw invalid('result: give it with the decision "resolve", and only then.');
  }
  const entry: DecisionEntry = {
    type: "decision",
    callId,
    ...given,
    decidedBy: decidedBy && caller ? `${decidedBy} (via ${caller})` : (decidedBy ?? caller ?? "library"),
    decidedAt: new Date().toISOString(),
  };

  const run = await readRun(store, runRef, { journalFrom: 0 });
  if (!run.journal.some((each) => each.type === "ask" && each.calls.some((call) => call.callId === callId))) {
    throw new RunleaseError(
      "NOT_FOUND",
      `${runRef} has asked for no decision on a call ${JSON.stringify(callId)}. Its waitingFor lists those it has.`,
    );
  }
  const ask = run.asks.get(callId);
  if (!ask) {
    checkRepeat(entry, run.journal, run.record);
    return run.record;
  }
  // An "approve" that is sent again late must not run an interrupted call a second time.
  if (requestedAt && Date.parse(requestedAt) !== ask.askedAt) throw conflict(callId, ASKED_AGAIN);
  if (entry.decision === "resolve" && ask.kind === "approval") {
    throw invalid(
      'decision: this call has not run, so it has no outcome to resolve. Use "approve" or "deny".',
    );
  }

  const { status, record, earlier } = await decideCall(store, runRef, ask.entry, entry);
  if (status === "asked-again") throw conflict(callId, ASKED_AGAIN);
  if (status === "repeated") checkRepeat(entry, earlier, record);
  if (status === "ended") {
    // It may have ended on this very decision, sent twice at once.
    checkRepeat(entry, (await readRun(store, runRef, { journalFrom: 0 })).journal, record);
  }
  return record;
}

export async function steer(store: Store, runRef: string, input: Steering): Promise<RunRecord> {
  const { messages, id } = parseInput(steeringSchema, input);
  // Reading first shows that this process has the run's key, before it writes anything for the run.
  const { record } = await readRun(store, runRef);
  await steerRun(store, runRef, { type: "steer", texts: messages }, id);
  return record;
}
