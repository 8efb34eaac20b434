import { fileURLToPath } from "node:url";
import { pino } from "pino";
import type { ClientOptions, RunRecord, Tool, WorkerConfig, WorkerOptions } from "runlease";
import { createClient, createWorker } from "runlease";
import type { SimulatedApiOptions } from "runlease/testing";
import { startSimulatedApi } from "runlease/testing";
import { onCleanup } from "./cleanup.js";
import { CLI, spawnNode } from "./process.js";
import type { TestRedis } from "./redis.js";
import { startRedis } from "./redis.js";
import { startToolServer } from "./tool-server.js";
import { until } from "./until.js";

const PROCESS_CONFIG = fileURLToPath(new URL("worker-config.mjs", import.meta.url));

export interface FleetOptions extends SimulatedApiOptions {
  /** By name. A tool needs only what the test is about: it takes any object, and returns "ok". */
  tools?: Record<string, Partial<Tool>>;
  config?: Omit<WorkerConfig, "tools">;
  redis?: TestRedis;
  /** For the client and every worker. */
  store?: ClientOptions;
}

/** `tools` names the fleet's tools that this worker has. All by default. */
type OwnWorkerOptions = Omit<WorkerOptions, "config"> & { tools?: string[]; config?: FleetOptions["config"] };

export type Fleet = Awaited<ReturnType<typeof startFleet>>;

/** A promise with its `open`, for holding a reply or a tool until the test says so. */
export function latch() {
  let open = (_value?: unknown) => {};
  const opened = new Promise<any>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

/** A tool's `execute` that ends only when its signal fires. */
export const untilAborted: Tool["execute"] = (_, { signal }) =>
  new Promise((_resolve, reject) => signal.addEventListener("abort", () => reject(signal.reason)));

/** The value of one series in Prometheus text, or the sum of all that `selector` starts. */
export function metric(text: string, selector: string) {
  const lines = text.split("\n").filter((line) => line.startsWith(selector));
  return lines.reduce((sum, line) => sum + Number(line.slice(line.lastIndexOf(" "))), 0);
}

/** A Redis, the simulated API and a client. Workers are added with `worker` or, as processes, `spawnWorker`. */
export async function startFleet(options: FleetOptions = {}) {
  const { tools: given = {}, config: shared, redis: ownRedis, store: storeOptions, ...apiOptions } = options;
  const redis = ownRedis ?? (await startRedis());
  const store = { redis: redis.url, ...storeOptions };
  const api = await startSimulatedApi(apiOptions);
  onCleanup(api.close);
  const client = createClient(store);
  onCleanup(() => client.close());

  /** Every execution of a tool, as it starts. */
  const effects: { name: string; args: any; idempotencyKey: string; runRef: string }[] = [];
  const tools = Object.entries(given).map(
    ([name, { execute = () => "ok", ...tool }]): Tool => ({
      name,
      description: `The ${name} tool`,
      inputSchema: { type: "object" },
      ...tool,
      execute(args, context) {
        effects.push({ name, args, idempotencyKey: context.idempotencyKey, runRef: context.runRef });
        return execute(args, context);
      },
    }),
  );
  const configOf = ({ tools: names, config }: OwnWorkerOptions) => ({
    retryBackoffMs: 10,
    ...shared,
    ...config,
    tools: tools.filter(({ name }) => names?.includes(name) ?? true),
  });

  /** A worker in this process. */
  async function worker(own: OwnWorkerOptions = {}) {
    const logs: string[] = [];
    const started = await createWorker({
      ...store,
      drainMs: 0,
      metricsPort: 0,
      log: pino({ level: "debug" }, { write: (line) => logs.push(line) }),
      ...own,
      provider: { apiKey: api.apiKey, baseUrl: api.url, proxy: { noProxy: "*" }, ...own.provider },
      config: configOf(own),
    });
    onCleanup(started.close);
    return { ...started, logs, get: (path: string) => fetch(started.url + path) };
  }

  let toolUrl: Promise<string> | undefined;

  /** `runlease worker`, with a short lease. Its tools' `needsApproval` can only be a boolean. */
  async function spawnWorker(own: OwnWorkerOptions = {}, cli = CLI) {
    toolUrl ??= startToolServer(tools);
    const settings = { ...store, leaseMs: 1500, ...own };
    const child = spawnNode([cli, "worker", "--config", PROCESS_CONFIG, "--metrics-port", "0"], {
      TEST_CONFIG: JSON.stringify({ ...configOf(own), toolUrl: await toolUrl }),
      ANTHROPIC_API_KEY: own.provider?.apiKey ?? api.apiKey,
      ANTHROPIC_BASE_URL: api.url,
      REDIS_URL: settings.redis,
      RUNLEASE_REDIS_MODE: settings.redisMode,
      RUNLEASE_PREFIX: settings.prefix,
      RUNLEASE_SHARDS: settings.shards?.toString(),
      RUNLEASE_ENCRYPTION_KEYS: settings.encryptionKeys,
      RUNLEASE_ARCHIVE_URL: settings.archiveUrl,
      RUNLEASE_POOL: settings.pool,
      RUNLEASE_CONCURRENCY: settings.concurrency?.toString(),
      RUNLEASE_LEASE_MS: settings.leaseMs?.toString(),
      RUNLEASE_DRAIN_MS: settings.drainMs?.toString(),
      ...own.env,
    });
    const [line] = await child.waitForOutput(/^.*"worker started".*$/m);
    const { id, url } = JSON.parse(line);
    return { ...child, id, url, get: (path: string) => fetch(url + path) };
  }

  /** The record, once it passes the check. */
  const when = (runRef: string, check: (run: RunRecord) => unknown) =>
    until(
      async () => {
        const run = await client.get(runRef);
        if (check(run)) return run;
        throw new Error(JSON.stringify({ ...run, request: undefined }));
      },
      { what: String(check) },
    );

  return {
    redis,
    store,
    api,
    client,
    effects,
    worker,
    spawnWorker,
    when,
    waitingFor: (runRef: string, kind: string) => when(runRef, (run) => run.waitingFor?.kind === kind),
    /** Submits, and gives the terminal record. */
    run: async (request: Parameters<typeof client.submit<any>>[0]): Promise<RunRecord<any>> =>
      client.wait((await client.submit(request)).runRef),
  };
}
