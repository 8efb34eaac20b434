// What a run costs Redis: bytes while queued, bytes once finished, and CPU.
import assert from "node:assert/strict";
import { withCleanup } from "../support/cleanup.js";
import type { TestRedis } from "../support/redis.js";
import { submitRuns } from "./programs/batches.js";
import { TURNS } from "./programs/workload.js";
import { meterCpu, startDurableRedis, usedBytes } from "./support/meters.js";
import { startApi, startProgram } from "./support/program.js";
import { figure, printTable, printTarget, readOptions } from "./support/report.js";
import { assertAllAnswered, connect, untilIdle } from "./support/runs.js";

/** These go first, so that what Redis allocates once, such as the scripts, is not counted. */
const EARLIER_RUNS = 2;
const LONG_RUN_TURNS = 20;

async function bytesByKindOfKey({ client }: TestRedis) {
  const bytes: Record<string, number> = {};
  const add = async (key: string) => {
    const [kind, size] = [key.split(":")[2], await client.memory("USAGE", key, "SAMPLES", 0)];
    bytes[kind] = (bytes[kind] ?? 0) + Number(size);
  };
  for await (const keys of client.scanStream({ count: 1000 })) await Promise.all(keys.map(add));
  return bytes;
}

async function measure(turns: number, runs: number) {
  const [redis, api] = [await startDurableRedis(), await startApi({ turns })];
  const client = connect(redis);
  const submit = (from: number, count: number) => withCleanup(() => submitRuns(connect(redis), from, count));
  const work = () =>
    withCleanup(async () => {
      await startProgram("worker", { store: { url: redis.url }, provider: api.provider, concurrency: 100 });
      await untilIdle(client);
    });
  await submit(runs, EARLIER_RUNS);
  await work();

  const [emptyBytes, cpu] = [await usedBytes(redis), meterCpu({ redis: redis.pid })];
  await submit(0, runs);
  const queuedBytes = await usedBytes(redis);
  await work();
  const [cpuMs, finishedBytes] = [cpu().redis, await usedBytes(redis)];

  await assertAllAnswered(client, runs + EARLIER_RUNS);
  assert.equal((await api.call("bill")).calls, (runs + EARLIER_RUNS) * turns);
  const { messages } = await client.messages((await client.list()).runs[0].runRef);
  const transcript = Buffer.byteLength(JSON.stringify(messages));
  const largestKeys = Object.entries(await bytesByKindOfKey(redis))
    .sort((a, b) => b[1] - a[1])
    .slice(0, 5);
  return {
    turns,
    runs,
    "transcript bytes": transcript,
    "queued bytes": (queuedBytes - emptyBytes) / runs,
    "finished bytes": (finishedBytes - emptyBytes) / runs,
    allowed: 1.5 * transcript + 3000,
    "Redis CPU ms": cpuMs / runs,
    "largest keys": largestKeys.map(([kind, bytes]) => `${kind} ${Math.round(bytes / runs)}`).join(", "),
  };
}

export async function run(args: string[]) {
  const { runs } = readOptions(args, { runs: 5000 });
  const rows = [
    await withCleanup(() => measure(1, runs)),
    await withCleanup(() => measure(TURNS, runs)),
    await withCleanup(() => measure(LONG_RUN_TURNS, Math.ceil((runs * TURNS) / LONG_RUN_TURNS))),
  ];
  printTable("For one run, with its indexes", rows);
  for (const { turns, "finished bytes": bytes, allowed } of rows) {
    printTarget(
      `a finished ${turns}-turn run in 1.5 times its transcript plus 3 KB`,
      bytes <= allowed,
      `${figure(bytes)} of ${figure(allowed)} bytes`,
    );
  }
}
