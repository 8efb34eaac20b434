import type { JsonObject, PublishedAgent } from "@runlease/contract";
import { invalid, isJsonObject, RunleaseError } from "@runlease/contract";
import { faultsIn } from "../../agent/checking.js";
import { withAgent } from "../../engine/runs/agent-runs.js";
import type { NewRun } from "../../engine/runs/new-run.js";
import { readRootAgent } from "../../engine/runs/read-runs.js";
import type { SessionName, StoredRequest } from "../../engine/state/stored-run.js";
import { isOfAgents } from "../../journal/history.js";
import { owned } from "../../redis/keys.js";
import type { Store } from "../../redis/store.js";
import { findAgent, unknownAgentText } from "../agents/stored-agents.js";
import type { Deployment } from "../callbacks/deployment.js";
import { readSession } from "../sessions/stored-sessions.js";

/** They decide what a run costs and where it goes, which is the agent's to say. */
const NOT_FOR_LIMITED_KEYS = ["model", "effort", "pool", "agentVersion"];

const LATER_RUNS_SEEN = 100;

const forbidden = (message: string) => new RunleaseError("FORBIDDEN", message);

/** For a caller that is limited to the agents in `reach`. What is no request is left for validation to refuse. */
export function checkReach(input: unknown, reach: string[]): void {
  if (!isJsonObject(input)) return;
  if (!reach.some((name) => name === input.agent))
    throw forbidden(`agent: this key submits only to ${reach.join(", ")}. Name one of those.`);
  // A task's conversation may have no run yet, and what was said in it would reach the task's first.
  if (String(input.sessionId).startsWith("task:"))
    throw forbidden('sessionId: those that start with "task:" are stored tasks\'. Choose another.');
  checkOverrides(input);
}

export function checkOverrides(request: Record<string, unknown>): void {
  const field = NOT_FOR_LIMITED_KEYS.find((name) => request[name] !== undefined);
  if (field) throw forbidden(`${field}: a key that is limited to agents cannot start a run that sets this.`);
}

/** Whether a conversation, with the run whose turn it is and those that start later, has only runs of these agents. One that has none does. */
export async function isSessionOf(store: Store, name: SessionName, reach: string[]): Promise<boolean> {
  const shard = await store.shardOfSpace(name.space);
  const keyOf = (kind: string) => store.key(shard, owned(`session:${kind}`, name.space, name.session));
  const live = await Promise.all([
    store.command(shard, (redis) => redis.lrange(keyOf("line"), 0, 0)),
    store.command(shard, (redis) => redis.srandmember(keyOf("later"), LATER_RUNS_SEEN)),
  ]);
  const agents = await Promise.all(live.flat().map((runRef) => readRootAgent(store, runRef)));
  if (!agents.every((agent) => reach.includes(agent))) return false;
  return isOfAgents(await readSession(store, name), reach);
}

export async function checkSessionReach(
  store: Store,
  { request: { space, sessionId }, reach }: StoredRequest,
): Promise<void> {
  if (!reach || sessionId === undefined || (await isSessionOf(store, { space, session: sessionId }, reach)))
    return;
  throw forbidden("sessionId: that conversation is not one of this key's agents. Choose another.");
}

/** The agent that a request names, or throws why the request does not fit it. It leaves the inputs unchecked. */
export async function agentFor(
  store: Store,
  { request, reach }: StoredRequest,
  field = "",
): Promise<PublishedAgent> {
  const { agent: name = "", agentVersion, pool, task } = request;
  const agent = await findAgent(store, name, agentVersion);
  if (!agent && agentVersion !== undefined && (await findAgent(store, name))) {
    throw invalid(
      `${field}agentVersion: "${name}" has no version ${JSON.stringify(agentVersion)}. "runlease agents get ${name}" lists them.`,
    );
  }
  if (!agent) throw invalid(`${field}agent: ${await unknownAgentText(store, name, reach)}`);
  if ((pool ?? agent.pool) !== agent.pool)
    throw invalid(`${field}pool: the runs of "${name}" go to the pool "${agent.pool}". Remove this.`);
  if (!task && !agent.task)
    throw invalid(`${field}task: is required, since the agent "${name}" has none of its own.`);
  return agent;
}

export async function checkInputs(
  store: Deployment,
  agent: PublishedAgent,
  inputs: JsonObject,
  field = "",
): Promise<void> {
  const faults = await faultsIn(store.checker, agent.inputSchema, inputs);
  if (faults.length === 0) return;
  throw invalid(
    `${field}inputs: they do not fit the inputSchema of "${agent.name}", which "runlease agents get ${agent.name}" prints. ${faults.join(" ")}`,
  );
}

/** Pins a run to its agent, if it names one. If it does not fit, only an equal run can answer for it. */
export async function pinToAgent(store: Deployment, run: NewRun): Promise<NewRun> {
  const { request } = run.body;
  if (request.agent === undefined) return run;
  try {
    const agent = await agentFor(store, run.body);
    await checkInputs(store, agent, request.inputs);
    return withAgent(run, agent);
  } catch (error) {
    if (error instanceof RunleaseError && error.code === "INVALID_INPUT") return { ...run, refusal: error };
    throw error;
  }
}
