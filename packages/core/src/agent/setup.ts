import type { Setup } from "@runlease/contract";
import type { Activation, StepResult } from "./activation.js";
import type { ClaimedRun } from "./ports.js";
import { SPAWN_AGENT } from "./spawn.js";
import { versionIn } from "./tools.js";
import { WAIT_TOOLS } from "./wait-tools.js";

export const toolNames = ({ tools, serverTools = [] }: Setup) =>
  [...tools, ...serverTools].map(({ name }) => name);

const definitionsOf = ({ tools, serverTools }: Setup) => JSON.stringify([tools, serverTools]);

/** The setup that a run gets from this worker, or the tools that it needs if the worker lacks some. */
export async function currentSetup(
  { run, host, lookups, options }: Activation,
  offered: string[],
): Promise<Setup | { needs: string[] }> {
  const names = [...new Set(offered)].sort();
  const serverTools = names.flatMap((name) => options.serverTools?.find((tool) => tool.name === name) ?? []);
  const tools = names.filter((name) => !serverTools.some((tool) => tool.name === name));
  const builtIn: string[] = [];
  for (const name of tools) {
    // A config's own tool of such a name wins, also if only another worker of the pool has it.
    if (WAIT_TOOLS.has(name) && !host.tools.has(name) && !(await lookups.poolHas(name))) builtIn.push(name);
  }
  const needs = tools.filter((name) => name !== SPAWN_AGENT.name && !builtIn.includes(name));
  if (needs.some((name) => !host.tools.has(name))) {
    // An agent's own server tools travel with its run. A config's are found as its other tools are.
    const fromConfig = serverTools.filter((tool) => !run.options?.serverTools?.includes(tool));
    return { needs: [...needs, ...fromConfig.map(({ name }) => name)] };
  }
  const subAgents = run.agent
    ? await Promise.all(run.agent.subAgents.map((name) => lookups.agent(name)))
    : [];
  return host.setupFor({
    tools,
    builtIn,
    serverTools,
    system: run.setup?.system || undefined,
    subAgents: subAgents.filter((each) => each !== undefined),
  });
}

/** Whether a retry that is to take up the current tools has yet to do so. */
export const isToRetool = ({
  takesCurrentTools,
  journal,
}: Pick<ClaimedRun, "takesCurrentTools" | "journal">) =>
  takesCurrentTools && journal.findLast(({ type }) => type === "start" || type === "retry")?.type === "retry";

/** Moves a retry on to the tools as this worker has them. */
export async function retool(agent: Activation, old: Setup): StepResult {
  const { run, state } = agent;
  const offered = toolNames(old);
  // Sub-agents bring this tool by themselves, and naming it would also allow tasks of the model's own making.
  const setup = await currentSetup(agent, run.request.tools ?? offered);
  if ("needs" in setup) return agent.parkForTools(setup.needs);
  const changed = offered.filter(
    (name) => (versionIn(old, name) ?? versionIn(setup, name)) !== versionIn(setup, name),
  );
  // Thinking is bound to the definitions that the model saw.
  const thread = definitionsOf(old) === definitionsOf(setup) ? undefined : `${run.runRef}:tools`;
  agent.setup = setup;
  agent.journal.append(
    { type: "start", model: state.model ?? "", form: state.form, retooled: { changed, thread } },
    { setup },
  );
  return undefined;
}

/** Whether the run has tools that an older release's worker would get wrong. */
export const needsThisRelease = ({ setup, host }: Activation) =>
  Boolean(setup.versions ?? setup.builtIn ?? setup.serverTools) ||
  setup.tools.some(({ name }) => host.tools.get(name)?.deferred);
