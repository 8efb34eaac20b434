// What runs that wait for approval or sleep cost, beside an empty fleet that idles at the same time.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { reply, startSimulatedApi } from "runlease/testing";
import { onCleanup } from "../support/cleanup.js";
import { metric } from "../support/fleet.js";
import { submitRuns } from "./programs/batches.js";
import { answerOf } from "./programs/workload.js";
import { meterCpu, redisInfo, startDurableRedis } from "./support/meters.js";
import { startApi, startProgram } from "./support/program.js";
import { figure, printTable, printTarget, readOptions } from "./support/report.js";
import { connect, untilIdle } from "./support/runs.js";

/** Of one core. Two empty fleets differ by less. */
const NOISE_PERCENT = 0.25;

const MOST_SLEEPING_PERCENT = 1;
const MOST_LATE_MS = 1000;
const DAY_SECONDS = 86_400;

async function startParked(provider: object, runs: number, fields?: object) {
  const redis = await startDurableRedis();
  const startWorker = () =>
    startProgram("worker", { store: { url: redis.url }, provider, needsApproval: true });
  const first = await startWorker();
  const client = connect(redis);
  await submitRuns(client, 0, runs, fields);
  await untilIdle(client);
  // A worker that has done a burst of work goes on tidying its heap, which is no cost of the runs that wait.
  process.kill(first.pid!, "SIGKILL");
  return { redis, worker: await startWorker(), client, runs };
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

/** How long after its time each of some sleeps was followed by the model's next call, one at a time on an idle fleet. */
async function timerDelays(timers: number) {
  const api = await startSimulatedApi({
    script: ({ turn, inputs }) => (turn === 1 ? reply.toolCall("sleep", inputs) : "done"),
  });
  onCleanup(api.close);
  const { client } = await startParked({ apiKey: api.apiKey, baseUrl: api.url }, 0);
  const delaysMs: number[] = [];
  for (let count = 0; count < timers; count++) {
    // Some are shorter than the time between two looks at the due set.
    const untilMs = Date.now() + 100 + ((count * 137) % 1400);
    const { runRef } = await client.submit({
      task: "Sleep",
      inputs: { until: new Date(untilMs).toISOString() },
      tools: ["sleep"],
    });
    assert.equal((await client.wait(runRef)).result, "done");
    delaysMs.push(api.requests.at(-1)!.receivedAtMs - untilMs);
  }
  return delaysMs;
}

export async function run(args: string[]) {
  const { runs, sleepers, seconds, timers } = readOptions(args, {
    runs: 10_000,
    sleepers: 100_000,
    seconds: 40,
    timers: 20,
  });
  const [api, sleepApi] = await Promise.all([
    startApi({ turns: 2 }),
    startApi({ sleepSeconds: DAY_SECONDS }),
  ]);
  const fleets = [
    await startParked(api.provider, 0),
    await startParked(api.provider, runs),
    await startParked(sleepApi.provider, sleepers, { tools: ["sleep"] }),
  ];
  await sleep(seconds * 1000);
  const [empty, parked, sleeping] = await Promise.all(fleets.map((fleet) => idle(fleet, seconds)));
  assert.deepEqual((await fleets[2].client.overview()).waiting, { timer: sleepers });
  const delaysMs = await timerDelays(timers);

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

  printTable(`One worker and its Redis, idle for ${seconds} s`, [empty, parked, sleeping]);
  const cpuOf = (row: typeof empty) => row["worker CPU, %"] + row["Redis CPU, %"];
  const [extra, slots] = [cpuOf(parked) - cpuOf(empty), parked["slots in use"]];
  printTarget(`${figure(runs)} waiting runs use no slot`, slots === 0, `${slots} slots`);
  printTarget(`they add under ${NOISE_PERCENT}% of a core`, extra < NOISE_PERCENT, `${extra.toFixed(2)}%`);
  const all = cpuOf(sleeping);
  printTarget(
    `with ${figure(sleepers)} sleeping runs, no slot and at most ${MOST_SLEEPING_PERCENT}% of a core more`,
    sleeping["slots in use"] === 0 && all - cpuOf(empty) <= MOST_SLEEPING_PERCENT,
    `${(all - cpuOf(empty)).toFixed(2)}% more, ${all.toFixed(2)}% in all`,
  );
  const [soonest, latest] = [Math.min(...delaysMs), Math.max(...delaysMs)];
  printTarget(
    `a lone timer fires within ${MOST_LATE_MS} ms, and never early`,
    soonest >= 0 && latest <= MOST_LATE_MS,
    `${soonest} to ${latest} ms after its time, in ${timers} tries`,
  );
}
