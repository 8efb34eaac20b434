// How soon the fleet reacts to a dead worker, a cancel, a drain and an outage. Workers are `runlease worker` processes.
import assert from "node:assert/strict";
import { reply } from "runlease/testing";
import { withCleanup } from "../support/cleanup.js";
import type { Fleet } from "../support/fleet.js";
import { latch, startFleet } from "../support/fleet.js";
import { spawnCli } from "../support/process.js";
import { startRedisProxy } from "../support/redis-proxy.js";
import { until } from "../support/until.js";
import { timed } from "./programs/timed.js";
import { startDurableRedis } from "./support/meters.js";
import { figure, median, printTable, printTarget, readOptions } from "./support/report.js";

const DEFAULT_LEASE_MS = 15_000;
const DRAIN_MS = 500;
const DEFAULTS = {
  only: ["kill", "cancel", "drain", "exit", "outage"],
  kills: 5,
  cancels: 100,
  drains: 15,
  exits: 5,
  outages: 5,
  "lease-ms": DEFAULT_LEASE_MS,
};

let serial = 0;

/** A run of four turns, whose first stream of turn 3 stays open until `finishTurn`. */
async function reachTurnThree({ api, client, effects }: Fleet) {
  const task = `Run ${serial++}`;
  const calls = () => api.requests.filter((request) => request.task === task);
  const hold = latch();
  api.script(({ turn, task: asked }) => {
    if (asked !== task) return "Warm.";
    const isHeld = turn === 3 && calls().length === 3;
    return turn === 4 ? task : reply.toolCall("lookup", { turn }, isHeld ? { hold: hold.opened } : {});
  });
  const { runRef } = await client.submit({ task });
  const held = await api.waitFor((request) => request.task === task && request.turn === 3 && request.usage);
  return {
    runRef,
    held,
    finishTurn: hold.open,
    nextCall: () => api.waitFor((request) => request.task === task && request === calls()[3]),
    /** Waits for the right result, and checks that each tool ran once and that these turns were asked for. */
    async completes(turns: number[]) {
      assert.equal((await client.wait(runRef)).result, task);
      assert.deepEqual(
        calls().map(({ turn }) => turn),
        turns,
      );
      assert.deepEqual(
        effects.filter((effect) => effect.runRef === runRef).map(({ args }) => args.turn),
        [1, 2, 3],
      );
    },
  };
}

type Worker = Awaited<ReturnType<Fleet["spawnWorker"]>>;
type Sample = (fleet: Fleet, holder: Worker, addWorker: () => Promise<Worker>) => Promise<number>;

const kill: Sample = async (fleet, holder, addWorker) => {
  const run = await reachTurnThree(fleet);
  await addWorker();
  return timed(() => {
    holder.kill("SIGKILL");
    return run.completes([1, 2, 3, 3, 4]);
  });
};

const cancel: Sample = async (fleet) => {
  const { runRef, held } = await reachTurnThree(fleet);
  const closed = fleet.api.waitFor((request) => request === held && request.clientClosed);
  const ms = await timed(() => Promise.race([closed, fleet.client.cancel(runRef).then(() => closed)]));
  assert.equal((await fleet.client.wait(runRef)).state, "cancelled");
  return ms;
};

/** Gives runs to the fleet until a worker other than this key's has called the provider. */
async function warmSuccessor({ api, run }: Fleet, holderKey: string | undefined) {
  do await run({ task: `Warm-up ${serial++}` });
  while (api.requests.at(-1)!.apiKey === holderKey);
}

/** The old worker finishes the turn. The clock stops when the new one has run its tool and asks for the next. */
const drainTo =
  (successor: "warm" | "new"): Sample =>
  async (fleet, holder, addWorker) => {
    const run = await reachTurnThree(fleet);
    await addWorker();
    if (successor === "warm") await warmSuccessor(fleet, run.held.apiKey);
    holder.kill("SIGTERM");
    await until(async () => (await holder.get("/readyz")).status === 503);
    const ms = await timed(() => {
      run.finishTurn();
      return run.nextCall();
    });
    await run.completes([1, 2, 3, 4]);
    assert.notEqual((await run.nextCall()).apiKey, run.held.apiKey, "the old worker went on with the run");
    assert.equal((await holder.exited).code, 0);
    return ms;
  };

/** The time past the drain time, for a worker whose tool ignores its signal. */
const exit: Sample = async (fleet, holder, addWorker) => {
  fleet.api.script(reply.toolCall("hang", { ignoresSignal: true }));
  const { runRef } = await fleet.client.submit({ task: `Run ${serial++}` });
  await until(() => fleet.effects.some((effect) => effect.runRef === runRef));
  const ms = await timed(async () => {
    holder.kill("SIGTERM");
    assert.equal((await holder.exited).code, 0);
  });
  await addWorker();
  assert.equal((await fleet.waitingFor(runRef, "tool-outcome")).attempts, 1);
  return ms - DRAIN_MS;
};

const outage =
  (kind: "refuses" | "is silent"): Sample =>
  (fleet) =>
    withCleanup(async () => {
      const proxy = await startRedisProxy(fleet.redis);
      const producer = spawnCli(["serve", "--port", "0"], { REDIS_URL: proxy.url });
      const [, url] = await producer.waitForOutput(/"url":"(.*?)"/);
      const headers = { "content-type": "application/json" };
      const body = () => JSON.stringify({ task: `Run ${serial++}`, pool: "idle" });
      const submit = async () =>
        (await fetch(`${url}/v1/runs`, { method: "POST", headers, body: body() })).status;
      assert.equal(await submit(), 201);
      await (kind === "refuses" ? proxy.stop() : proxy.blackhole());
      return timed(async () => assert.equal(await submit(), 503));
    });

async function sampleMany(sample: Sample, count: number, leaseMs: number) {
  const fleet = await startFleet({
    redis: await startDurableRedis(),
    tools: { lookup: {}, hang: { execute: () => latch().opened } },
    config: { retryBackoffMs: undefined },
  });
  let holder: Worker;
  async function addWorker() {
    const drainMs = sample === exit ? DRAIN_MS : undefined;
    holder = await fleet.spawnWorker({ leaseMs, drainMs, provider: { apiKey: `simulated-${serial++}` } });
    return holder;
  }
  await addWorker();
  const times: number[] = [];
  while (times.length < count) times.push(await sample(fleet, holder!, addWorker));
  return times;
}

export async function run(args: string[]) {
  const options = readOptions(args, DEFAULTS);
  const leaseMs = options["lease-ms"];
  const parts = [
    ["kill", kill, options.kills, 20_000, `SIGKILL in turn 3 to the result, with a lease of ${leaseMs} ms`],
    ["cancel", cancel, options.cancels, 100, "cancel to the provider's connection closing"],
    ["drain", drainTo("warm"), options.drains, 100, "drain to a worker that has made a call"],
    ["drain", drainTo("new"), options.drains, 100, "drain to a worker that has just started"],
    ["exit", exit, options.exits, 1000, "the drain time's end to the exit, with a stuck tool"],
    ["outage", outage("refuses"), options.outages, 2000, "a submission to its 503, when Redis refuses"],
    ["outage", outage("is silent"), options.outages, 2000, "a submission to its 503, when Redis is silent"],
  ] as const;
  const rows = [];
  for (const [, sample, count, limitMs, what] of parts.filter(([name]) => options.only.includes(name))) {
    const times = await withCleanup(() => sampleMany(sample, count, leaseMs));
    rows.push({
      "": what,
      samples: times.length,
      "median ms": median(times),
      "most ms": Math.max(...times),
      "target ms": limitMs,
    });
  }
  printTable("Reaction times", rows);
  for (const { "": what, "median ms": usual, "most ms": most, "target ms": limitMs } of rows) {
    printTarget(
      `${what}, under ${figure(limitMs)} ms`,
      most < limitMs,
      `${figure(most)} ms at most, median ${figure(usual)}`,
    );
  }
}
