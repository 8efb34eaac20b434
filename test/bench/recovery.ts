// How soon the fleet reacts to a dead worker, a cancel and a drain. Workers are `runlease worker` processes.
import assert from "node:assert/strict";
import { reply } from "runlease/testing";
import { withCleanup } from "../support/cleanup.js";
import { type Fleet, latch, startFleet } from "../support/fleet.js";
import { until } from "../support/until.js";
import { timed } from "./programs/timed.js";
import { startDurableRedis } from "./support/meters.js";
import { figure, median, printTable, printTarget, readOptions } from "./support/report.js";

const DEFAULT_LEASE_MS = 15_000;
const DEFAULTS = {
  only: ["kill", "cancel", "drain"],
  kills: 5,
  cancels: 100,
  drains: 15,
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

async function sampleMany(sample: Sample, count: number, leaseMs: number) {
  const fleet = await startFleet({
    redis: await startDurableRedis(),
    tools: { lookup: {} },
    config: { retryBackoffMs: undefined },
  });
  let holder: Worker;
  async function addWorker() {
    holder = await fleet.spawnWorker({ leaseMs, provider: { apiKey: `simulated-${serial++}` } });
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
