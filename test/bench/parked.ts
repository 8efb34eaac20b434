// What runs that wait for approval cost, beside an empty fleet that idles at the same time.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { metric } from "../support/fleet.js";
import { submitRuns } from "./programs/batches.js";
import { answerOf } from "./programs/workload.js";
import { meterCpu, redisInfo, startDurableRedis } from "./support/meters.js";
import { startApi, startProgram } from "./support/program.js";
import { figure, printTable, printTarget, readOptions } from "./support/report.js";
import { connect, untilIdle } from "./support/runs.js";

/** Of one core. Two empty fleets differ by less. */
const NOISE_PERCENT = 0.25;

async function startParked(provider: object, runs: number) {
  const redis = await startDurableRedis();
  const worker = await startProgram("worker", { store: { url: redis.url }, provider, needsApproval: true });
  const client = connect(redis);
  await submitRuns(client, 0, runs);
  await untilIdle(client);
  return { redis, worker, client, runs };
}

async function idle(
  { redis, worker, client, runs }: Awaited<ReturnType<typeof startParked>>,
  seconds: number,
) {
  const commandsBefore = await redisInfo(redis, "total_commands_processed");
  const cpu = meterCpu({ worker: worker.pid, redis: redis.pid });
  await sleep(seconds * 1000);
  const cpuMs = cpu();
  return {
    "waiting runs": runs,
    "worker CPU, %": cpuMs.worker / seconds / 10,
    "Redis CPU, %": cpuMs.redis / seconds / 10,
    "Redis commands/s": ((await redisInfo(redis, "total_commands_processed")) - commandsBefore) / seconds,
    "slots in use": metric(await worker.call("metrics"), "runlease_slots_in_use"),
    demand: (await client.scale()).demand,
  };
}

export async function run(args: string[]) {
  const { runs, seconds } = readOptions(args, { runs: 10_000, seconds: 40 });
  const api = await startApi({ turns: 2 });
  const fleets = [await startParked(api.provider, 0), await startParked(api.provider, runs)];
  // V8 gives memory back for a while after a burst of work.
  await sleep(seconds * 1000);
  const [empty, parked] = await Promise.all(fleets.map((fleet) => idle(fleet, seconds)));

  const { client } = fleets[1];
  let [pending, cursor] = [0, undefined as string | undefined];
  do {
    const page = await client.approvals({ limit: 1000, cursor });
    [pending, cursor] = [pending + page.approvals.length, page.nextCursor];
  } while (cursor);
  assert.deepEqual({ pending, calls: (await api.call("bill")).calls }, { pending: runs, calls: runs });
  const [{ runRef, callId }] = (await client.approvals()).approvals;
  await client.decide(runRef, callId, { decision: "approve" });
  const { task, result } = await client.wait(runRef);
  assert.equal(result, answerOf(task));

  printTable(`One worker and its Redis, idle for ${seconds} s`, [empty, parked]);
  const cpuOf = (row: typeof empty) => row["worker CPU, %"] + row["Redis CPU, %"];
  const [extra, slots] = [cpuOf(parked) - cpuOf(empty), parked["slots in use"]];
  printTarget(`${figure(runs)} waiting runs use no slot`, slots === 0, `${slots} slots`);
  printTarget(`they add under ${NOISE_PERCENT}% of a core`, extra < NOISE_PERCENT, `${extra.toFixed(2)}%`);
}
