import type { FleetOptions } from "./fleet.js";
import { startFleet } from "./fleet.js";
import { startRedis } from "./redis.js";

/** One Redis for a test file. The function that it gives starts a fleet there, under a prefix of its own. */
export async function fleetsOnOneRedis() {
  const redis = await startRedis();
  let fleets = 0;
  return (options: FleetOptions = {}) =>
    startFleet({ redis, ...options, store: { prefix: `fleet${++fleets}`, ...options.store } });
}

export async function collect<Item>(items: AsyncIterable<Item>, into: Item[] = []) {
  for await (const item of items) into.push(item);
  return into;
}
