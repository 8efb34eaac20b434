import { repeatedKey } from "../journal/unresolved.js";
import type { Activation, StepResult } from "./activation.js";
import type { PlanOf } from "./tool-plan.js";

/** A record shows at most this many questions at once. The others are asked as these are decided. */
const MAX_ASKS = 100;
const MOST_URGENT = ["tool-outcome", "approval"] as const;
/** Of the tools whose results a record says that it waits for. */
const MAX_SHOWN_TOOLS = 10;

export function parkForDecisions(agent: Activation, asks: PlanOf<"ask">[]): StepResult {
  const calls = asks.slice(0, MAX_ASKS).map(({ call, kind }) => {
    // Whoever is asked to approve a repeat must be able to see that it is one.
    const idempotencyKey = call.idempotencyKey ?? repeatedKey(agent.state, call);
    return { callId: call.callId, name: call.name, kind, arguments: call.arguments, idempotencyKey };
  });
  return agent.take({
    type: "park",
    kind: MOST_URGENT.find((kind) => calls.some((call) => call.kind === kind)) ?? "answer",
    calls: calls.map(({ callId, kind }) => ({ callId, kind })),
    timeoutMs: agent.run.limits.approvalTimeoutMs,
    entries: [{ type: "ask", calls, doubts: asks.find(({ doubts }) => doubts)?.doubts }],
  });
}

/** The model's next turn needs all the calls, so sleeps need no timer until the results are in. */
export function parkForWaits(agent: Activation, waits: PlanOf<"await">[]): StepResult {
  const results = waits.filter(({ kind }) => kind === "result");
  const times = (results.length > 0 ? results : waits).flatMap(({ untilMs }) => untilMs ?? []);
  if (results.length === 0)
    return agent.take({ type: "park", kind: "timer", untilMs: Math.max(...times), entries: [] });
  const awaitedTools = [...new Set(results.map(({ call }) => call.name))].slice(0, MAX_SHOWN_TOOLS).join();
  return agent.take({
    type: "park",
    kind: "result",
    untilMs: times.length > 0 ? Math.min(...times) : undefined,
    awaitedTools,
    entries: [],
  });
}
