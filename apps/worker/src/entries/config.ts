export type { Agent } from "../config/agent.js";
export { defineAgent, defineConfig, defineTool, type WorkerConfig } from "../config/config.js";
export type { McpServerConfig } from "../config/mcp-server.js";
export type { Tool } from "../config/tool.js";
export { type ToolBlock, toolContent } from "../tools/content.js";
