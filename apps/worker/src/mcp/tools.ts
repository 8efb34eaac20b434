import type { CallToolResult, Tool as ListedTool } from "@modelcontextprotocol/client";
import { schemaProblem } from "@runlease/core/policy/schema-check.js";
import type { JsonObject } from "@runlease/core/run/json.js";
import type { Logger } from "pino";
import { configError } from "../config/config.js";
import type { McpServerConfig } from "../config/mcp-server.js";
import type { CheckedTool } from "../config/tool.js";
import { DEFAULT_TIMEOUT_MS } from "../tools/agent-tool.js";
import { OutcomeUnknown } from "../tools/supervise.js";
import { McpConnection } from "./connection.js";
import { toolNamer } from "./names.js";
import type { Environment } from "./transport.js";

const MAX_CONNECT_WAIT_MS = 10_000;

interface Server {
  name: string;
  config: McpServerConfig;
  connection: McpConnection;
}

function toValue({ content, structuredContent, isError }: CallToolResult) {
  if (content.length > 0) return { content, isError };
  return { content: [{ type: "text", text: JSON.stringify(structuredContent) ?? "" }], isError };
}

function toTool(name: string, listed: ListedTool, { config, connection }: Server): CheckedTool {
  const own = config.tools?.[listed.name];
  const isRepeatable = listed.annotations?.readOnlyHint || listed.annotations?.idempotentHint;
  const timeoutMs = own?.timeoutMs ?? config.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  // Well inside the time limit, so that a call that was never sent is not taken for one that timed out.
  const waitMs = Math.min(timeoutMs / 3, MAX_CONNECT_WAIT_MS);
  return {
    name,
    description: listed.description,
    inputSchema: { jsonSchema: listed.inputSchema as JsonObject },
    onCrash: own?.onCrash ?? config.onCrash ?? (isRepeatable ? "retry" : "ask"),
    needsApproval: own?.needsApproval ?? config.needsApproval,
    label: own?.label ?? config.label,
    timeoutMs,
    async execute(args, { signal, idempotencyKey }) {
      const params = {
        name: listed.name,
        arguments: args,
        _meta: { "runlease/idempotencyKey": idempotencyKey },
      };
      const ending = await connection.call(params, signal, waitMs);
      if (ending.kind === "unknown") throw new OutcomeUnknown();
      if (ending.kind === "answered") return toValue(ending.result);
      return toValue({ content: [{ type: "text", text: ending.reason }], isError: true });
    },
  };
}

async function usableTools(server: Server, log: Logger) {
  const byName = new Map((await server.connection.start()).map((listed) => [listed.name, listed]));
  // A misspelt name would silently drop an approval rule or a label.
  const unknown = Object.keys(server.config.tools ?? {}).filter((name) => !byName.has(name));
  if (unknown.length > 0) {
    const known = [...byName.keys()].join(", ") || "none";
    const field = `mcpServers.${server.name}.tools`;
    throw configError(unknown.map((name) => `${field}: the server has no tool "${name}"; it has ${known}`));
  }
  return [...byName.values()].flatMap((listed) => {
    const problem = schemaProblem(listed.inputSchema);
    if (!problem) return [{ server: server.name, tool: listed.name, listed, from: server }];
    log.warn(
      { mcpServer: server.name, tool: listed.name, problem },
      "left out an MCP tool with an invalid schema",
    );
    return [];
  });
}

/** Starts every server and adapts its tools. If one fails, all are stopped. */
export async function openMcpTools(
  configs: Record<string, McpServerConfig>,
  ownNames: string[],
  options: { log: Logger; env: Environment },
): Promise<{ tools: CheckedTool[]; close(): Promise<void> }> {
  const servers = Object.entries(configs).map(([name, config]) => ({
    name,
    config,
    connection: new McpConnection(name, config, options),
  }));
  const close = async () => {
    await Promise.all(servers.map(({ connection }) => connection.close()));
  };
  try {
    const all = (await Promise.all(servers.map((server) => usableTools(server, options.log)))).flat();
    const nameOf = toolNamer(all, ownNames);
    const tools = all.map((one) => toTool(nameOf(one), one.listed, one.from));
    // One order on every worker keeps the provider's prompt cache warm.
    return { tools: tools.sort((a, b) => (a.name < b.name ? -1 : 1)), close };
  } catch (error) {
    await close();
    throw error;
  }
}
