import { SPAWN_AGENT } from "@runlease/core/agent/spawn.js";
import type { AgentTool } from "@runlease/core/agent/tools.js";
import type { Setup } from "@runlease/core/journal/entries.js";

const DEFAULT_SYSTEM =
  "You are carrying out a task for a backend service, with nobody to ask. " +
  "Use the tools that you are given where they help, and end with the answer alone.";

const MOST_KEPT = 200;

/** Gives the setup for a list of tool names, and the same object each time. */
export function setupCache(tools: ReadonlyMap<string, AgentTool>, system = DEFAULT_SYSTEM) {
  const setups = new Map<string, Setup>();
  const definitionOf = (name: string) =>
    name === SPAWN_AGENT.name ? SPAWN_AGENT : tools.get(name)?.definition;
  return (names: string[]): Setup => {
    const key = names.join();
    const setup = setups.get(key) ?? { system, tools: names.flatMap((name) => definitionOf(name) ?? []) };
    if (setups.size >= MOST_KEPT) setups.clear();
    setups.set(key, setup);
    return setup;
  };
}
