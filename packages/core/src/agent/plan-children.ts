import type { ToolDefinition } from "@runlease/contract";
import type { CallState } from "../journal/agent-state.js";
import { asDoubts, joinDoubts, repeatedKey } from "../journal/unresolved.js";
import type { Activation } from "./activation.js";
import { childWork } from "./child-work.js";
import { screened } from "./inbox.js";
import { forkMustAsk } from "./plan-recorded.js";
import { childResult, SPAWN_AGENT } from "./spawn.js";
import type { ToolPlan } from "./tool-plan.js";
import { refuse } from "./tool-plan.js";

/** Nothing tells what an erased child had done. Starting it afresh could repeat that, so it follows its tools' rule. */
function planErasedChild(agent: Activation, call: CallState, childRef: string): ToolPlan {
  const doubts = agent.run.unresolvedBelow;
  const asksFirst = ({ name }: ToolDefinition) =>
    name !== SPAWN_AGENT.name &&
    !agent.setup.builtIn?.includes(name) &&
    (agent.host.tools.get(name)?.onCrash ?? "ask") === "ask";
  // A named sub-agent has tools of its own.
  if (agent.setup.subAgents || agent.setup.tools.some(asksFirst)) {
    return { type: "ask", call: { ...call, idempotencyKey: childRef }, kind: "tool-outcome", doubts };
  }
  return { type: "answer", call, result: { ...childResult(call.callId, childRef, undefined), doubts } };
}

export async function planChild(agent: Activation, call: CallState, siblings: number): Promise<ToolPlan> {
  const { state } = agent;
  const { callId, childRef } = call;
  if (call.asked) return { type: "ask", call, kind: call.asked };
  if (childRef && !call.inheritedChild) return { type: "await-child", call };
  const old = childRef ? await agent.lookups.child(childRef) : undefined;
  if (childRef && old?.state === "completed") {
    return { type: "answer", call, result: await screened(agent, childResult(callId, childRef, old)) };
  }
  if (!old && !call.approved) {
    if (childRef) return planErasedChild(agent, call, childRef);
    if (repeatedKey(state, call) || forkMustAsk(agent, call)) return { type: "ask", call, kind: "approval" };
  }
  const work = await childWork(agent, call, { siblings, isTakenUp: old !== undefined });
  if (!work) return { type: "crowded", call, share: agent.host.checker.slowShare };
  if (typeof work === "string") {
    // A child that cannot go on has still done what it did.
    return old ? { type: "answer", call, result: childResult(callId, old.runRef, old) } : refuse(call, work);
  }
  const child = {
    ...work,
    childRef: agent.lookups.newRef(),
    takesCurrentTools: old && agent.run.takesCurrentTools,
    inheritedLabel: state.label,
    inheritedDoubts: joinDoubts(state.doubts, asDoubts(state.unresolved)),
    fork: agent.run.fork && { toolMode: agent.run.fork.toolMode },
    retryOf: old?.runRef,
  };
  return { type: "spawn", call, child };
}
