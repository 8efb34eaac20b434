import type { DecisionKind, DescendantCall, ResultEntry, ToolDefinition } from "@runlease/contract";
import { shorten } from "@runlease/contract";
import type { CallState } from "../journal/state.js";
import { asDoubts, joinDoubts, repeatedKey } from "../journal/unresolved.js";
import type { Activation } from "./activation.js";
import { screened } from "./inbox.js";
import type { Child } from "./ports.js";
import { childRequest, childResult, SPAWN_AGENT } from "./spawn.js";
import type { AgentTool, Share, ToolCaller } from "./tools.js";

/** What is to be done about one unanswered call. */
export type ToolPlan = { call: CallState } & (
  | { type: "answer"; result: ResultEntry }
  | { type: "run"; tool: AgentTool; idempotencyKey: string }
  | { type: "spawn"; child: Child }
  | { type: "ask"; kind: DecisionKind; doubts?: DescendantCall[] }
  | { type: "crowded"; share: Share }
  | { type: "await-child" | "lacking" }
);

export const notice = (callId: string, content: string, unresolved?: boolean): ResultEntry => ({
  type: "result",
  callId,
  content,
  isError: true,
  notice: true,
  unresolved,
});

const refuse = (call: CallState, why: string, unresolved?: boolean): ToolPlan => ({
  type: "answer",
  call,
  result: notice(call.callId, why.toWellFormed(), unresolved),
});

export function callerOf({ run: { runRef, request } }: Activation): ToolCaller {
  return { runRef, space: request.space, userId: request.userId, context: request.context ?? {} };
}

/** One write starts at most this many children, and the next step the rest. */
const MAX_SPAWNS = 25;

/** Nothing tells what an erased child had done. Starting it afresh could repeat that, so it follows its tools' rule. */
function planErasedChild(agent: Activation, call: CallState, childRef: string): ToolPlan {
  const doubts = agent.run.unresolvedBelow;
  const asksFirst = ({ name }: ToolDefinition) =>
    name !== SPAWN_AGENT.name && (agent.host.tools.get(name)?.onCrash ?? "ask") === "ask";
  if (agent.setup.tools.some(asksFirst)) {
    return { type: "ask", call: { ...call, idempotencyKey: childRef }, kind: "tool-outcome", doubts };
  }
  return { type: "answer", call, result: { ...childResult(call.callId, childRef, undefined), doubts } };
}

async function planChild(agent: Activation, call: CallState, siblings: number): Promise<ToolPlan> {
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
    if (repeatedKey(state, call)) return { type: "ask", call, kind: "approval" };
  }
  const parentTools = agent.setup.tools.map(({ name }) => name);
  const request = childRequest(agent.run, agent.state, call, { parentTools, siblings });
  if (typeof request === "string") return refuse(call, request);
  const child = {
    childRef: agent.lookups.newRef(),
    request,
    inheritedLabel: state.label,
    inheritedDoubts: joinDoubts(state.doubts, asDoubts(state.unresolved)),
    retryOf: old?.runRef,
  };
  return { type: "spawn", call, child };
}

function planInterrupted(call: CallState, tool: AgentTool, idempotencyKey: string): ToolPlan {
  if (call.approved || tool.onCrash === "retry") return { type: "run", call, tool, idempotencyKey };
  if (tool.onCrash === "ask") return { type: "ask", call, kind: "tool-outcome" };
  return refuse(call, "This call was interrupted. Its outcome is unknown: it may have had its effect.", true);
}

async function planTool(agent: Activation, call: CallState): Promise<ToolPlan> {
  const { state, run } = agent;
  if (call.asked) return { type: "ask", call, kind: call.asked };
  const tool = agent.host.tools.get(call.name);
  if (!tool) return { type: "lacking", call };
  if (call.idempotencyKey) return planInterrupted(call, tool, call.idempotencyKey);

  const check = await tool.check(call.arguments, callerOf(agent));
  if (!check.ok)
    return "busy" in check ? { type: "crowded", call, share: check.busy } : refuse(call, check.problem);
  // Asking again for a call of unknown outcome is a repeat of it, under its key and its tool's rule.
  const repeated = repeatedKey(state, call);
  const needsApproval = check.needsApproval || (repeated && tool.onCrash === "ask");
  if (needsApproval && !call.approved) return { type: "ask", call, kind: "approval" };
  const idempotencyKey = repeated ?? `${run.runRef}-${state.turns}-${state.calls.indexOf(call)}`;
  return { type: "run", call, tool, idempotencyKey };
}

export async function planTools(agent: Activation): Promise<ToolPlan[]> {
  const open = agent.state.calls.filter((call) => !call.result);
  const isOffered = ({ name }: CallState) => agent.setup.tools.some((tool) => tool.name === name);
  const isSpawn = (call: CallState) => call.name === SPAWN_AGENT.name && isOffered(call);
  const plans = await Promise.all(
    open
      .filter((call) => !isSpawn(call))
      .map((call) =>
        isOffered(call)
          ? planTool(agent, call)
          : refuse(call, `There is no tool named "${shorten(call.name, 80)}".`),
      ),
  );
  const spawns: CallState[] = [];
  for (const call of open.filter(isSpawn)) {
    if (spawns.length === MAX_SPAWNS) break;
    const plan = await planChild(agent, call, spawns.filter(({ childRef }) => !childRef).length);
    if (plan.type === "spawn") spawns.push(call);
    plans.push(plan);
  }
  return plans;
}
