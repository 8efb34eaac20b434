import type { PublishedAgent } from "@runlease/contract";
import { shorten } from "@runlease/contract";
import { GLOBAL } from "../../redis/keys.js";
import type { Store } from "../../redis/store.js";

const MAX_REMEMBERED = 200;
/** A version never changes, so each process reads it once. */
const remembered = new WeakMap<Store, Map<string, Promise<PublishedAgent | undefined>>>();

export const agentKey = (store: Store, kind: string, name: string) =>
  store.key(GLOBAL, `agent:${kind}:${name}`);
export const definitionPlace = (name: string, version: string) => `${name}@${version}:agent`;

export const agentNames = (store: Store) =>
  store.command(GLOBAL, (redis) => redis.zrange(store.key(GLOBAL, "agents"), "0", "-1"));

function definitionOf(store: Store, name: string, version: string) {
  const known = remembered.get(store) ?? new Map<string, Promise<PublishedAgent | undefined>>();
  remembered.set(store, known);
  const place = definitionPlace(name, version);
  async function read() {
    const stored = await store.command(GLOBAL, (redis) =>
      redis.hget(agentKey(store, "definitions", name), version),
    );
    if (stored === null) known.delete(place);
    return stored === null ? undefined : store.codec.decode<PublishedAgent>(stored, place);
  }
  const found = known.get(place) ?? read();
  if (known.size >= MAX_REMEMBERED) known.clear();
  known.set(place, found);
  found.catch(() => known.delete(place));
  return found;
}

/** That version of an agent, or without one the current. */
export async function findAgent(
  store: Store,
  name: string,
  version?: string,
): Promise<PublishedAgent | undefined> {
  const [[pool, current], isStored] = await Promise.all([
    store.command(GLOBAL, (redis) => redis.hmget(agentKey(store, "fields", name), "pool", "current")),
    version === undefined ||
      store.command(GLOBAL, (redis) => redis.hexists(agentKey(store, "definitions", name), version)),
  ]);
  const agent = pool && current && isStored ? await definitionOf(store, name, version ?? current) : undefined;
  // The same version can be deleted, and published again by another pool.
  return agent && pool && agent.pool !== pool ? { ...agent, pool } : agent;
}

/** `reach` are the agents that the caller may know of. */
export async function unknownAgentText(store: Store, name: string, reach?: string[]): Promise<string> {
  const names = (await agentNames(store)).filter((each) => each !== name && (reach?.includes(each) ?? true));
  const known =
    names.length > 0 ? `The agents are ${shorten(names.join(", "), 2000)}.` : "No other is published.";
  return `no agent is named ${JSON.stringify(name)}. ${known} A worker publishes those of its config when it starts.`;
}
