// A worker's memory, with many streams open at once and over many runs.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { withCleanup } from "../support/cleanup.js";
import { metric } from "../support/fleet.js";
import { until } from "../support/until.js";
import { submitRuns } from "./programs/batches.js";
import { TURNS } from "./programs/workload.js";
import { peakRssMb, startDurableRedis } from "./support/meters.js";
import { startApi, startProgram } from "./support/program.js";
import { figure, printTable, printTarget, readOptions } from "./support/report.js";
import { assertAllAnswered, connect, PATIENTLY, untilIdle } from "./support/runs.js";

const DEFAULTS = { only: ["streams", "runs"], streams: 2000, seconds: 32, runs: 100_000 };
const READINGS = 10;
const FLAT = 1.1;

async function openStreams({ streams, seconds }: typeof DEFAULTS) {
  const [redis, api] = [await startDurableRedis(), await startApi()];
  const worker = await startProgram("worker", {
    store: { url: redis.url },
    provider: api.provider,
    concurrency: streams,
  });
  const client = connect(redis);
  await api.call("hold", { deltaMs: (seconds * 1000) / 32 });
  await submitRuns(client, 0, streams);
  await until(async () => (await api.call("bill")).calls >= streams * TURNS, PATIENTLY);
  await sleep(seconds * 1000);
  const held = metric(await worker.call("metrics"), "runlease_slots_in_use");
  await api.call("release");
  await untilIdle(client);
  const lost = metric(await worker.call("metrics"), "runlease_leases_lost_total");
  const peakMb = peakRssMb(worker.pid)!;

  printTable(`One worker, with its streams open for ${seconds} s`, [
    { "runs held": held, "peak MB": peakMb, "leases lost": lost },
  ]);
  printTarget(`${figure(streams)} open streams in under 500 MB`, peakMb < 500, `${figure(peakMb)} MB`);
  printTarget("no lost lease", lost === 0, `${lost} lost`);
  assert.deepEqual(
    { held, calls: (await api.call("bill")).calls },
    { held: streams, calls: streams * TURNS },
  );
  await assertAllAnswered(client, streams);
}

async function manyRuns({ runs }: typeof DEFAULTS) {
  const [turns, concurrency, step] = [2, 100, Math.ceil(runs / READINGS)];
  const [redis, api] = [await startDurableRedis(), await startApi({ turns })];
  const driver = await startProgram("contenders/runlease", {
    store: { url: redis.url },
    provider: api.provider,
    concurrency,
  });
  const rows = [];
  while (rows.length < READINGS) {
    await driver.call("load", { concurrency, runs: step });
    const { liveMb, rssMb } = await driver.call("memory");
    rows.push({ runs: step * (rows.length + 1), "live MB": liveMb, "resident MB": rssMb });
  }
  assert.equal((await api.call("bill")).calls, step * READINGS * turns);

  printTable("A worker and its client in one process, after a full collection", rows);
  const [early, last] = [rows[1], rows[READINGS - 1]];
  for (const what of ["live MB", "resident MB"] as const) {
    const growth = last[what] / early[what];
    printTarget(
      `${what} after ${figure(last.runs)} runs within ${FLAT} times that after ${figure(early.runs)}`,
      growth <= FLAT,
      `${figure(growth)} times`,
    );
  }
}

export async function run(args: string[]) {
  const options = readOptions(args, DEFAULTS);
  if (options.only.includes("streams")) await withCleanup(() => openStreams(options));
  if (options.only.includes("runs")) await withCleanup(() => manyRuns(options));
}
