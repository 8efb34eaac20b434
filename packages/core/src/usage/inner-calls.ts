import type { ServerTool } from "@runlease/contract";

const usesOf = ({ max_uses: uses }: ServerTool) => (typeof uses === "number" ? uses : undefined);

/** The names of those that can run any number of times in one request. */
export const unboundedTools = (tools: ServerTool[]) =>
  tools.filter((tool) => usesOf(tool) === undefined || tool.model !== undefined).map(({ name }) => name);

/**
 * How often the provider can call the model in one request, and how many searches it can charge for. The model is
 * called first, again after each use, and once more if it asks for a use too many and is refused.
 */
export function innerCallsOf(tools: ServerTool[]): { calls: number; searches: number } | undefined {
  if (unboundedTools(tools).length > 0) return undefined;
  const usesIn = (some: ServerTool[]) => some.reduce((sum, tool) => sum + (usesOf(tool) ?? 0), 0);
  return {
    calls: usesIn(tools) + 2,
    searches: usesIn(tools.filter(({ type }) => type.startsWith("web_search"))),
  };
}
