import type { Json, Limits, PublishedAgent } from "@runlease/contract";
import {
  anyJson,
  effectiveLimits,
  jsonObject,
  messageOf,
  parseInput,
  permitsOvershoot,
  shorten,
  textSchema,
  withoutUndefined,
} from "@runlease/contract";
import { z } from "zod";
import type { CallState } from "../journal/agent-state.js";
import { parseRequest } from "../request/parse-request.js";
import { readArguments } from "../schema/arguments.js";
import type { Activation } from "./activation.js";
import { faultsIfRoom } from "./checking.js";
import type { Child, ClaimedRun } from "./ports.js";
import { toolNames } from "./setup.js";
import { SPAWN_AGENT } from "./spawn.js";

type Work = Pick<Child, "request" | "agent" | "system" | "options" | "treeBudget">;

const BUDGETS = ["maxCostUsd", "maxTotalTokens"] as const;
const ANY_TASK = "Do your part with the inputs that you are given.";

const taskSchema = z.strictObject({
  task: textSchema,
  inputs: jsonObject.optional(),
  resultSchema: anyJson.optional(),
  tools: z.array(z.string()).optional(),
});

const namedSchema = z.strictObject({
  agent: z.string(),
  inputs: jsonObject.optional(),
  task: textSchema.optional(),
});

function inheritedFields({ run: { runRef, request }, lane }: Activation, { callId }: CallState) {
  const { space, piece, userId, context, maxConfidentiality, priority, pool } = request;
  return {
    space,
    piece,
    userId,
    context,
    maxConfidentiality,
    priority,
    pool,
    lane,
    dedupeKey: `${runRef}:${callId}`,
  };
}

function taskWork(parent: Activation, call: CallState, args: Json): Work | string {
  const { run, state, setup } = parent;
  const parentTools = toolNames(setup);
  const { tools = parentTools, ...work } = parseInput(taskSchema, args);
  const extra = tools.filter((name) => !parentTools.includes(name));
  if (extra.length > 0) return `A sub-agent can have only your own tools, and you lack: ${extra.join(", ")}.`;
  const { system, effort } = run.request;
  const request = parseRequest({
    ...work,
    ...inheritedFields(parent, call),
    system,
    effort,
    tools,
    model: state.model,
    limits: run.limits,
  });
  return { request, system: run.rootAgent && setup.system, options: run.options, treeBudget: run.treeBudget };
}

/** A named sub-agent has its own limits, but for those that hold a whole tree, which it can only lower. */
function limitsUnder({ limits: parent, depth }: ClaimedRun, agent: PublishedAgent): Limits {
  const own = effectiveLimits(agent);
  const limits: Limits = {
    ...own,
    approvalTimeoutMs: own.approvalTimeoutMs ?? parent.approvalTimeoutMs,
    allowOvershoot:
      ((own.allowOvershoot ?? parent.allowOvershoot) && permitsOvershoot(own) && permitsOvershoot(parent)) ||
      undefined,
    maxDepth: Math.min(parent.maxDepth, depth + 1 + own.maxDepth),
  };
  for (const name of BUDGETS)
    if ((parent[name] ?? Infinity) < (own[name] ?? Infinity)) limits[name] = parent[name];
  return withoutUndefined(limits);
}

function namedWork(parent: Activation, call: CallState, args: Json, agent: PublishedAgent): Work {
  const { run } = parent;
  const { task, ...work } = parseInput(namedSchema, args);
  const request = parseRequest({
    ...work,
    task: task ?? (agent.task ? undefined : ANY_TASK),
    ...inheritedFields(parent, call),
  });
  const limits = limitsUnder(run, agent);
  const { maxCostUsd, maxTotalTokens } = run.limits;
  const hasOwnBudget = BUDGETS.some((name) => limits[name] !== run.limits[name]);
  return {
    request,
    agent: { ...agent, pool: run.request.pool ?? agent.pool, limits },
    treeBudget: run.treeBudget ?? (hasOwnBudget ? { maxCostUsd, maxTotalTokens } : undefined),
  };
}

function readWork(read: () => Work | string) {
  try {
    return read();
  } catch (error) {
    return `Invalid arguments: ${messageOf(error)}`;
  }
}

/**
 * The child that a call asks for, or why there can be none, or undefined if checking its inputs must wait.
 * `siblings` were planned before it. A child that `isTakenUp` from a predecessor was checked when it first began.
 */
export async function childWork(
  parent: Activation,
  call: CallState,
  { siblings, isTakenUp }: { siblings: number; isTakenUp: boolean },
): Promise<Work | string | undefined> {
  const { run, state, setup } = parent;
  const { maxDepth, maxChildren } = run.limits;
  if (run.depth >= maxDepth)
    return `Sub-agents may be only ${maxDepth} level(s) deep (maxDepth). Do this task yourself.`;
  if (!call.childRef && state.children + siblings >= maxChildren) {
    return `A run may have only ${maxChildren} sub-agent(s) (maxChildren). Do this task yourself.`;
  }
  const args = readArguments(SPAWN_AGENT.input_schema, call.arguments);
  const asked = Object(args).agent;
  if (!setup.subAgents || (asked === undefined && run.request.tools?.includes(SPAWN_AGENT.name)))
    return readWork(() => taskWork(parent, call, args));

  const [name, version] = Object.entries(setup.subAgents).find(([each]) => each === asked) ?? [];
  if (!name) return `Invalid arguments: agent must be one of ${Object.keys(setup.subAgents).join(", ")}.`;
  const agent = await parent.lookups.agent(name, version);
  if (!agent) return `The agent "${name}" no longer exists. Do this task yourself.`;
  const work = readWork(() => namedWork(parent, call, args, agent));
  if (typeof work === "string" || isTakenUp) return work;
  const faults = await faultsIfRoom(parent.host.checker, agent.inputSchema, work.request.inputs);
  return faults?.length ? shorten(`Invalid inputs for "${name}". ${faults.join(" ")}`, 4000) : faults && work;
}
