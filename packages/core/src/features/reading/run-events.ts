import type { RunEvent, RunEventLine } from "@runlease/contract";
import { isTerminal } from "@runlease/contract";
import { WHOLE_RUN } from "../../engine/runs/read-runs.js";
import type { ChildFinished } from "../../journal/events.js";
import { EventProjection } from "../../journal/events.js";
import { SESSION_SOURCE, sessionEvent } from "../../journal/session-event.js";
import type { Archived } from "../archive/anywhere.js";
import { findAnywhere, readAnywhere } from "../archive/anywhere.js";
import { followRun } from "./following.js";
import { transcriptOf } from "./transcripts.js";

async function resolved(store: Archived, event: RunEvent | ChildFinished): Promise<RunEvent> {
  if (event.kind !== "Child") return event;
  const child = await findAnywhere(store, event.childRef, WHOLE_RUN);
  if (!child) {
    return {
      kind: "Session",
      source: SESSION_SOURCE,
      projection_error: `${event.childRef} is no longer stored`,
    };
  }
  const { record, fields, journal } = child;
  return sessionEvent({ record, cause: fields.cause, entries: journal, transcript: transcriptOf(child) });
}

/** The events so far, or with `follow` up to and including the Terminal. */
export async function* runEvents(
  store: Archived,
  runRef: string,
  { follow, signal }: { follow?: boolean; signal?: AbortSignal } = {},
): AsyncGenerator<RunEventLine> {
  const updates = follow
    ? followRun(store, runRef, { signal })
    : [await readAnywhere(store, runRef, { journalFrom: 0 })];
  let projection: EventProjection | undefined;
  for await (const run of updates) {
    if (!run) continue;
    projection ??= new EventProjection(run.record);
    const events = run.journal.flatMap(projection.add, projection);
    if (isTerminal(run.fields.state)) events.push(...projection.end(run.record, run.fields.cause));
    for (const event of events) yield { schema_version: 1, event: await resolved(store, event) };
  }
}
