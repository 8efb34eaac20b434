import type { Setup, ToolDefinition } from "@runlease/contract";
import type { AgentTool } from "@runlease/core/agent";
import { SPAWN_AGENT } from "@runlease/core/agent";

const DEFAULT_SYSTEM =
  "You are carrying out a task for a backend service, with nobody to ask. " +
  "Use the tools that you are given where they help, and end with the answer alone.";

const MAX_CACHED_SETUPS = 200;

/** Gives the setup for a list of tool names, and the same object each time. */
export function setupCache(tools: ReadonlyMap<string, AgentTool>, system = DEFAULT_SYSTEM) {
  const setups = new Map<string, Setup>();
  /** Instructions go with a tool and not in the system prompt, which a request can replace. */
  function definitionsOf(names: string[]): ToolDefinition[] {
    const given = new Set<string>();
    return names.flatMap((name) => {
      if (name === SPAWN_AGENT.name) return SPAWN_AGENT;
      const { definition, instructions } = tools.get(name) ?? {};
      if (!definition || !instructions || given.has(instructions)) return definition ?? [];
      given.add(instructions);
      return { ...definition, description: `${definition.description ?? ""}\n\n${instructions}`.trim() };
    });
  }
  return (names: string[]): Setup => {
    const key = names.join();
    const setup = setups.get(key) ?? { system, tools: definitionsOf(names) };
    if (setups.size >= MAX_CACHED_SETUPS) setups.clear();
    setups.set(key, setup);
    return setup;
  };
}
