// Four workers with more work than the provider's quota allows, with each of its three limits binding in turn.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import Anthropic from "@anthropic-ai/sdk";
import { Queue } from "bullmq";
import { createClient } from "runlease";
import type { SimulatedApi, SimulatedRequest } from "runlease/testing";
import { reply, startSimulatedApi } from "runlease/testing";
import { onCleanup, withCleanup } from "../support/cleanup.js";
import { spawnCli } from "../support/process.js";
import { startRedis } from "../support/redis.js";
import { until } from "../support/until.js";
import { startProgram } from "./support/program.js";
import { figure, printTable, printTarget, readOptions } from "./support/report.js";

const MODEL = "claude-sonnet-5-6";
const CONCURRENCY = 50;
const MEAN_INPUT = 1000;
const MEAN_OUTPUT = 300;
/** The limits that do not bind are this many times what the work needs. */
const SLACK = 3;

const LIMITS = {
  requests: { mean: 1, usedBy: () => 1 },
  input: { mean: MEAN_INPUT, usedBy: ({ usage }: SimulatedRequest) => usage!.input + usage!.cacheWrite },
  output: { mean: MEAN_OUTPUT, usedBy: ({ usage }: SimulatedRequest) => usage!.output },
};
type Limit = keyof typeof LIMITS;

const DEFAULTS = {
  limits: Object.keys(LIMITS),
  contenders: ["runlease", "bullmq"],
  seconds: 30,
  "calls-per-second": 30,
  "burst-seconds": 2,
  "reply-ms": 400,
  workers: 4,
  /** Another program takes a third of the quota with the same key. */
  shared: false,
};
type Options = typeof DEFAULTS;

/** From a quarter of the mean to seven quarters, the same in every run of the benchmark. */
const spread = (mean: number, index: number, step: number) =>
  Math.round(mean * (0.25 + 1.5 * ((index * step) % 1)));
const taskOf = (index: number) => `${index} ${"word".repeat(spread(MEAN_INPUT, index, Math.SQRT2))}`;

interface Setting {
  redis: string;
  api: SimulatedApi;
  workers: number;
  tasks: string[];
}

/** Each starts its workers, submits the tasks, and gives a way to count the ones that failed. */
const CONTENDERS: Record<string, (setting: Setting) => Promise<() => Promise<number>>> = {
  async runlease({ redis, api, workers, tasks }) {
    const args = ["worker", "--metrics-port", "0", "--concurrency", String(CONCURRENCY)];
    const env = { REDIS_URL: redis, ANTHROPIC_API_KEY: api.apiKey, ANTHROPIC_BASE_URL: api.url };
    await Promise.all(
      Array.from({ length: workers }, () => spawnCli(args, env).waitForOutput(/worker started/)),
    );
    const client = createClient({ redis });
    onCleanup(() => client.close());
    for (let at = 0; at < tasks.length; at += 200) {
      await client.submitBulk(
        tasks.slice(at, at + 200).map((task) => ({ task, model: MODEL, group: "quota" })),
      );
    }
    return async () => (await client.groups.get("quota")).counts.failed ?? 0;
  },

  async bullmq({ redis, api, workers, tasks }) {
    const provider = { apiKey: api.apiKey, baseUrl: api.url };
    const settings = { provider, redis, concurrency: CONCURRENCY, model: MODEL };
    await Promise.all(Array.from({ length: workers }, () => startProgram("quota-bullmq", settings)));
    const queue = new Queue("agents", { connection: { url: redis } });
    onCleanup(() => queue.close());
    const opts = { attempts: 5, backoff: { type: "exponential", delay: 1000 } };
    await queue.addBulk(tasks.map((task) => ({ name: "run", data: { task }, opts })));
    return () => queue.getFailedCount();
  },
};

/** Calls at a steady rate, whatever the answers. */
function shareKey({ url, apiKey }: SimulatedApi, callsPerSecond: number) {
  const sdk = new Anthropic({ baseURL: url, apiKey, maxRetries: 0, defaultHeaders: { "x-stranger": "1" } });
  let index = 0;
  const timer = setInterval(() => {
    const messages = [{ role: "user" as const, content: taskOf(index++) }];
    sdk.messages.create({ model: MODEL, max_tokens: 1000, messages }).catch(() => {});
  }, 1000 / callsPerSecond);
  onCleanup(() => clearInterval(timer));
}

async function measure(limit: Limit, contender: string, options: Options) {
  const { seconds, workers, "calls-per-second": rate, "burst-seconds": burstSeconds } = options;
  const perMinute = (name: Limit) => rate * 60 * LIMITS[name].mean * (name === limit ? 1 : SLACK);
  const api = await startSimulatedApi({
    quota: {
      requestsPerMinute: perMinute("requests"),
      inputTokensPerMinute: perMinute("input"),
      outputTokensPerMinute: perMinute("output"),
      burstSeconds,
    },
    thinking: false,
    deltas: 4,
    deltaMs: options["reply-ms"] / 4,
    script: ({ task }) => reply.text("word".repeat(spread(MEAN_OUTPUT, Number.parseInt(task, 10), Math.PI))),
  });
  onCleanup(api.close);
  // The quota is the full bucket at the start, and what flows into it.
  const quotaSeconds = seconds + burstSeconds;
  const tasks = Array.from(
    { length: Math.ceil(rate * quotaSeconds * 1.2) + workers * CONCURRENCY },
    (_, index) => taskOf(index),
  );
  const countFailed = await CONTENDERS[contender]({ redis: (await startRedis()).url, api, workers, tasks });

  const endMs = (await api.waitFor(() => true)).receivedAtMs + seconds * 1000;
  if (options.shared) shareKey(api, rate / 3);
  await sleep(endMs - Date.now());
  const calls = api.requests.filter(({ receivedAtMs }) => receivedAtMs < endMs);
  await until(() => calls.every(({ status, stopReason }) => status === 429 || stopReason));
  const served = calls.filter(({ status }) => status === 200);
  const own = calls.filter(({ headers }) => !headers["x-stranger"]);
  const throttled = own.filter(({ status }) => status === 429).length;
  assert(calls.every(({ status }) => status === 200 || status === 429));
  const used = served.reduce((sum, call) => sum + LIMITS[limit].usedBy(call), 0);
  return {
    limit,
    contender,
    "quota used, %": (100 * used) / ((perMinute(limit) / 60) * quotaSeconds),
    "throttled, %": (100 * throttled) / own.length,
    calls: own.length,
    "failed runs": await countFailed(),
  };
}

export async function run(args: string[]) {
  const options = readOptions(args, DEFAULTS);
  const rows = [];
  for (const limit of options.limits as Limit[]) {
    for (const contender of options.contenders)
      rows.push(await withCleanup(() => measure(limit, contender, options)));
  }
  printTable(
    `${options.workers} workers for ${options.seconds} s from a cold start, against a quota of about ${options["calls-per-second"]} calls a second in buckets of ${options["burst-seconds"]} s`,
    rows,
  );
  for (const row of rows.filter(({ contender }) => contender === "runlease")) {
    const { limit, "quota used, %": used, "throttled, %": throttled } = row;
    printTarget(`at least 90% of the ${limit} quota used`, used >= 90, `${figure(used)}%`);
    printTarget(`under 1% of calls throttled on ${limit}`, throttled < 1, `${figure(throttled)}%`);
  }
}
