import type { RunRecord } from "runlease";
import type { Evidence, Violation } from "./evidence.js";
import { groupBy, inOrderSent, marksIn, rootOf } from "./evidence.js";

export const ENDED = ["completed", "failed", "refused", "cancelled"];

export const journalledReplies = ({ journals }: Evidence, { runRef }: RunRecord) =>
  journals[runRef].flatMap((entry) => {
    if (entry.type === "turn") return marksIn("reply", entry.content);
    return entry.type === "compaction" && entry.kind === "summary"
      ? marksIn("reply", entry.context.recap)
      : [];
  });

/** Every acknowledged run is there once, and is finished or waits for a person. */
export function* nothingLost({ submissions, records }: Evidence): Generator<Violation> {
  const rule = "nothing lost";
  const byRef = new Map(records.map((record) => [record.runRef, record]));
  for (const { run, runRef } of submissions) {
    if (byRef.get(runRef)?.task !== run) yield { rule, detail: `${run} was acknowledged and is gone` };
  }
  const live = records.filter(({ state }) => !ENDED.includes(state));
  const parents = new Set(live.map(({ parentRef }) => parentRef));
  for (const { task, runRef, state, waitingFor, parentRef, sessionId } of live) {
    const isAsking =
      ["approval", "tool-outcome", "answer"].includes(waitingFor?.kind ?? "") && waitingFor?.calls?.length;
    const isInLine =
      waitingFor?.kind === "session" &&
      live.some((other) => other.sessionId === sessionId && other.waitingFor?.kind !== "session");
    if (!isAsking && !isInLine && !(waitingFor?.kind === "children" && parents.has(runRef))) {
      yield { rule, detail: `${task} is stranded: ${state}, waiting for ${waitingFor?.kind ?? "nothing"}` };
    }
    if (ENDED.includes(byRef.get(parentRef ?? "")?.state ?? "")) {
      yield { rule, detail: `${task} outlives its parent` };
    }
  }
}

/** A run completes with its own answer, unless it was cancelled or had a budget to run out of. */
export function* rightOutcomes({ submissions, cancels, records, journals }: Evidence): Generator<Violation> {
  const rule = "right outcome";
  const cancelled = new Map(
    cancels.filter(({ isRetried }) => !isRetried).map(({ run, wasLive }) => [run, wasLive]),
  );
  const budgeted = new Set(
    submissions.filter(({ limits }) => limits.maxTotalTokens ?? limits.maxCostUsd).map(({ run }) => run),
  );
  for (const { task, runRef, state, errorCode, error, result } of records) {
    const isRight =
      state === "cancelled"
        ? cancelled.has(rootOf(task))
        : !cancelled.get(task) &&
          (!ENDED.includes(state) ||
            (state === "completed" && result === `${task} is done`) ||
            (errorCode === "LIMIT_REACHED" && budgeted.has(rootOf(task))));
    if (!isRight) yield { rule, detail: `${task} is ${state}: ${error ?? result}` };
    const end = journals[runRef].findIndex(({ type }) => type === "end");
    if (end >= 0 && end < journals[runRef].length - 1) {
      yield { rule, detail: `${task} was written to after its end` };
    }
  }
}

/**
 * A reply is known to be kept once it is in the journal, in a later prompt, or behind a tool's execution. Its
 * turn then has no other such reply, and is not asked for again.
 */
export function* noTurnRepeated(evidence: Evidence): Generator<Violation> {
  const rule = "no journalled turn requested again";
  const { calls, effects, records } = evidence;
  const journalled = records.flatMap((record) => journalledReplies(evidence, record));
  const inJournals = new Set(journalled);
  if (inJournals.size < journalled.length) yield { rule, detail: "a reply is journalled twice" };
  const actedOn = [...calls.flatMap(({ sawReplies }) => sawReplies), ...effects.map(({ serial }) => serial)];
  const kept = new Set([...journalled, ...actedOn]);

  for (const [turn, tries] of groupBy(inOrderSent(calls), ({ run, turn }) => `turn ${turn} of ${run}`)) {
    const [first, ...later] = tries.slice(tries.findIndex(({ serial }) => kept.has(serial)));
    if (!kept.has(first.serial)) continue;
    if (!inJournals.has(first.serial)) yield { rule, detail: `${turn} was acted on and is not journalled` };
    for (const { serial, isLate } of later) {
      if (kept.has(serial)) yield { rule, detail: `${turn} has two replies that were kept` };
      else if (!isLate)
        yield { rule, detail: `${turn} was kept from call ${first.serial}, and asked in ${serial}` };
    }
  }
}

export function* noEffectRepeated({ effects, approvals, calls, journals }: Evidence): Generator<Violation> {
  const rule = "no unsafe tool run twice unasked";
  const granted = groupBy(approvals, ({ kind, callId }) => `${kind} ${callId}`);
  const results = Object.values(journals).flatMap((entries) =>
    entries.filter((each) => each.type === "result"),
  );
  for (const [callId, same] of groupBy(results, ({ callId }) => callId)) {
    if (same.length > 1) yield { rule, detail: `${callId} has ${same.length} results in its journal` };
  }
  const keptReceipts = new Set(marksIn("receipt", results));

  for (const [callId, runs] of groupBy(inOrderSent(effects), ({ callId }) => callId)) {
    const [{ run, tool, isSafeToRepeat, needsApproval }] = runs;
    const what = `${tool} (${callId}) of ${run}`;
    const allowed = 1 + new Set(granted.get(`tool-outcome ${callId}`)?.map((each) => each.requestedAt)).size;
    if (!isSafeToRepeat && runs.length > allowed) yield { rule, detail: `${what} ran ${runs.length} times` };
    if (needsApproval && !granted.has(`approval ${callId}`)) yield { rule, detail: `${what} ran unapproved` };
    if (new Set(runs.map(({ idempotencyKey }) => idempotencyKey)).size > 1) {
      yield { rule, detail: `${what} changed its idempotency key` };
    }
    const kept = runs.findIndex(({ receipt }) => keptReceipts.has(receipt));
    if (kept >= 0 && runs.slice(kept + 1).some(({ isLate }) => !isLate)) {
      yield { rule, detail: `${what} ran again after its result was kept` };
    }
  }
  for (const [key, runs] of groupBy(effects, ({ idempotencyKey }) => idempotencyKey)) {
    if (runs.some(({ callId }) => callId !== runs[0].callId))
      yield { rule, detail: `two calls share ${key}` };
  }
  for (const { callId, receipt } of calls.flatMap(({ sawResults }) => sawResults)) {
    if (receipt !== undefined && (effects[receipt]?.callId !== callId || !keptReceipts.has(receipt))) {
      yield { rule, detail: `the model was shown a result of ${callId} that is not its journalled one` };
    }
  }
}

/** Each run exists once, because it was submitted or because a journalled reply asked for it. */
export function* noRunDuplicated(evidence: Evidence): Generator<Violation> {
  const rule = "no run or child duplicated";
  const { records, submissions, spawns } = evidence;
  const byTask = groupBy(records, ({ task }) => task);
  const wanted = new Map<string, string | undefined>(submissions.map(({ run }) => [run, undefined]));
  for (const record of records) {
    for (const child of journalledReplies(evidence, record).flatMap((serial) => spawns[serial] ?? [])) {
      wanted.set(child, record.runRef);
      if (record.state === "completed" && !byTask.has(child)) yield { rule, detail: `${child} never ran` };
    }
  }
  for (const [task = "", same] of byTask) {
    if (same.length > 1) yield { rule, detail: `${task} exists ${same.length} times` };
    else if (!wanted.has(task) || wanted.get(task) !== same[0].parentRef) {
      yield { rule, detail: `nobody asked for ${task}` };
    }
  }
}
