import type { AgentDefinition, PublishedAgent } from "@runlease/contract";
import { canonicalJson, RunleaseError } from "@runlease/contract";
import { Content } from "../../redis/content.js";
import { CONTENT_INDEX, NUMBER, shaped, TEXT } from "../../redis/field-types.js";
import { GLOBAL } from "../../redis/keys.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import { sha256 } from "../../request/request-hash.js";
import holdLua from "./hold-agents.lua";
import publishLua from "./publish-agent.lua";
import { agentKey, definitionPlace } from "./stored-agents.js";

const MAX_AGENTS = 1000;
const MAX_VERSIONS = 100;

const publish = defineScript(publishLua, {
  args: {
    name: TEXT,
    version: TEXT,
    pool: TEXT,
    definition: CONTENT_INDEX,
    maxAgents: NUMBER,
    maxVersions: NUMBER,
  },
  reply: shaped<"published" | "crowded" | "taken">(),
});

const hold = defineScript(holdLua, {
  args: {
    runner: TEXT,
    ttlMs: NUMBER,
    agents: shaped<{ name: string; version: string }[]>("name", "version"),
  },
  reply: shaped<number>(),
});

export const publishedIn = (pool: string, definition: AgentDefinition): PublishedAgent => ({
  ...definition,
  version: sha256(canonicalJson(definition)).slice(0, 12),
  pool,
});

async function checkOwner(store: Store, { name, pool }: PublishedAgent) {
  const owner = await store.command(GLOBAL, (redis) => redis.hget(agentKey(store, "fields", name), "pool"));
  if (owner === null || owner === pool) return;
  const fix = `Rename it, or stop that pool's workers and run "runlease agents delete ${name}".`;
  throw new RunleaseError(
    "CONFLICT",
    `The agent "${name}" belongs to the pool "${owner}", and this worker is in "${pool}". ${fix}`,
  );
}

export async function publishAgents(store: Store, agents: PublishedAgent[]): Promise<void> {
  // First, so that a worker that is refused has claimed no name.
  await Promise.all(agents.map((agent) => checkOwner(store, agent)));
  for (const agent of agents) {
    const { name, version, pool } = agent;
    const content = new Content();
    const definition = content.add(store.codec.encode(agent, definitionPlace(name, version)));
    const args = { name, version, pool, definition, maxAgents: MAX_AGENTS, maxVersions: MAX_VERSIONS };
    const status = await store.run(GLOBAL, publish, args, content);
    if (status === "taken") await checkOwner(store, agent);
    if (status === "crowded") {
      throw new RunleaseError(
        "LIMIT_REACHED",
        `There are ${MAX_AGENTS} agents already. Remove some with "runlease agents delete".`,
      );
    }
  }
}

/** Says that a worker holds these for so long, or with 0 no longer. What Redis has lost is published again. */
export async function holdAgents(
  store: Store,
  runner: string,
  published: PublishedAgent[],
  ttlMs: number,
): Promise<void> {
  const args = { runner, ttlMs, agents: published.map(({ name, version }) => ({ name, version })) };
  if (published.length === 0 || !(await store.run(GLOBAL, hold, args))) return;
  await publishAgents(store, published);
  await store.run(GLOBAL, hold, args);
}
