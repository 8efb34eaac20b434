import type { AcceptedRequest, PublishedAgent } from "@runlease/contract";
import { loweredLimits, withoutUndefined } from "@runlease/contract";
import type { PinnedAgent } from "../../agent/ports.js";
import type { NewRun } from "./new-run.js";
import { promptSetup } from "./stored-setup.js";
/** A run of a request that names an agent, pinned to this version of it. */
export function withAgent(run: NewRun, agent: PublishedAgent): NewRun {
  const { request: asked } = run.body;
  const { name, version, subAgents } = agent;
  const { model = agent.model, effort = agent.effort } = asked;
  const request = withoutUndefined({
    ...asked,
    ...{ model, effort, pool: agent.pool, tools: agent.tools, resultSchema: agent.resultSchema },
    task: asked.task || (agent.task ?? ""),
    limits: loweredLimits(asked.limits, { limits: agent.limits, effort }),
  });
  const given = {
    model: asked.model,
    effort: asked.effort,
    limits: asked.limits,
    hasTask: asked.task ? (true as const) : undefined,
  };
  return {
    ...run,
    body: { ...run.body, request, agent: { name, version, subAgents, given }, options: agent.options },
    setup: promptSetup(agent.system),
  };
}

/** A stored request as it was before `withAgent`. */
export function withoutAgent(
  { tools, pool, ...request }: AcceptedRequest,
  { given }: PinnedAgent,
): AcceptedRequest {
  const { model, effort, limits, hasTask } = given;
  return { ...request, model, effort, limits, task: hasTask ? request.task : "" };
}
