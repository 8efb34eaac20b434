import type Anthropic from "@anthropic-ai/sdk";
import type { RunOptions } from "@runlease/contract";
import { DEFAULT_MODEL, invalid, limitsSchema, NUMERIC_LIMITS, pricesSchema } from "@runlease/contract";
import type { ToolContext } from "@runlease/core/agent";
import { z } from "zod";
import type { Agent } from "./agent.js";
import { agentConflicts, agentSchema, isBuiltIn, unknownAgentTools } from "./agent.js";
import { durationMs, fields, nonBlank } from "./fields.js";
import { mcpServersSchema } from "./mcp-server.js";
import { runOptionFields, serverToolConflicts, serverToolNames } from "./run-options.js";
import type { Deferral, Tool } from "./tool.js";
import { toolSchema } from "./tool.js";

export type { McpServerConfig } from "./mcp-server.js";
export type { Tool } from "./tool.js";

/** What the Anthropic, Bedrock and Vertex clients have in common. */
export interface ProviderClient {
  messages: Pick<Anthropic["messages"], "create" | "stream">;
}

const MAX_PROBLEMS = 10;
const bytes = z.int("must be a whole number of bytes").min(1);
const configSchema = fields({
  /** For requests that name none. */
  model: nonBlank.default(DEFAULT_MODEL),
  /** For requests that bring none. */
  system: nonBlank.optional(),
  tools: z.array(toolSchema, "must be a list of tools").default([]),
  agents: z.array(agentSchema, "must be a list of agents").max(100).default([]),
  mcpServers: mcpServersSchema.default({}),
  /** What a request without `tools` gets. All by default. */
  defaultTools: z.array(z.string()).optional(),
  prices: pricesSchema.optional(),
  client: z
    .custom<ProviderClient>(
      (value) => typeof (value as Partial<ProviderClient> | null)?.messages?.create === "function",
      "must be an SDK client, such as new AnthropicBedrock()",
    )
    .optional(),
  /** For requests that set none. */
  limits: limitsSchema.default({}),
  /** What no request can exceed. */
  maxLimits: limitsSchema.default({}),
  maxToolResultBytes: bytes.default(100_000),
  maxSessionBytes: bytes.default(400_000),
  streamIdleMs: durationMs.default(90_000),
  streamTotalMs: durationMs.default(1_800_000),
  missingToolsGraceMs: durationMs.or(z.literal(0)).default(60_000),
  /** The base of the backoff between attempts. */
  retryBackoffMs: durationMs.or(z.literal(0)).default(1_000),
  ...runOptionFields,
  batch: fields({
    /** How long a batch waits for more turns before it is sent. */
    gatherMs: durationMs.or(z.literal(0)).default(10_000),
    pollMs: durationMs.default(30_000),
    /** So long before its deadline, a run leaves the batch lane. */
    liveBeforeDeadlineMs: durationMs.or(z.literal(0)).default(900_000),
    /** Of one batch. A worker holds that in memory to send it, so both are below the provider's limits. */
    maxRequests: z.int().min(1).max(100_000).default(10_000),
    maxBytes: bytes.max(256_000_000).default(32_000_000),
  }).prefault({}),
});

export type WorkerConfig = Omit<z.input<typeof configSchema>, "tools" | "agents" | keyof RunOptions> &
  RunOptions & {
    tools?: Tool[];
    agents?: Agent[];
  };
export type CheckedConfig = z.output<typeof configSchema>;

/** Adds types, and nothing else. */
export const defineConfig = (config: WorkerConfig): WorkerConfig => config;

type ToolDeferring<Args, Deferred> = Omit<Tool<Args>, "deferred" | "execute"> & {
  deferred?: Deferred;
  execute(
    args: Args,
    context: [Deferred] extends [true | object] ? Required<ToolContext> : ToolContext,
  ): unknown;
};

/** Adds types, and nothing else. A zod or other Standard Schema types `args`. */
export const defineTool = <Args = Record<string, unknown>, Deferred extends Deferral = Deferral>(
  tool: ToolDeferring<Args, Deferred>,
): Tool<Args> => tool as Tool<Args>;

/** Adds types, and nothing else. Given to `submit` as `agent`, its schemas type the inputs and the result. */
export const defineAgent = <InputSchema = undefined, ResultSchema = undefined>(
  agent: Agent<InputSchema, ResultSchema>,
): Agent<InputSchema, ResultSchema> => agent;

export function configError(problems: string[]) {
  const more = problems.length > MAX_PROBLEMS ? [`and ${problems.length - MAX_PROBLEMS} more`] : [];
  const lines = [...problems.slice(0, MAX_PROBLEMS), ...more];
  return invalid(`Invalid worker config:${lines.length > 1 ? "\n  " : " "}${lines.join("\n  ")}`);
}

export function unknownDefaultTool(name: string, known: string[], config: RunOptions) {
  if (isBuiltIn(name) || serverToolNames(config).includes(name))
    return `defaultTools: "${name}" is offered only to requests that name it`;
  return `defaultTools: no tool is named "${name}"; the tools are ${known.join(", ") || "none"}`;
}

function* conflicts(config: CheckedConfig) {
  const { tools, agents, mcpServers, defaultTools = [], limits, maxLimits } = config;
  const names = tools.map(({ name }) => name);
  for (const [at, name] of names.entries()) {
    const first = names.indexOf(name);
    if (first < at) yield `tools[${at}].name: "${name}" is also the name of tools[${first}]; rename one`;
  }
  // A server's tools are known, and checked, only once it has started.
  const mayBeMcp = (name: string) => Object.keys(mcpServers).some((server) => name.startsWith(`${server}_`));
  for (const name of defaultTools) {
    if (!names.includes(name) && !mayBeMcp(name)) yield unknownDefaultTool(name, names, config);
  }
  const isTool = (name: string) => names.includes(name) || isBuiltIn(name);
  yield* serverToolConflicts(config, isTool);
  yield* agentConflicts(agents, config, isTool);
  const offered = [...names, ...serverToolNames(config)];
  yield* unknownAgentTools(agents, offered, (name) => offered.includes(name) || mayBeMcp(name));

  for (const key of NUMERIC_LIMITS) {
    const [usual, most] = [limits[key], maxLimits[key]];
    if (usual !== undefined && most !== undefined && usual > most) {
      yield `limits.${key}: ${usual} is above maxLimits.${key} (${most}); lower it, or raise the maximum`;
    }
  }
}

/** Fills in the defaults. Throws INVALID_INPUT, naming each wrong field. */
export function checkConfig(value: unknown): CheckedConfig {
  if (typeof value !== "object" || value === null || Array.isArray(value) || value instanceof Promise) {
    throw configError(["it must be an object, such as { tools: [] }"]);
  }
  const given = (value as WorkerConfig).tools;
  const parsed = configSchema.safeParse(value);
  if (!parsed.success) {
    const describe = ({ path, message }: z.core.$ZodIssue) => {
      const [list, at] = path;
      const name =
        (list === "tools" || list === "agents") && (value as WorkerConfig)[list]?.[Number(at)]?.name;
      const field =
        z.core.toDotPath(path) +
        (typeof name === "string" ? ` (${String(list).slice(0, -1)} "${name}")` : "");
      return field ? `${field}: ${message}` : message;
    };
    throw configError(parsed.error.issues.map(describe));
  }
  const problems = [...conflicts(parsed.data)];
  if (problems.length > 0) throw configError(problems);
  // Parsing copies each tool, and its methods may use `this`.
  for (const [at, tool] of parsed.data.tools.entries()) {
    tool.execute = tool.execute.bind(given?.[at]);
    if (typeof tool.needsApproval === "function") tool.needsApproval = tool.needsApproval.bind(given?.[at]);
  }
  return parsed.data;
}
