import type { AgentDetails, AgentInfo, AgentsClient } from "@runlease/contract";
import { agentNameSchema, parseInput, RunleaseError, withoutUndefined } from "@runlease/contract";
import { shaped, TEXT } from "../../redis/field-types.js";
import { GLOBAL } from "../../redis/keys.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import deleteLua from "./delete-agent.lua";
import versionsLua from "./read-versions.lua";
import { agentNames, findAgent, unknownAgentText } from "./stored-agents.js";

const readVersions = defineScript(versionsLua, {
  args: { name: TEXT },
  reply: shaped<[version: string, introducedMs: number, workers: number][]>(),
  isReadOnly: true,
});

const remove = defineScript(deleteLua, { args: { name: TEXT }, reply: shaped<"deleted" | "held" | null>() });

async function findDetails(store: Store, name: string): Promise<AgentDetails | undefined> {
  const [agent, stored] = await Promise.all([
    findAgent(store, name),
    store.run(GLOBAL, readVersions, { name }),
  ]);
  if (!agent) return undefined;
  const versions = stored.map(([version, atMs, workers]) => ({
    version,
    introducedAt: new Date(atMs).toISOString(),
    workers,
  }));
  const { version, description, inputSchema, resultSchema, pool, task, model, tools, subAgents, limits } =
    agent;
  const workers = versions.find((each) => each.version === version)?.workers ?? 0;
  return withoutUndefined({
    name,
    version,
    description,
    inputSchema,
    resultSchema,
    workers,
    pool,
    task,
    model,
    tools,
    subAgents,
    limits,
    systemBytes: agent.system === undefined ? undefined : Buffer.byteLength(agent.system),
    versions,
  });
}

const notFound = async (store: Store, name: string, reach?: string[]) =>
  new RunleaseError("NOT_FOUND", `name: ${await unknownAgentText(store, name, reach)}`);

export class RedisAgentsClient implements AgentsClient {
  readonly #store: Store;
  readonly #reach: string[] | undefined;

  /** With `reach`, it knows of only those agents. */
  constructor(store: Store, reach?: string[]) {
    this.#store = store;
    this.#reach = reach;
  }

  async list(): Promise<{ agents: AgentInfo[] }> {
    const names = (await agentNames(this.#store)).filter((name) => this.#reach?.includes(name) ?? true);
    const found = await Promise.all(names.map((name) => findDetails(this.#store, name)));
    return { agents: found.filter((agent) => agent !== undefined).map(({ versions, ...agent }) => agent) };
  }

  async get(name: string): Promise<AgentDetails> {
    parseInput(agentNameSchema, name);
    const agent = (this.#reach?.includes(name) ?? true) && (await findDetails(this.#store, name));
    if (!agent) throw await notFound(this.#store, name, this.#reach);
    return agent;
  }

  async delete(name: string): Promise<void> {
    const status = await this.#store.run(GLOBAL, remove, { name: parseInput(agentNameSchema, name) });
    if (!status) throw await notFound(this.#store, name);
    if (status === "held") {
      throw new RunleaseError(
        "CONFLICT",
        `A live worker holds the agent "${name}". Take it out of the config, and deploy that first.`,
      );
    }
  }
}
