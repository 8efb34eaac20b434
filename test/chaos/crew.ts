import { join } from "node:path";
import { mcpServerOf } from "../support/mcp.js";
import type { Child } from "../support/process.js";
import { ROOT, skewedBy, spawnNode } from "../support/process.js";
import type { TestRedis } from "../support/redis.js";
import type { RedisProxy } from "../support/redis-proxy.js";
import { startRedisProxy } from "../support/redis-proxy.js";
import { agentOf, MCP_SERVER, MCP_TOOL, MODEL, PRICES, READER, TOOLS } from "./workload.js";
import type { Caller, World } from "./world.js";

export interface Member {
  process: Child;
  /** Its own way to Redis, so that it can be cut off alone. */
  proxy: RedisProxy;
  caller: Caller;
}

export type Crew = Awaited<ReturnType<typeof startCrew>>;

const CONFIG = {
  model: MODEL,
  prices: { [MODEL]: PRICES },
  retryBackoffMs: 50,
  streamIdleMs: 3000,
  batch: { gatherMs: 200, pollMs: 100 },
  tools: TOOLS.map((tool) => ({ ...tool, inputSchema: { type: "object" } })),
};

/** The worker processes. */
export async function startCrew(
  world: World,
  redis: TestRedis,
  options: { cli: string; workers: number; leaseMs: number; env: Record<string, string> },
) {
  const everyone: Member[] = [];
  /** Those that no fault is busy with. */
  const healthy = new Set<Member>();
  const dismissed = new Set<Member>();
  const mishaps: string[] = [];

  async function hire(skewMs = 0) {
    const [proxy, caller] = await Promise.all([startRedisProxy(redis), world.addCaller()]);
    const config = join(ROOT, "test/chaos/worker-config.mjs");
    const flags = `--metrics-port 0 --concurrency 30 --drain-ms 100 --lease-ms ${options.leaseMs}`;
    const mcpServers = { [MCP_SERVER]: { ...mcpServerOf(caller.toolUrl, [MCP_TOOL]), maxConcurrent: 2 } };
    const process = spawnNode([options.cli, "worker", "--config", config, ...flags.split(" ")], {
      TEST_CONFIG: JSON.stringify({
        ...CONFIG,
        agents: [agentOf(everyone.length), READER],
        toolUrl: caller.toolUrl,
        mcpServers,
      }),
      ANTHROPIC_API_KEY: caller.apiKey,
      ANTHROPIC_BASE_URL: world.url,
      REDIS_URL: proxy.url,
      ...options.env,
      ...(skewMs !== 0 && skewedBy(skewMs)),
    });
    const member = { process, proxy, caller };
    everyone.push(member);
    void process.exited.then(({ code, signal }) => {
      healthy.delete(member);
      if (!dismissed.has(member)) mishaps.push(`A worker ended by itself with ${code ?? signal}.`);
    });
    await process.waitForOutput(/"worker started"/, { timeoutMs: 120_000 });
    healthy.add(member);
  }

  async function replace(member: Member, signal: "SIGKILL" | "SIGTERM", skewMs = 0) {
    dismissed.add(member);
    member.process.kill(signal);
    const [{ code }] = await Promise.all([member.process.exited, hire(skewMs)]);
    if (signal === "SIGTERM" && code !== 0) mishaps.push(`A drained worker exited with ${code}.`);
  }

  /** No fault here is a reason for a worker to crash, or to log an error. */
  const complaints = () => [
    ...mishaps,
    ...everyone.flatMap(
      ({ process }) =>
        (process.stdout() + process.stderr()).match(/^.*"level":"?(50|60|error|fatal).*$/gm) ?? [],
    ),
  ];

  await Promise.all(Array.from({ length: options.workers }, () => hire()));
  return { healthy, replace, complaints };
}
