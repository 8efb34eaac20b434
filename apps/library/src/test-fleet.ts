import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Client } from "@runlease/contract";
import type { StoreOptions } from "@runlease/core/features";
import { Deployment, RedisClient } from "@runlease/core/features";
import type { SimulatedApi, SimulatedApiOptions } from "@runlease/simulator";
import { startSimulatedApi } from "@runlease/simulator";
import type { Worker } from "@runlease/worker";
import type { WorkerConfig } from "@runlease/worker/config";
import { loadConfigFile } from "./apps.js";
import { startLocalRedis } from "./local/local-redis.js";

export interface TestFleetOptions
  extends Omit<SimulatedApiOptions, "port">,
    Pick<StoreOptions, "callbackHosts" | "webhookSecret" | "encryptionKeys" | "archiveUrl"> {
  /** The worker's config, or the path of its module. Its own `client` is not used. */
  config?: WorkerConfig | string;
}

export interface TestFleet {
  client: Client;
  /** The simulated API, with its requests and its bill. */
  api: SimulatedApi;
  /** The first worker. */
  worker: Worker;
  /** Of the HTTP API, which needs no key. */
  url: string;
  /** What a process needs to join the fleet, or to call it. */
  env: Record<"REDIS_URL" | "RUNLEASE_URL" | "ANTHROPIC_BASE_URL" | "ANTHROPIC_API_KEY", string>;
  /** Another worker, as for a deploy. It has the first one's config by default. */
  startWorker(config?: WorkerConfig | string): Promise<Worker>;
  /** Stops everything and deletes the data. It rejects if a script threw. */
  close(): Promise<void>;
}

const NO_PROXY = { noProxy: "*" };

/**
 * Starts a private Redis, the simulated API, a worker, the HTTP API and a client, all on loopback. It reads no
 * setting from the environment, so a test cannot reach a real fleet or a real model.
 */
export async function startTestFleet(options: TestFleetOptions = {}): Promise<TestFleet> {
  const {
    config: first = {},
    callbackHosts,
    webhookSecret,
    encryptionKeys,
    archiveUrl,
    ...apiOptions
  } = options;
  const closings: (() => Promise<unknown>)[] = [];
  async function close() {
    const failures: unknown[] = [];
    for (const each of closings.splice(0).reverse()) await each().catch((error) => failures.push(error));
    if (failures.length > 0) throw failures[0];
  }

  try {
    const [{ pino }, { createWorker }, { createProducer }] = await Promise.all([
      import("pino"),
      import("@runlease/worker"),
      import("@runlease/producer"),
    ]);
    const dataDir = await mkdtemp(join(tmpdir(), "runlease-"));
    closings.push(() => rm(dataDir, { recursive: true, force: true }));
    const redis = await startLocalRedis({ dataDir, port: 0 });
    closings.push(redis.stop);
    const api = await startSimulatedApi(apiOptions);
    closings.push(api.close);

    const store = { redis: redis.url, callbackHosts, webhookSecret, encryptionKeys, archiveUrl };
    const shared = { ...store, proxy: NO_PROXY, log: pino({ level: "warn" }, process.stderr) };
    const provider = { apiKey: api.apiKey, baseUrl: api.url, proxy: NO_PROXY };
    const producer = await createProducer({ ...shared, port: 0 });
    closings.push(producer.close);
    async function startWorker(given = first) {
      const config = typeof given === "string" ? await loadConfigFile(given) : given;
      const worker = await createWorker({
        ...shared,
        provider,
        drainMs: 0,
        env: process.env,
        config: { retryBackoffMs: 10, ...config, client: undefined },
      });
      closings.push(worker.close);
      return worker;
    }
    const worker = await startWorker();
    const client = new RedisClient(new Deployment(store));
    closings.push(() => client.close());

    const env = {
      REDIS_URL: redis.url,
      RUNLEASE_URL: producer.url,
      ANTHROPIC_BASE_URL: api.url,
      ANTHROPIC_API_KEY: api.apiKey,
    };
    return { client, api, worker, url: producer.url, env, startWorker, close };
  } catch (error) {
    await close();
    throw error;
  }
}
