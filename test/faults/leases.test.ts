import { fault, inOrder, reply } from "runlease/testing";
import { describe, it } from "vitest";
import type { FleetOptions } from "../support/fleet.js";
import { latch, startFleet, untilAborted } from "../support/fleet.js";
import { startRedis } from "../support/redis.js";
import { controlOf, startRedisProxy } from "../support/redis-proxy.js";
import { until } from "../support/until.js";
import { expireLeases, journalTypes, turnsAsked } from "./helpers.js";

const LONG_LEASE_MS = 600_000;
/** It sweeps for stalled jobs each second. */
const RESCUER = { leaseMs: 4000 };

const redis = await startRedis();
let fleets = 0;
const fleetOf = (options: FleetOptions) =>
  startFleet({ redis, store: { prefix: `leases${fleets++}` }, ...options });

const hasLostLease = (logs: string[]) => logs.some((line) => line.includes("lease lost"));

describe.concurrent("a worker that has lost its lease", () => {
  it.for(["a model call", "a tool"])(
    "writes nothing and starts no call when it thaws, having been frozen in %s",
    async (during, { expect }) => {
      const [answered, finish] = [latch(), latch()];
      const inTool = during === "a tool";
      const fleet = await fleetOf({
        tools: { lookup: { onCrash: "retry", execute: () => answered.opened } },
        script: [
          reply.toolCall("lookup", {}, { hold: inTool ? undefined : answered.opened }),
          reply.text("done", { hold: finish.opened }),
        ],
      });
      const { client, api, effects } = fleet;
      const writes: unknown[] = [];
      const proxy = await startRedisProxy(redis, (command) => {
        if (controlOf(command)?.write) writes.push(command);
        return "forward";
      });
      const frozen = await fleet.spawnWorker({ redis: proxy.url, leaseMs: 3000, provider: { apiKey: "a" } });
      const { runRef } = await client.submit({ task: "Look it up" });
      await until(() => (inTool ? effects.length : api.requests[0]?.usage));
      frozen.kill("SIGSTOP");
      // What it was waiting for is there in its socket when it thaws.
      answered.open("found");

      const rescuer = await fleet.worker(RESCUER);
      await api.waitFor(({ turn }) => turn === 2);
      const activity = async () => [
        await client.journal(runRef),
        writes.length,
        effects.length,
        api.requests.length,
      ];
      const before = await activity();
      frozen.kill("SIGCONT");
      await frozen.waitForOutput(/lease lost/);
      expect(await activity()).toEqual(before);
      expect((await client.get(runRef)).claim?.runner).toBe(rescuer.id);

      finish.open();
      expect(await client.wait(runRef)).toMatchObject({ result: "done", attempts: 2, modelTurns: 2 });
      expect(api.requests.filter(({ apiKey }) => apiKey === "a")).toHaveLength(1);
      await rescuer.close();
      expect(await fleet.run({ task: "It works on" })).toMatchObject({ state: "completed" });
    },
  );

  it.for(["before", "after"])(
    "is fenced off when its write arrives late, %s the takeover",
    async (when, { expect }) => {
      const finish = latch();
      const fleet = await fleetOf({
        tools: { refund: {} },
        script: [inOrder(reply.toolCall("refund"), reply.text("no refund", { hold: finish.opened }))],
      });
      const delayed = latch();
      const proxy = await startRedisProxy(redis, (command) => {
        if (!controlOf(command)?.fields?.turns) return "forward";
        delayed.open();
        proxy.onCommand();
        return "hold";
      });
      // By its own clock it still has the lease, so nothing but the fence stands in its way.
      const late = await fleet.worker({ redis: proxy.url, leaseMs: LONG_LEASE_MS, concurrency: 1 });
      const { runRef } = await fleet.client.submit({ task: "Refund it" });
      await delayed.opened;
      expect(await expireLeases(fleet)).toBe(1);
      if (when === "after") {
        await fleet.worker(RESCUER);
        await until(() => fleet.api.requests.length === 2);
      }
      proxy.release();
      await until(() => hasLostLease(late.logs));

      finish.open();
      expect(await fleet.client.wait(runRef)).toMatchObject({ result: "no refund", modelTurns: 1 });
      expect(await journalTypes(fleet, runRef)).toEqual(["start", "lost", "turn", "end"]);
      expect(fleet.effects).toEqual([]);
    },
  );

  it("aborts its calls and tools by its own clock, with no word from Redis", async ({ expect }) => {
    const aborted = latch();
    const fleet = await fleetOf({
      tools: {
        refund: { execute: (...call) => Promise.resolve(untilAborted(...call)).finally(aborted.open) },
      },
      script: ({ task }) => (task === "talk" ? fault.stall() : reply.toolCall("refund")),
    });
    const proxy = await startRedisProxy(redis);
    await fleet.worker({ redis: proxy.url, leaseMs: 3000 });
    await fleet.client.submitBulk([{ task: "talk" }, { task: "act" }]);
    await until(() => fleet.effects.length === 1 && fleet.api.requests.length === 2);
    proxy.blackhole();
    await Promise.all([aborted.opened, fleet.api.waitFor(({ clientClosed }) => clientClosed)]);
    expect(turnsAsked(fleet)).toEqual([1, 1]);
    proxy.dropConnections();
    proxy.restore();
  });
});

describe.concurrent("runs that keep losing their lease", { timeout: 120_000 }, () => {
  it("ends a run that crashes every worker, and completes those that shared them", async ({ expect }) => {
    const others = ["one", "two", "three"];
    const triesOf = (task: string) => fleet.api.requests.filter((request) => request.task === task).length;
    let crashes = 0;
    const fleet = await fleetOf({
      tools: {
        poison: {
          onCrash: "retry",
          async execute() {
            // The first two crashes take all the others along.
            await until(() => others.every((task) => triesOf(task) > crashes) || crashes >= 2);
            return "crash the worker";
          },
        },
      },
      script({ task }) {
        if (task === "poison") return reply.toolCall("poison");
        // Slow enough to be caught in a third crash, if they were let near it.
        return triesOf(task) <= 2 ? fault.stall() : reply.text("It is all done now.", { deltaMs: 30 });
      },
    });
    const { client } = fleet;
    const poison = await client.submit({ task: "poison", limits: { maxAttempts: 3 } });
    const shared = await Promise.all(
      others.map((task) => client.submit({ task, limits: { maxAttempts: 3 } })),
    );
    while (crashes < 3) {
      expect(await (await fleet.spawnWorker(RESCUER)).exited).toMatchObject({ signal: "SIGKILL" });
      crashes++;
      await expireLeases(fleet);
    }
    await fleet.spawnWorker(RESCUER);

    expect(await client.wait(poison.runRef)).toMatchObject({
      state: "failed",
      errorCode: "RUNNER_LOST",
      attempts: 3,
      unresolvedCalls: [{ name: "poison" }],
    });
    for (const { runRef } of shared) {
      expect(await client.wait(runRef)).toMatchObject({ state: "completed", attempts: 3 });
    }
    expect(fleet.effects).toHaveLength(3);
  });

  it("takes the next such run as soon as the last has made progress", async ({ expect }) => {
    const allInTools = latch();
    const fleet = await fleetOf({
      tools: { work: { execute: () => allInTools.opened } },
      script: fault.stall(),
    });
    const { client, api, effects } = fleet;
    await fleet.worker(RESCUER);
    const runs = await Promise.all(["one", "two"].map((task) => client.submit({ task })));
    for (const calls of [2, 4]) {
      await until(() => api.requests.length === calls && api.requests.every(({ usage }) => usage));
      if (calls === 4) api.script([reply.toolCall("work"), "done"]);
      await expireLeases(fleet);
    }
    await until(() => effects.length === 2);
    allInTools.open("ok");
    for (const { runRef } of runs) expect(await client.wait(runRef)).toMatchObject({ result: "done" });
  });
});
