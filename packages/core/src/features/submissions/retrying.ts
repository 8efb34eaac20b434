import type { RetryOptions } from "@runlease/contract";
import {
  CURRENT_FORM,
  invalid,
  isTerminal,
  limitsSchema,
  loweredLimits,
  parseInput,
  RunleaseError,
  retrySchema,
} from "@runlease/contract";
import type { PinnedAgent } from "../../agent/ports.js";
import { isToRetool } from "../../agent/setup.js";
import { withAgent, withoutAgent } from "../../engine/runs/agent-runs.js";
import { cancelRun } from "../../engine/runs/control-runs.js";
import type { NewRun } from "../../engine/runs/new-run.js";
import { succeeding } from "../../engine/runs/new-run.js";
import type { RunWithJournal } from "../../engine/runs/read-runs.js";
import { readRun, WHOLE_RUN } from "../../engine/runs/read-runs.js";
import type { Submitted } from "../../engine/runs/submit-runs.js";
import { submitRun } from "../../engine/runs/submit-runs.js";
import { submitterTrace } from "../../engine/runs/traceparent.js";
import { replay } from "../../journal/state.js";
import { findAgent } from "../agents/stored-agents.js";
import { unlessArchived } from "../archive/anywhere.js";
import type { Deployment } from "../callbacks/deployment.js";
import { waitForRun } from "../reading/following.js";
import { checkConfidentiality } from "./submitting.js";
import { agentFor, checkInputs, checkOverrides, checkSessionReach } from "./to-agents.js";

const STOPPING_MS = 10_000;

function checkRetriable({ runRef, fields }: RunWithJournal, isFresh: boolean) {
  const conflict = (why: string) => new RunleaseError("CONFLICT", `${runRef} ${why}`);
  if (!isTerminal(fields.state)) throw conflict("has not finished. Wait for it, or cancel it first.");
  if (fields.parent)
    throw conflict("is a child run. Retry its root, which takes up its unfinished children.");
  if (fields.state === "completed" && !isFresh)
    throw conflict('completed. To run it again, set "fresh": true.');
}

/**
 * An agent's run under its limits as they are now, which a retry can lower and never pass. A fresh one also gets the
 * current version, unless the request named one.
 */
async function underAgent(
  store: Deployment,
  run: NewRun,
  pinned: PinnedAgent,
  { limits, fresh }: RetryOptions,
): Promise<NewRun> {
  const { request: old } = run.body;
  const request = { ...withoutAgent(old, pinned), limits: { ...pinned.given.limits, ...limits } };
  if (fresh && run.body.reach) checkOverrides(request);
  const asked = { ...run, body: { ...run.body, request } };
  const current = fresh
    ? await agentFor(store, asked.body)
    : await findAgent(store, pinned.name, old.agentVersion);
  const next = current
    ? withAgent(asked, current)
    : {
        ...run,
        body: {
          ...run.body,
          request: { ...old, limits: loweredLimits(limits, { limits: old.limits ?? {} }) },
        },
      };
  if (current && fresh) await checkInputs(store, current, request.inputs);
  const got = next.body.request.limits ?? {};
  const raised = limitsSchema
    .keyof()
    .options.find((name) => limits?.[name] !== undefined && limits[name] !== (got[name] ?? false));
  if (!raised) return next;
  throw invalid(
    `limits.${raised}: the agent "${pinned.name}" allows at most ${got[raised] ?? false}. Raise that in its definition, deploy, and retry.`,
  );
}

/** An older worker would not leave out the other model's thinking, so the run goes where none looks. */
function withModel(run: NewRun, model: string): NewRun {
  const { body, journal = [], retryOf } = run;
  const agent = body.agent && { ...body.agent, given: { ...body.agent.given, model } };
  const next = { ...run, body: { ...body, agent, request: { ...body.request, model } } };
  const state = replay(journal);
  if ((state.model ?? model) === model) return next;
  const switched = { thread: `${retryOf}:${model}` };
  const atMs = journal.at(-1)?.atMs ?? 0;
  return {
    ...next,
    form: CURRENT_FORM,
    journal: [...journal, { type: "start", model, form: state.form, switched, atMs }],
  };
}

export async function retry(
  store: Deployment,
  runRef: string,
  input: RetryOptions = {},
  { trace = submitterTrace(), group, reach }: { trace?: string; group?: string; reach?: string[] } = {},
): Promise<Submitted> {
  const options = parseInput(retrySchema, input);
  const { limits, deadline, lane, model, toolVersions, fresh = false } = options;
  if (reach) checkOverrides({ model });
  let old = await readRun(store, runRef, WHOLE_RUN).catch(unlessArchived(store, runRef));
  // A run that waits for a version which is gone would otherwise have to be cancelled by hand first.
  const isToCancel = toolVersions && old.fields.waiting === "worker" && !old.fields.parent;
  if (!isToCancel) checkRetriable(old, fresh);
  const { request, agent } = old.body;
  const isDeadlineAhead =
    request.deadline !== undefined && Date.parse(request.deadline) > store.agreement.nowMs;
  const changed = {
    group: group ?? request.group,
    limits: limits && !agent ? { ...request.limits, ...limits } : request.limits,
    deadline: deadline ?? (isDeadlineAhead ? request.deadline : undefined),
    lane: lane ?? (request.lane && old.record.lane),
  };
  const { hash, task, taskVersion, source, forkOf } = old.fields;
  const plain: NewRun = {
    hash,
    form: CURRENT_FORM,
    body: {
      ...old.body,
      request: { ...request, ...changed },
      reach,
      takesCurrentTools:
        toolVersions || (!fresh && isToRetool({ ...old.body, journal: old.journal })) ? true : undefined,
    },
    files: old.files,
    origin: { task, taskVersion, source, forkOf, trace: trace ?? old.fields.trace },
  };
  const run = agent ? await underAgent(store, plain, agent, options) : plain;
  await checkSessionReach(store, run.body);
  await checkConfidentiality(store, run);
  if (isToCancel) {
    const { cancelRequestedAt } = await cancelRun(store, runRef, "worker");
    // Its children may be on workers, which need a moment to stop.
    if (cancelRequestedAt && !(await waitForRun(store, runRef, { timeoutMs: STOPPING_MS })).outcome) {
      throw new RunleaseError(
        "UNAVAILABLE",
        `${runRef} is cancelled, and its sub-agents are still stopping. Send the retry again.`,
      );
    }
    old = await readRun(store, runRef, WHOLE_RUN);
    checkRetriable(old, fresh);
  }
  const next = succeeding(old, run, fresh);
  return submitRun(store, model === undefined ? next : withModel(next, model));
}
