import { RunleaseError, runNotFound } from "@runlease/contract";
import { isSessionOf, placeAnywhere, sessionNotFound } from "@runlease/core/features";
import type { Store } from "@runlease/core/redis";
import type { Asking } from "./space-rules.js";
import { part } from "./space-rules.js";
/** Gives the error for a caller that is limited to `agents`, and may not reach what it asks for. */
export type AgentRule = (
  request: Asking,
  agents: string[],
  store: Store,
) => RunleaseError | undefined | Promise<RunleaseError | undefined>;

export const notForAgents: AgentRule = () =>
  new RunleaseError(
    "FORBIDDEN",
    "This route tells of more than some agents' runs, so a key that is limited to agents may not use it.",
  );

/** For routes whose handlers pass the caller's agents on. */
export const byHandler: AgentRule = () => undefined;

/** A sub-agent's run goes with its root. */
export const ofAgentsRun: AgentRule = async ({ params }, agents, store) => {
  const runRef = part(params, "ref");
  return agents.includes((await placeAnywhere(store, runRef))?.rootAgent ?? "")
    ? undefined
    : runNotFound(runRef);
};

export const ofAgentsSession: AgentRule = async ({ params, query }, agents, store) => {
  const [space, session] = [part(query, "space"), part(params, "id")];
  return (await isSessionOf(store, { space, session }, agents)) ? undefined : sessionNotFound(space, session);
};
