import type { CallState } from "../journal/agent-state.js";
import { isUntouched } from "../journal/calls.js";
import { exactDigest } from "../journal/forked.js";
import { repeatedKey } from "../journal/unresolved.js";
import type { Activation } from "./activation.js";
import { screened } from "./inbox.js";
import type { ToolPlan } from "./tool-plan.js";

/** In a fork, the calls that get a result of the original's. Each result is given once. */
export async function planRecorded(agent: Activation, calls: CallState[]): Promise<ToolPlan[]> {
  const { recorded = [] } = agent.run.fork ?? {};
  const given = new Set(agent.state.replayed);
  const plans: ToolPlan[] = [];
  for (const call of calls.filter((each) => isUntouched(each) && !each.asked && !each.approved)) {
    const wanted = exactDigest(call);
    const at = recorded.findIndex(({ digest }, place) => digest === wanted && !given.has(place));
    if (!recorded[at]) continue;
    given.add(at);
    const { digest, ...outcome } = recorded[at];
    const result = await screened(agent, { type: "result", callId: call.callId, ...outcome });
    plans.push({ type: "answer", call, result: { ...result, recorded: at } });
  }
  return plans;
}

/** Whether a fork needs a person's approval to make this call, whatever the tool's own rules are. */
export const forkMustAsk = ({ run: { fork }, state }: Activation, call: CallState) =>
  fork !== undefined && (fork.toolMode === "recorded" || repeatedKey(state, call) !== undefined);
