import { shorten } from "@runlease/contract";
import type { CallState } from "../journal/agent-state.js";
import { repeatedKey } from "../journal/unresolved.js";
import type { Activation } from "./activation.js";
import { planChild } from "./plan-children.js";
import { forkMustAsk, planRecorded } from "./plan-recorded.js";
import { planBuiltIn, planDeferred } from "./plan-waits.js";
import { SPAWN_AGENT } from "./spawn.js";
import type { ToolPlan } from "./tool-plan.js";
import { newKey, refuse } from "./tool-plan.js";
import type { AgentTool, ToolCaller } from "./tools.js";

export function callerOf({ run: { runRef, request } }: Activation): ToolCaller {
  return { runRef, space: request.space, userId: request.userId, context: request.context ?? {} };
}

/** One write starts at most this many children, and the next step the rest. */
const MAX_SPAWNS = 25;

function planInterrupted(call: CallState, tool: AgentTool, idempotencyKey: string): ToolPlan {
  const onCrash = call.isRetooled ? "ask" : tool.onCrash;
  if (call.approved || onCrash === "retry") return { type: "run", call, tool, idempotencyKey };
  if (onCrash === "ask") return { type: "ask", call, kind: "tool-outcome" };
  return refuse(call, "This call was interrupted. Its outcome is unknown: it may have had its effect.", true);
}

async function planOwnTool(agent: Activation, call: CallState): Promise<ToolPlan> {
  if (call.asked) return { type: "ask", call, kind: call.asked };
  const tool = agent.toolFor(call.name);
  if (!tool) return { type: "lacking", call };
  if (call.idempotencyKey) return planInterrupted(call, tool, call.idempotencyKey);

  const check = await tool.check(call.arguments, callerOf(agent));
  if (!check.ok)
    return "busy" in check ? { type: "crowded", call, share: check.busy } : refuse(call, check.problem);
  // Asking again for a call of unknown outcome is a repeat of it, under its key and its tool's rule.
  const repeated = repeatedKey(agent.state, call);
  // There is one token for a key, which a fork must not take from a run that waits for its result.
  if (repeated && tool.deferred && agent.run.fork && (await agent.lookups.isAwaitedElsewhere(repeated)))
    return refuse(
      call,
      "This call was not made: the run that this one is a fork of is waiting for its result.",
    );
  const needsApproval =
    check.needsApproval ||
    call.isRetooled ||
    (repeated && tool.onCrash === "ask") ||
    forkMustAsk(agent, call);
  if (needsApproval && !call.approved) return { type: "ask", call, kind: "approval" };
  return { type: "run", call, tool, idempotencyKey: repeated ?? newKey(agent, call) };
}

async function planTool(agent: Activation, call: CallState): Promise<ToolPlan> {
  if (agent.setup.builtIn?.includes(call.name)) return planBuiltIn(agent, call);
  const plan =
    (call.completion && (await planDeferred(agent, call, call.completion))) ||
    (await planOwnTool(agent, call));
  if (plan.type !== "run" || !plan.tool.deferred) return plan;
  // A service that honours the key starts nothing the second time, and answers to the token that it got first.
  return { ...plan, token: await agent.lookups.tokenFor(plan.idempotencyKey) };
}

export async function planTools(agent: Activation): Promise<ToolPlan[]> {
  const unanswered = agent.state.calls.filter((call) => !call.result);
  const isOffered = ({ name }: CallState) => agent.setup.tools.some((tool) => tool.name === name);
  const recorded = agent.run.fork ? await planRecorded(agent, unanswered.filter(isOffered)) : [];
  const open = unanswered.filter((call) => !recorded.some((plan) => plan.call === call));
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
  return [...recorded, ...plans];
}
