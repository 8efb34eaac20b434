import type { Setup, ToolDefinition } from "@runlease/contract";
import type { AgentTool, SetupParts } from "@runlease/core/agent";
import { ASK_USER, SPAWN_AGENT, spawnDefinition, WAIT_TOOLS } from "@runlease/core/agent";

const defaultSystem = (canAsk: boolean) =>
  `You are carrying out a task for a backend service${canAsk ? "" : ", with nobody to ask"}. ` +
  "Use the tools that you are given where they help, and end with the answer alone.";
const MAX_CACHED_SETUPS = 200;

/** Gives the setup for some tools, and the same object each time. */
export function setupCache(tools: ReadonlyMap<string, AgentTool>, ownSystem: string | undefined) {
  const setups = new Map<string, Setup>();
  /** Instructions go with a tool and not in the system prompt, which a request can replace. */
  function definitionsOf({ tools: names, builtIn, subAgents }: SetupParts): ToolDefinition[] {
    const given = new Set<string>();
    const hasSubAgents = subAgents.length > 0;
    return [...new Set(hasSubAgents ? [...names, SPAWN_AGENT.name] : names)].flatMap((name) => {
      if (name === SPAWN_AGENT.name)
        return hasSubAgents ? spawnDefinition(subAgents, names.includes(name)) : SPAWN_AGENT;
      if (builtIn.includes(name)) return WAIT_TOOLS.get(name) ?? [];
      const { definition, instructions } = tools.get(name) ?? {};
      if (!definition || !instructions || given.has(instructions)) return definition ?? [];
      given.add(instructions);
      return { ...definition, description: `${definition.description ?? ""}\n\n${instructions}`.trim() };
    });
  }
  function setupOf(parts: SetupParts): Setup {
    const {
      builtIn,
      subAgents,
      serverTools,
      system = ownSystem ?? defaultSystem(parts.tools.includes(ASK_USER.name)),
    } = parts;
    const versions = parts.tools.flatMap((name) =>
      tools.get(name)?.version ? [[name, tools.get(name)?.version]] : [],
    );
    return {
      system,
      tools: definitionsOf(parts),
      ...(versions.length > 0 && { versions: Object.fromEntries(versions) }),
      ...(builtIn.length > 0 && { builtIn }),
      ...(serverTools.length > 0 && { serverTools }),
      ...(subAgents.length > 0 && {
        subAgents: Object.fromEntries(subAgents.map(({ name, version }) => [name, version])),
      }),
    };
  }

  return (parts: SetupParts): Setup => {
    const key = `${parts.tools} ${parts.builtIn} ${parts.subAgents.map(({ version }) => version)} ${JSON.stringify(parts.serverTools)} ${parts.system ?? ""}`;
    const setup = setups.get(key) ?? setupOf(parts);
    if (setups.size >= MAX_CACHED_SETUPS) setups.clear();
    setups.set(key, setup);
    return setup;
  };
}
