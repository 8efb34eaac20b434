import type { AgentDefinition, Effort, Limits, RunOptions } from "@runlease/contract";
import { agentNameSchema, EFFORTS, limitsSchema, withoutUndefined } from "@runlease/contract";
import { SPAWN_AGENT, WAIT_TOOLS } from "@runlease/core/agent";
import { z } from "zod";
import { fields, nonBlank } from "./fields.js";
import { optionsOf, runOptionFields, serverToolConflicts, serverToolNames } from "./run-options.js";
import { inputSchemaField, resultSchemaField } from "./schemas.js";

export interface Agent<InputSchema = unknown, ResultSchema = unknown> extends RunOptions {
  name: string;
  /** For people, and for a model that can hand it work. */
  description?: string;
  /** The config's by default. */
  system?: string;
  /** For requests that bring none. */
  task?: string;
  /** The config's by default. */
  model?: string;
  effort?: Effort;
  /** The names of its tools, built-in ones included. Without this it has none. */
  tools?: string[];
  /** The names of the agents of this config that it may hand work to. */
  subAgents?: string[];
  /** A JSON Schema of an object, or a zod 4 or other Standard Schema of one. Inputs are checked, and never changed. */
  inputSchema?: InputSchema;
  /** The same kinds, of any value. Without one, the result is text. */
  resultSchema?: ResultSchema;
  /** Over the config's. A request can only lower them. */
  limits?: Limits;
}

const MAX_DEFINITION_BYTES = 1024 * 1024;

const names = (what: string, most: number) =>
  z
    .array(z.string(`must be ${what}'s name, as a string`), "must be a list of names")
    .max(most)
    .default([]);

export const agentSchema = fields({
  name: agentNameSchema,
  description: nonBlank.optional(),
  system: nonBlank.optional(),
  task: nonBlank.optional(),
  model: nonBlank.optional(),
  effort: z.enum(EFFORTS).optional(),
  tools: names("a tool", 256),
  subAgents: names("an agent", 100),
  inputSchema: inputSchemaField({ type: "object" }),
  resultSchema: resultSchemaField,
  limits: limitsSchema.default({}),
  ...runOptionFields,
});

type CheckedAgent = z.output<typeof agentSchema>;
type Defaults = { model: string; system?: string; limits: Limits };

/** With the config's defaults in it, so that a change to those is a new version too. */
export function definitionOf(agent: CheckedAgent, { model, system, limits }: Defaults): AgentDefinition {
  const { name, description, task, effort, resultSchema } = agent;
  const options = optionsOf(agent);
  return withoutUndefined({
    ...{ name, description, task, effort, resultSchema },
    options: Object.keys(options).length > 0 ? options : undefined,
    model: agent.model ?? model,
    system: agent.system ?? system,
    tools: [...new Set(agent.tools)].sort(),
    subAgents: [...new Set(agent.subAgents)].sort(),
    inputSchema: agent.inputSchema.jsonSchema,
    limits: { ...withoutUndefined(limits), ...withoutUndefined(agent.limits) },
  });
}

export const isBuiltIn = (name: string) => name === SPAWN_AGENT.name || WAIT_TOOLS.has(name);

const fieldOf = (at: number, { name }: CheckedAgent, field: string) =>
  `agents[${at}].${field} (agent "${name}")`;

/** `exists` says whether the worker has a tool, or may turn out to. */
export function* unknownAgentTools(
  agents: CheckedAgent[],
  known: string[],
  exists: (name: string) => boolean,
) {
  const all = new Set([...known, SPAWN_AGENT.name, ...WAIT_TOOLS.keys()]);
  for (const [at, agent] of agents.entries()) {
    const own = serverToolNames(agent);
    for (const name of agent.tools.filter(
      (each) => !isBuiltIn(each) && !exists(each) && !own.includes(each),
    )) {
      yield `${fieldOf(at, agent, "tools")}: no tool is named "${name}"; the tools are ${[...new Set([...all, ...own])].join(", ")}`;
    }
  }
}

export function* agentConflicts(
  agents: CheckedAgent[],
  defaults: Defaults,
  isTool: (name: string) => boolean,
) {
  const known = agents.map(({ name }) => name);
  for (const [at, agent] of agents.entries()) {
    const first = known.indexOf(agent.name);
    if (first < at)
      yield `agents[${at}].name: "${agent.name}" is also the name of agents[${first}]; rename one`;
    yield* serverToolConflicts(agent, isTool, fieldOf(at, agent, "serverTools"));
    for (const name of agent.subAgents.filter((each) => !known.includes(each))) {
      yield `${fieldOf(at, agent, "subAgents")}: no agent is named "${name}"; the agents are ${known.join(", ")}`;
    }
    if (Buffer.byteLength(JSON.stringify(definitionOf(agent, defaults))) > MAX_DEFINITION_BYTES) {
      yield `${fieldOf(at, agent, "system")}: an agent may have at most ${MAX_DEFINITION_BYTES} bytes; let a tool fetch large data`;
    }
  }
}
