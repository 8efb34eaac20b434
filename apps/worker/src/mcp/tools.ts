import { shorten } from "@runlease/contract";
import type { Share } from "@runlease/core/agent";
import { LocalShare } from "@runlease/core/checking";
import type { Logger } from "pino";
import { configError } from "../config/config.js";
import type { McpServerConfig } from "../config/mcp-server.js";
import type { CheckedTool } from "../config/tool.js";
import { DEFAULT_TIMEOUT_MS } from "../tools/agent-tool.js";
import { ServerResult } from "../tools/output.js";
import { OutcomeUnknown } from "../tools/supervise.js";
import { McpConnection } from "./connection.js";
import type { ListedTool } from "./listing.js";
import { readListing } from "./listing.js";
import { toolNamer } from "./names.js";
import type { Surroundings } from "./transport.js";

const MAX_CONNECT_WAIT_MS = 10_000;
const MAX_INSTRUCTION_CHARS = 20_000;

const FEWEST_CALLS = 4;

export interface McpOptions extends Surroundings {
  log: Logger;
  /** The worker's concurrency. A server that hangs gets only part of it. */
  slots: number;
}

interface Server {
  name: string;
  config: McpServerConfig;
  connection: McpConnection;
  share: Share;
}

function toTool(name: string, listed: ListedTool, { config, connection, share }: Server): CheckedTool {
  const own = config.tools?.[listed.name];
  const timeoutMs = own?.timeoutMs ?? config.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  // Well inside the time limit, so that a call that was never sent is not taken for one that timed out.
  const waitMs = Math.min(timeoutMs / 3, MAX_CONNECT_WAIT_MS);
  return {
    name,
    description: listed.description,
    inputSchema: { jsonSchema: listed.inputSchema, isAdvisory: true },
    onCrash: own?.onCrash ?? config.onCrash ?? (listed.isRepeatable ? "retry" : "ask"),
    needsApproval: own?.needsApproval ?? config.needsApproval,
    label: own?.label ?? config.label,
    visible: own?.visible ?? config.visible,
    timeoutMs,
    share,
    async execute(args, { signal, idempotencyKey }) {
      const params = {
        name: listed.name,
        arguments: args,
        _meta: { "runlease/idempotencyKey": idempotencyKey },
      };
      const ending = await connection.call(params, signal, waitMs);
      if (ending.kind === "unknown") throw new OutcomeUnknown();
      if (ending.kind === "answered") return new ServerResult(ending.result);
      return new ServerResult({ content: ending.reason, isError: true });
    },
  };
}

async function usableTools(server: Server, log: Logger) {
  const { tools, instructions: said } = await server.connection.start();
  const instructions = said?.trim()
    ? `About all the tools whose names begin with "${server.name}_", their server says:\n${shorten(said, MAX_INSTRUCTION_CHARS)}`
    : undefined;
  const listings = tools.map(readListing);
  const byName = new Map(
    listings.map((listing) => ["tool" in listing ? listing.tool.name : listing.name, listing]),
  );
  // A misspelt name would silently drop an approval rule or a label.
  const unknown = Object.keys(server.config.tools ?? {}).filter((name) => !byName.has(name));
  if (unknown.length > 0) {
    const known = [...byName.keys()].join(", ") || "none";
    const field = `mcpServers.${server.name}.tools`;
    throw configError(unknown.map((name) => `${field}: the server has no tool "${name}"; it has ${known}`));
  }
  return [...byName].flatMap(([tool, listing]) => {
    const about = { mcpServer: server.name, tool };
    if ("problem" in listing) {
      log.warn({ ...about, problem: listing.problem }, "left out an MCP tool with an invalid schema");
      return [];
    }
    if (listing.mended.length > 0)
      log.warn({ ...about, mended: listing.mended }, "mended an MCP tool's schema");
    return [
      { server: server.name, tool: listing.tool.name, listed: listing.tool, instructions, from: server },
    ];
  });
}

/** Starts every server and adapts its tools. If one fails, all are stopped. */
export async function openMcpTools(
  configs: Record<string, McpServerConfig>,
  ownNames: string[],
  options: McpOptions,
): Promise<{ tools: CheckedTool[]; close(): Promise<void> }> {
  const servers = Object.entries(configs).map(([name, config]) => ({
    name,
    config,
    connection: new McpConnection(name, config, options),
    share: new LocalShare(
      `server:${name}`,
      config.maxConcurrent ?? Math.max(FEWEST_CALLS, Math.ceil(options.slots / 2)),
    ),
  }));
  const close = async () => {
    await Promise.all(servers.map(({ connection }) => connection.close()));
  };
  try {
    const all = (await Promise.all(servers.map((server) => usableTools(server, options.log)))).flat();
    const nameOf = toolNamer(all, ownNames);
    const tools = all.map((one) => ({
      ...toTool(nameOf(one), one.listed, one.from),
      instructions: one.instructions,
    }));
    // One order on every worker keeps the provider's prompt cache warm.
    return { tools: tools.sort((a, b) => (a.name < b.name ? -1 : 1)), close };
  } catch (error) {
    await close();
    throw error;
  }
}
