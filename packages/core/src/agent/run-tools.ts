import type { Entry } from "@runlease/contract";
import { apply } from "../journal/state.js";
import { repeatedKey } from "../journal/unresolved.js";
import type { Activation, StepResult } from "./activation.js";
import { screened } from "./inbox.js";
import type { ToolPlan } from "./plan-tools.js";
import { callerOf, notice, planTools } from "./plan-tools.js";

type PlanOf<Type> = Extract<ToolPlan, { type: Type }>;

/** A call that its tool's server has room for. */
type Admitted = PlanOf<"run"> & { release(): void };

/** A record shows at most this many questions at once. The others are asked as these are decided. */
const MAX_ASKS = 100;

function admit({ journal }: Activation, plan: PlanOf<"run">): Admitted[] {
  const { share } = plan.tool;
  const release = share ? share.take() : () => {};
  if (share?.hasRoom) journal.offer(share.name);
  return release ? [{ release, ...plan }] : [];
}

/** Journals the result as it arrives. Returns false if there is none, so that the tool's `onCrash` applies. */
async function execute(
  agent: Activation,
  { call, tool, idempotencyKey, release }: Admitted,
): Promise<boolean> {
  const { callId } = call;
  const outcome = await tool.run(call.arguments, {
    idempotencyKey,
    signal: agent.lease.signal,
    ...callerOf(agent),
  });
  release();
  if (tool.share) agent.journal.offer(tool.share.name);
  if (outcome.kind === "interrupted") return false;
  if (outcome.kind === "timeout") {
    const text = `The tool timed out after ${outcome.timeoutMs} ms. It may or may not have had its effect.`;
    agent.journal.append(notice(callId, text, tool.onCrash !== "retry" || undefined));
  } else {
    const { content, isError } = outcome;
    const result = {
      type: "result" as const,
      callId,
      content,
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
      ({ call, idempotencyKey }): Entry => ({ type: "intent", callId: call.callId, idempotencyKey }),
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

function parkForDecisions(agent: Activation, asks: PlanOf<"ask">[]): StepResult {
  const calls = asks.slice(0, MAX_ASKS).map(({ call, kind }) => {
    // Whoever is asked to approve a repeat must be able to see that it is one.
    const idempotencyKey = call.idempotencyKey ?? repeatedKey(agent.state, call);
    return { callId: call.callId, name: call.name, kind, arguments: call.arguments, idempotencyKey };
  });
  return agent.take({
    type: "park",
    kind: calls.some(({ kind }) => kind === "tool-outcome") ? "tool-outcome" : "approval",
    calls: calls.map(({ callId, kind }) => ({ callId, kind })),
    timeoutMs: agent.run.limits.approvalTimeoutMs,
    entries: [{ type: "ask", calls, doubts: asks.find(({ doubts }) => doubts)?.doubts }],
  });
}

/** Does what can be done now about the last turn's calls, all at once, and parks if the rest must wait. */
export async function runTools(agent: Activation): StepResult {
  const plans = await planTools(agent);
  const of = <Type extends ToolPlan["type"]>(type: Type) =>
    plans.filter((plan): plan is ToolPlan & PlanOf<Type> => plan.type === type);

  if (plans.some(({ type }) => type === "lacking")) {
    const needing = plans.filter(({ type, call }) => type === "lacking" || agent.host.tools.has(call.name));
    return agent.parkForTools(needing.map(({ call }) => call.name));
  }
  for (const { result } of of("answer")) agent.journal.append(result);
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
  return agent.take({ type: "park", kind: "children", entries: [] });
}
