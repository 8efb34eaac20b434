import { invalid } from "@runlease/contract";
import type { StoreOptions } from "@runlease/core/features";
import type { WorkerOptions } from "@runlease/worker";

// Other unknown options are let through, since programs pass one object to a client, a worker and a producer.

const ADDRESSES = ["url", "redisUrl", "redisURL", "connectionString", "connection"];
const CONFIG_FIELDS = ["tools", "agents", "mcpServers", "model", "system"];
const PROVIDER_FIELDS = ["apiKey", "authToken", "baseUrl"];

function refuse(options: object, names: string[], fix: (name: string) => string) {
  const name = names.find((each) => Reflect.get(options, each) !== undefined);
  if (name) throw invalid(`There is no option "${name}". ${fix(name)}`);
}

/** An address under another library's name would be ignored, and the default Redis used in its place. */
export function checkAddressOption(options: StoreOptions): void {
  const fix =
    'This connects straight to Redis: give its address as { redis: "redis://host:6379" }. For a producer\'s URL, import createClient from "runlease/http".';
  if (typeof options === "string") throw invalid(`The options must be an object. ${fix}`);
  if (options.redis === undefined) refuse(options, ADDRESSES, () => fix);
}

export function checkWorkerOptions(options: WorkerOptions): void {
  if (!options.config) refuse(options, CONFIG_FIELDS, (name) => `Write { config: { ${name} } }.`);
  if (!options.provider) refuse(options, PROVIDER_FIELDS, (name) => `Write { provider: { ${name} } }.`);
}
