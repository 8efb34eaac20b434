import type { AgentTool, Checker } from "@runlease/core/agent";
import { unknownAgentTools } from "../config/agent.js";
import type { CheckedConfig } from "../config/config.js";
import { configError, unknownDefaultTool } from "../config/config.js";
import { serverToolNames } from "../config/run-options.js";
import type { McpOptions } from "../mcp/tools.js";
import { openMcpTools } from "../mcp/tools.js";
import { toAgentTool } from "./agent-tool.js";

export interface Toolbox {
  tools: Map<string, AgentTool>;
  /** What a request without `tools` gets. */
  defaultTools: string[];
  close(): Promise<void>;
}

/** Starts the MCP servers and gathers every tool. If it throws, nothing is left running. */
export async function openToolbox(
  config: CheckedConfig,
  options: McpOptions & { checker: Checker },
): Promise<Toolbox> {
  const ownNames = [...config.tools.map(({ name }) => name), ...serverToolNames(config)];
  const mcp = await openMcpTools(config.mcpServers, ownNames, options);
  const tools = new Map(
    [...config.tools, ...mcp.tools].map((tool) => [
      tool.name,
      toAgentTool(tool, config.maxToolResultBytes, options),
    ]),
  );
  const defaultTools = [...new Set(config.defaultTools ?? tools.keys())];
  const names = [...tools.keys()];
  const unknown = [
    ...defaultTools.filter((name) => !tools.has(name)).map((name) => unknownDefaultTool(name, names, config)),
    ...unknownAgentTools(
      config.agents,
      [...names, ...ownNames],
      (name) => tools.has(name) || ownNames.includes(name),
    ),
  ];
  if (unknown.length > 0) {
    await mcp.close();
    throw configError(unknown);
  }
  return { tools, defaultTools, close: mcp.close };
}
