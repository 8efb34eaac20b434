import type { Entry } from "@runlease/contract";
import { apply } from "../journal/state.js";
import { tokenDigest, withoutToken } from "../request/completion-token.js";
import type { Activation, StepResult } from "./activation.js";
import { screened } from "./inbox.js";
import { parkForDecisions, parkForWaits } from "./park-for-calls.js";
import { callerOf, planTools } from "./plan-tools.js";
import type { PlanOf, ToolPlan } from "./tool-plan.js";
import { notice } from "./tool-plan.js";

/** A call that its tool's server has room for. */
type Admitted = PlanOf<"run"> & { release(): void };

function admit({ journal }: Activation, plan: PlanOf<"run">): Admitted[] {
  const { share } = plan.tool;
  const release = share ? share.take() : () => {};
  if (share?.hasRoom) journal.offer(share.name);
  return release ? [{ release, ...plan }] : [];
}

/** Journals the result as it arrives. Returns false if there is none, so that the tool's `onCrash` applies. */
async function execute(
  agent: Activation,
  { call, tool, idempotencyKey, token, release }: Admitted,
): Promise<boolean> {
  const { callId } = call;
  const outcome = await tool.run(call.arguments, {
    idempotencyKey,
    signal: agent.lease.signal,
    ...(token && { completionToken: token }),
    ...callerOf(agent),
  });
  release();
  if (tool.share) agent.journal.offer(tool.share.name);
  if (outcome.kind === "interrupted") return false;
  if (token) {
    const completion = tokenDigest(token);
    const hasStarted = outcome.kind === "result" && !outcome.isError;
    // An outcome that has come already says more than a failure to start. Once the token is withdrawn, none can.
    if (!hasStarted) await agent.journal.withdraw(completion);
    if (hasStarted || (await agent.lookups.completion(completion))?.outcome) {
      const awaits = { kind: "result", label: tool.label.length > 0 ? tool.label : undefined } as const;
      agent.journal.append({ type: "intent", callId, idempotencyKey, completion, awaits });
      return true;
    }
  }
  if (outcome.kind === "timeout") {
    const text = `The tool timed out after ${outcome.timeoutMs} ms. It may or may not have had its effect.`;
    agent.journal.append(notice(callId, text, tool.onCrash !== "retry" || undefined));
  } else {
    const { content, isError } = outcome;
    const result = {
      type: "result" as const,
      callId,
      content: token ? withoutToken(content, token) : content,
      isError: isError || undefined,
      label: tool.label,
      // That a second try failed says nothing of what the first one did.
      unresolved: (isError && call.idempotencyKey !== undefined && tool.onCrash !== "retry") || undefined,
    };
    agent.journal.append(await screened(agent, result));
  }
  return true;
}

async function act(agent: Activation, runs: Admitted[], spawns: PlanOf<"spawn">[]): StepResult {
  const entries: Entry[] = [
    ...runs.map(
      ({ call, idempotencyKey, token }): Entry => ({
        type: "intent",
        callId: call.callId,
        idempotencyKey,
        completion: token && tokenDigest(token),
      }),
    ),
    ...spawns.map(
      ({ call, child }): Entry => ({ type: "spawn", callId: call.callId, childRef: child.childRef }),
    ),
  ];
  const { toolCalls } = entries.reduce(apply, agent.state);
  const exit = await agent.take({
    type: "act",
    entries,
    toolCalls,
    children: spawns.map(({ child }) => child),
    handovers: runs.flatMap(({ call, tool, idempotencyKey, token }) =>
      token ? { callId: call.callId, idempotencyKey, token, timeoutMs: tool.deferred?.timeoutMs } : [],
    ),
  });
  if (exit) return exit;
  if (!agent.lease.isLive()) return { kind: "lost" };

  const answered = await Promise.all(runs.map((plan) => execute(agent, plan)));
  const dropped = runs.find(({ tool }, index) => !answered[index] && tool.onCrash === "retry");
  if (!dropped || agent.lease.signal.aborted) return undefined;
  // Its server died. Running it again at once could go on for ever, so that costs an attempt.
  const message = `The tool "${dropped.call.name}" was interrupted before it answered.`;
  agent.journal.append({ type: "fault", cause: "tool_interrupted", message });
  return agent.retryLater();
}

/** Does what can be done now about the last turn's calls, all at once, and parks if the rest must wait. */
export async function runTools(agent: Activation): StepResult {
  const plans = await planTools(agent);
  const of = <Type extends ToolPlan["type"]>(type: Type) =>
    plans.filter((plan): plan is ToolPlan & PlanOf<Type> => plan.type === type);

  for (const { result } of of("answer")) agent.journal.append(result);
  for (const { intent } of of("await")) if (intent) agent.journal.append(intent);
  if (of("lacking").length > 0) {
    const needing = plans.filter(
      ({ type, call }) =>
        type === "lacking" || (type !== "answer" && type !== "await" && agent.toolFor(call.name)),
    );
    return agent.parkForTools(needing.map(({ call }) => call.name));
  }
  if (agent.lease.windDown.aborted || agent.state.calls.length === 0) return undefined;

  const [runs, spawns, asks] = [of("run"), of("spawn"), of("ask")];
  const admitted = runs.flatMap((plan) => admit(agent, plan));
  try {
    if (admitted.length + spawns.length > 0) return await act(agent, admitted, spawns);
  } finally {
    for (const { release } of admitted) release();
  }
  const busy = runs[0]?.tool.share ?? of("crowded")[0]?.share;
  if (busy) return agent.waitFor("capacity", busy.name);
  if (asks.length > 0) return parkForDecisions(agent, asks);
  if (of("await-child").length === 0) return parkForWaits(agent, of("await"));
  return agent.take({ type: "park", kind: "children", entries: [] });
}
