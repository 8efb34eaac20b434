import type { PendingCall, RunRecord, WaitingKind } from "@runlease/contract";
import { citationText, shorten, usageLine } from "@runlease/contract";
import { ago, cellText, details } from "./table.js";

export const SIMULATED_NOTE = "This result is simulated: no model was called.";

const WAITING_FOR: Record<WaitingKind, string> = {
  approval: "a person's approval",
  "tool-outcome": "a person to say what became of an interrupted call",
  answer: "a person's answer",
  result: "the result of a deferred tool",
  timer: "its time to go on",
  batch: "the provider's batch that holds its next turn",
  children: "its sub-agents",
  retry: "its next attempt",
  provider: "the provider",
  budget: "room in a budget",
  space: "its space, which is paused or at its maxConcurrent",
  session: "an earlier run of its session",
  worker: "a worker that has its tools",
  capacity: "its turn at a busy MCP server, a slow check, the fetching of large runs, or room in Redis",
};

export function waitingText({ waitingFor }: RunRecord) {
  if (!waitingFor) return undefined;
  const { kind, tools, until } = waitingFor;
  return `${WAITING_FOR[kind] ?? kind}${tools ? ` (${tools.join(", ")})` : ""}${until ? `, until ${until}` : ""}`;
}

export const stateText = ({ state, waitingFor, errorCode }: RunRecord) => {
  const why = waitingFor?.kind ?? (state === "failed" && errorCode);
  return why ? `${state} (${why})` : state;
};

export const resultText = ({ result }: RunRecord, indent?: number) =>
  typeof result === "string" ? result : JSON.stringify(result, null, indent);

/** Safe to paste into a shell. */
export const shellWord = (text: string) =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : cellText(`'${text.replaceAll("'", "'\\''")}'`);

/** The arguments are never cut, since they are what a person decides on. */
export const callText = ({ name, arguments: args }: Pick<PendingCall, "name" | "arguments">) =>
  cellText(`${name} ${JSON.stringify(args)}`);

function decisionText(runRef: string, call: PendingCall) {
  // With the time, a command that is repeated cannot answer a later question about the same call.
  const ids = `${runRef} ${shellWord(call.callId)} --requested-at ${call.requestedAt}`;
  const warning = `It may or may not have had its effect already. Its idempotency key is ${call.idempotencyKey}.`;
  const choices = {
    approval: [`runlease approve ${ids}`, `runlease deny ${ids}`],
    answer: [`To answer:  runlease resolve ${ids} --result JSON`, `To decline: runlease deny ${ids}`],
    "tool-outcome": [
      `If it did:     runlease resolve ${ids} --result JSON`,
      `To run again:  runlease approve ${ids}`,
      `To go without: runlease deny ${ids}`,
    ],
  }[call.kind];
  return [callText(call), ...(call.idempotencyKey ? [warning] : []), ...choices].join("\n  ");
}

export const pendingText = ({ runRef, waitingFor }: RunRecord) =>
  (waitingFor?.calls ?? []).map((call) => decisionText(runRef, call));

export const unresolvedText = ({ unresolvedCalls = [] }: RunRecord) =>
  unresolvedCalls.map((call) => `This call may or may not have had its effect: ${callText(call)}`);

export const citationsText = ({ citations = [] }: RunRecord) =>
  citations.map((citation) => cellText(`Cites ${citationText(citation)}`));

export function runDetails(run: RunRecord): string {
  const tags = [...Object.entries(run.tags ?? {}).map((tag) => tag.join(":")), ...(run.otherTags ?? [])];
  const fields = details({
    Run: run.runRef,
    State: stateText(run),
    "Waiting for": waitingText(run),
    "Cancel asked": run.outcome ? undefined : run.cancelRequestedAt,
    Error: run.error,
    Agent: run.agent && `${run.agent}, version ${run.agentVersion}`,
    Task: shorten(run.task, 200),
    Space: run.space,
    Lane: run.request.lane === "batch" ? run.lane : undefined,
    Group: run.group,
    Session: run.sessionId,
    User: run.userId,
    Tags: tags.join(", ") || undefined,
    "Stored task": run.taskId && `${run.taskId}@${run.taskVersion}`,
    Parent: run.parentRef,
    "Retry of": run.retryOf,
    "Retried as": run.retriedAs,
    "Fork of": run.fork && `${run.forkOf}, at turn ${run.fork.atTurn}, with ${run.fork.toolMode} tools`,
    Submitted: `${run.submittedAt} (${ago(run.submittedAt)})`,
    Finished: run.finishedAt,
    Kept: run.isArchived ? "in the archive" : undefined,
    Worker: run.claim?.runner,
    Model: run.simulated ? `${run.model} (simulated: no model was called)` : run.model,
    "Answered by": run.models?.some((model) => model !== run.model) ? run.models.join(", ") : undefined,
    Attempts: run.attempts,
    Turns: run.modelTurns,
    "Tool calls": run.toolCalls,
    Compactions: run.compactions || undefined,
    Usage: usageLine(run.usage),
  });
  const result = run.state === "completed" ? [resultText(run, 2), ...citationsText(run)] : [];
  return [fields, ...pendingText(run), ...unresolvedText(run), ...result].join("\n\n");
}
