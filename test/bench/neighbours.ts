// A quiet space beside each bad neighbour in turn, and beside as many runs that behave.
import assert from "node:assert/strict";
import { setPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { withCleanup } from "../support/cleanup.js";
import { metric } from "../support/fleet.js";
import { CLI, spawnProducer } from "../support/process.js";
import { CALLBACKS, startReceiver } from "../support/receiver.js";
import { startDurableRedis } from "./support/meters.js";
import { startProgram } from "./support/program.js";
import { figure, printTable, printTarget, readOptions } from "./support/report.js";

const NAMES = ["patterns", "values", "overload", "receiver", "cancel", "flood"];
const QUIET_PER_SECOND = 20;
const WARM_UP_RUNS = 20;
const MOST_TIMES = 3;
const MOST_SCRIPT_MS = 25;
/** Every other run of the quiet space has a pattern, so that it shares the checker's threads. */
const PATTERNED = { type: "string", pattern: "^done$" };

type Options = { seconds: number; width: number; percent: number };

const p99 = (values: number[]) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * 0.99) - 1];

async function startStage({ seconds, width, percent }: Options) {
  const redis = await startDurableRedis();
  await redis.client.config("SET", "auto-aof-rewrite-percentage", 0);
  const shared = {
    store: { url: redis.url },
    seconds,
    width,
    scale: percent / 100,
    overloaded: "claude-haiku-5-5",
  };
  const large = await startProgram("neighbour-api", shared);
  const api = await startProgram("neighbour-api", {
    ...shared,
    largeUrl: (await large.call("provider")).baseUrl,
  });
  const worker = await startProgram("neighbour-worker", { ...shared, provider: await api.call("provider") });
  const producer = await spawnProducer(CLI, {
    REDIS_URL: redis.url,
    LOG_LEVEL: "info",
    RUNLEASE_CALLBACK_HOSTS: CALLBACKS.callbackHosts,
    RUNLEASE_WEBHOOK_SECRET: CALLBACKS.webhookSecret,
  });
  const neighbour = await startProgram("neighbour", { ...shared, producerUrl: producer.url });
  // Redis times a script by the wall clock, and would count the time for which the others had its core.
  for (const { pid } of [api, worker, producer]) setPriority(pid, 10);
  // The provider and the neighbour's own service would be on other machines.
  for (const { pid } of [large, neighbour]) setPriority(pid, 19);
  return { redis, worker, producer, neighbour };
}

/** From the submission over HTTP until the callback has come. */
async function startQuiet(url: string) {
  const waiting = new Map<string, () => void>();
  const receiver = await startReceiver((count) => {
    waiting.get(String(receiver.received[count - 1].event.data.metadata))?.();
    return 204;
  });
  let serial = 0;
  return async () => {
    const task = `quiet ${serial++}`;
    const request = {
      task,
      space: "quiet",
      metadata: task,
      callbackUrl: receiver.url,
      resultSchema: serial % 2 ? PATTERNED : undefined,
    };
    const called = new Promise<void>((resolve) => waiting.set(task, resolve));
    const startMs = performance.now();
    const posted = await fetch(`${url}/v1/runs`, {
      method: "POST",
      body: JSON.stringify(request),
      headers: { "content-type": "application/json" },
    });
    const { runRef } = (await posted.json()) as any;
    const run = (await (await fetch(`${url}/v1/runs/${runRef}?wait=60`)).json()) as any;
    const resultMs = performance.now() - startMs;
    assert.equal(run.result, "done", JSON.stringify(run));
    await called;
    return { resultMs, callbackMs: performance.now() - startMs, attempts: run.attempts };
  };
}

async function measure(name: string, how: "act" | "behave", options: Options) {
  const { redis, worker, producer, neighbour } = await startStage(options);
  const quietRun = await startQuiet(producer.url);
  await Promise.all(Array.from({ length: WARM_UP_RUNS }, quietRun));
  await redis.client.config("SET", "slowlog-log-slower-than", 1000, "slowlog-max-len", 100_000);
  if (how === "act") await neighbour.call("prepare", { name });

  const count = Math.ceil(options.seconds * QUIET_PER_SECOND);
  const [runs, quiet] = await Promise.all([
    neighbour.call(how, { name }),
    Promise.all(
      Array.from({ length: count }, (_, at) => sleep((at * 1000) / QUIET_PER_SECOND).then(quietRun)),
    ),
  ]);
  const slow = (await redis.client.slowlog("GET", -1)) as [number, number, number][];
  return {
    runs,
    resultMs: p99(quiet.map(({ resultMs }) => resultMs)),
    callbackMs: p99(quiet.map(({ callbackMs }) => callbackMs)),
    lostLeases:
      metric(await worker.call("metrics"), "runlease_leases_lost_total") +
      quiet.filter(({ attempts }) => attempts > 1).length,
    slowestMs: slow.reduce((most, [, , micros]) => Math.max(most, micros / 1000), 0),
  };
}

export async function run(args: string[]) {
  const { neighbours, ...options } = readOptions(args, {
    neighbours: NAMES,
    seconds: 30,
    width: 100,
    percent: 100,
  });
  const alone = await withCleanup(() => measure("nobody", "behave", options));
  const rows = [];
  for (const name of neighbours) {
    const good = await withCleanup(() => measure(name, "behave", options));
    const bad = await withCleanup(() => measure(name, "act", options));
    rows.push({
      neighbour: name,
      "its runs": bad.runs,
      "p99 beside good, ms": good.resultMs,
      "p99 beside bad, ms": bad.resultMs,
      "callback, good": good.callbackMs,
      "callback, bad": bad.callbackMs,
      "lost leases": bad.lostLeases,
      "slowest command, ms": bad.slowestMs,
    });
  }
  printTable(
    `A quiet space at ${QUIET_PER_SECOND} runs a second for ${options.seconds} s. Alone, its p99 is ${figure(alone.resultMs)} ms.`,
    rows,
  );
  for (const row of rows) {
    const times = Math.max(
      row["p99 beside bad, ms"] / row["p99 beside good, ms"],
      row["callback, bad"] / row["callback, good"],
    );
    const lost = row["lost leases"];
    printTarget(
      `beside ${row.neighbour}, at most ${MOST_TIMES} times the p99 and no lost lease`,
      times <= MOST_TIMES && lost === 0,
      `${figure(times)} times, ${lost} lost`,
    );
  }
  const slowestMs = Math.max(...rows.map((row) => row["slowest command, ms"]));
  printTarget(
    `no script takes over ${MOST_SCRIPT_MS} ms`,
    slowestMs <= MOST_SCRIPT_MS,
    `${figure(slowestMs)} ms`,
  );
}
