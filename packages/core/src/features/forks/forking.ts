import type { Doubt, ForkOptions, TimedEntry } from "@runlease/contract";
import {
  CURRENT_FORM,
  canonicalJson,
  forkSchema,
  invalid,
  MAX_REQUEST_BYTES,
  parseInput,
  RunleaseError,
  withinSize,
  withoutUndefined,
} from "@runlease/contract";
import type { z } from "zod";
import { fits, joinLabels } from "../../confidentiality/labels.js";
import { withAgent, withoutAgent } from "../../engine/runs/agent-runs.js";
import type { NewRun } from "../../engine/runs/new-run.js";
import type { RunWithJournal } from "../../engine/runs/read-runs.js";
import { WHOLE_RUN } from "../../engine/runs/read-runs.js";
import type { Submitted } from "../../engine/runs/submit-runs.js";
import { submitRun } from "../../engine/runs/submit-runs.js";
import { submitterTrace } from "../../engine/runs/traceparent.js";
import { recordedResults, splitAtTurn } from "../../journal/forked.js";
import { replay } from "../../journal/state.js";
import { turnKind } from "../../journal/turns.js";
import { asDoubts, joinDoubts, unresolvedCalls } from "../../journal/unresolved.js";
import { sha256 } from "../../request/request-hash.js";
import { findAnywhere, readAnywhere } from "../archive/anywhere.js";
import type { Deployment } from "../callbacks/deployment.js";
import { readSessionLabel } from "../sessions/stored-sessions.js";
import { spaceCeiling } from "../spaces/stored-spaces.js";
import { checkConfidentiality } from "../submissions/submitting.js";
import { agentFor, checkInputs } from "../submissions/to-agents.js";
import { earlierOf } from "./earlier.js";

type Options = z.output<typeof forkSchema>;

/** A fork can also begin after the last turn, if the model was to be called next. */
function checkTurn({ runRef, journal }: RunWithJournal, atTurn: number) {
  const { turns, calls, reply } = replay(journal);
  const hasEnded = reply !== undefined && ["answer", "halted"].includes(turnKind(reply));
  const last = calls.length > 0 || hasEnded ? turns : turns + 1;
  if (atTurn > last)
    throw invalid(`atTurn: must be from 1 to ${last}, since ${runRef} has had ${turns} turn(s).`);
}

/** All that a run and its sub-agents started, and cannot say the outcome of. One that has not ended counts as that. */
async function doubtsOf(
  store: Deployment,
  { journal, record }: RunWithJournal,
): Promise<Doubt[] | undefined> {
  const state = replay(journal);
  const children = state.calls.flatMap((call) =>
    call.childRef && !call.result ? { ...call, idempotencyKey: call.childRef } : [],
  );
  let doubts = joinDoubts(
    state.doubts,
    asDoubts([...unresolvedCalls(state), ...(record.unresolvedCalls ?? []), ...children]),
  );
  for (const { idempotencyKey: childRef } of children) {
    const child = await findAnywhere(store, childRef, { journalFrom: 0 });
    doubts = joinDoubts(doubts, child && (await doubtsOf(store, child)));
  }
  return doubts;
}

/** The original's request, less what ties it to a time, a conversation, a group or a receiver. */
function changedRequest(
  { body }: RunWithJournal,
  { system, model, effort, agentVersion, dedupeKey, group, lane }: Options,
) {
  const { sessionId, callbackUrl, deadline, startAt, reuse, ...kept } = body.request;
  return withoutUndefined({
    ...kept,
    ...withoutUndefined({ model, effort }),
    // An agent's run has one only from an earlier fork.
    system: system ?? (agentVersion === undefined ? kept.system : undefined),
    dedupeKey,
    group,
    lane,
  });
}

async function underVersion(store: Deployment, run: NewRun, asked: string): Promise<NewRun> {
  const { agent, request: old } = run.body;
  if (!agent) throw invalid("agentVersion: the run is no agent's. Give it a new system or model instead.");
  const request = { ...withoutAgent(old, agent), agentVersion: asked === "current" ? undefined : asked };
  const published = await agentFor(store, { request });
  await checkInputs(store, published, request.inputs);
  return withAgent({ ...run, body: { ...run.body, request, takesCurrentTools: true } }, published);
}

export async function fork(
  store: Deployment,
  runRef: string,
  input: ForkOptions,
  trace = submitterTrace(),
): Promise<Submitted> {
  const options = parseInput(forkSchema, withinSize(input ?? {}, MAX_REQUEST_BYTES, "A fork's request"));
  const { atTurn, toolMode, model, effort, system, agentVersion } = options;
  if (toolMode === "live" && options.dedupeKey === undefined)
    throw invalid(
      "dedupeKey: a live fork runs its tools again, so it needs one, by which a resend is told from another.",
    );
  const old = await readAnywhere(store, runRef, WHOLE_RUN);
  checkTurn(old, atTurn);

  const [kept, later] = splitAtTurn(old.journal, atTurn);
  const state = replay(kept);
  const { lacksHistory, ...history } = await earlierOf(store, old);
  const { space, sessionId: session, maxConfidentiality } = old.body.request;
  // The original may have heard more of its conversation after that turn, as a retry does.
  const told = old.journal.map((entry) => (entry.type === "history" && entry.label) || []);
  if (session !== undefined && told.length === 0)
    told.push(await readSessionLabel(store, { space, session }));
  const label = joinLabels(state.label, old.body.inheritedLabel ?? [], ...told);
  if (!fits(label, maxConfidentiality) || !fits(label, await spaceCeiling(store, space)))
    throw new RunleaseError(
      "REFUSED",
      "What the run had seen by that turn no longer fits maxConfidentiality.",
    );

  const { agent, options: agentOptions } = old.body;
  const doubts = await doubtsOf(store, old);
  const plain: NewRun = {
    hash: "",
    form: CURRENT_FORM,
    body: {
      request: changedRequest(old, options),
      agent: agent && { ...agent, given: { ...agent.given, ...withoutUndefined({ model, effort }) } },
      options: agentOptions,
      inheritedLabel: label.length > 0 ? label : undefined,
      inheritedDoubts: doubts,
      fork: {
        ...history,
        toolMode,
        asked: withoutUndefined({ atTurn, toolMode, lacksHistory }),
        recorded: toolMode === "recorded" ? recordedResults(state, later) : undefined,
      },
    },
    files: old.files,
    tags: old.tags,
    setup: old.setup,
    origin: withoutUndefined({
      forkOf: runRef,
      rootAgent: old.fields.rootAgent,
      depth: old.fields.depth,
      trace,
    }),
  };
  const run = agentVersion === undefined ? plain : await underVersion(store, plain, agentVersion);
  // With the version that it resolved to, so that "current" tries each new one.
  run.hash = sha256(canonicalJson({ ...options, forkOf: runRef, agentVersion: run.body.agent?.version }));
  await checkConfidentiality(store, run);
  if (state.model === undefined) return submitRun(store, run);

  // A new version of an agent brings its own model, if it names one.
  const next = model ?? (agentVersion && run.body.request.model) ?? replay(old.journal).model ?? state.model;
  const changedLater = later.some(
    (entry) => entry.type === "start" && (entry.switched ?? entry.retooled)?.thread,
  );
  const isSamePrompt = next === state.model && !(system ?? agentVersion ?? lacksHistory ?? changedLater);
  const switched = {
    isFork: true as const,
    thread: isSamePrompt ? undefined : `${runRef}:${run.hash.slice(0, 16)}`,
  };
  const atMs = store.agreement.nowMs;
  const seam: TimedEntry[] = [
    { type: "start", model: next, form: state.form, label: run.body.inheritedLabel, doubts, switched, atMs },
    { type: "retry", of: runRef, atMs },
  ];
  return submitRun(store, { ...run, journal: [...kept, ...seam] });
}
