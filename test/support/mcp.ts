import { fileURLToPath } from "node:url";
import type { Tool } from "runlease";
import { startToolServer } from "./tool-server.js";

const SERVER = fileURLToPath(new URL("mcp-server.mjs", import.meta.url));

/** The config of an MCP server in a process of its own, whose tools run here. */
export const mcpServer = async (tools: Tool[]) => mcpServerOf(await startToolServer(tools), tools);

export const mcpServerOf = (toolUrl: string, tools: { name: string }[]) => ({
  command: process.execPath,
  args: [SERVER, toolUrl, ...tools.map(({ name }) => name)],
});
