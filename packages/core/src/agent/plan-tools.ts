import type { DecisionKind, ResultEntry } from "@runlease/contract";
import { shorten } from "@runlease/contract";
import type { CallState } from "../journal/state.js";
import { repeatedKey } from "../journal/state.js";
import type { Activation } from "./activation.js";
import { screened } from "./inbox.js";
import type { Child } from "./ports.js";
import { childRequest, childResult, SPAWN_AGENT } from "./spawn.js";
import type { AgentTool, ToolCaller } from "./tools.js";

/** What is to be done about one unanswered call. */
export type ToolPlan = { call: CallState } & (
  | { type: "answer"; result: ResultEntry }
  | { type: "run"; tool: AgentTool; idempotencyKey: string }
  | { type: "spawn"; child: Child }
  | { type: "ask"; kind: DecisionKind }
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

async function planChild(agent: Activation, call: CallState, siblings: number): Promise<ToolPlan> {
  const { callId, childRef: retryOf } = call;
  if (retryOf && !call.inheritedChild) return { type: "await-child", call };
  if (retryOf) {
    const old = await agent.lookups.child(retryOf);
    if (!old || old.state === "completed") {
      return { type: "answer", call, result: await screened(agent, childResult(callId, retryOf, old)) };
    }
  }
  const parentTools = agent.setup.tools.map(({ name }) => name);
  const request = childRequest(agent.run, agent.state, call, { parentTools, siblings });
  if (typeof request === "string") return refuse(call, request);
  const child = { childRef: agent.lookups.newRef(), request, inheritedLabel: agent.state.label, retryOf };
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
  if (!check.ok) return refuse(call, check.problem);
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
  for (const call of open.filter(isSpawn)) {
    const siblings = plans.filter((plan) => plan.type === "spawn" && !plan.child.retryOf).length;
    plans.push(await planChild(agent, call, siblings));
  }
  return plans;
}
