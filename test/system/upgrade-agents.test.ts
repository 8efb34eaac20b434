import { join } from "node:path";
import { reply } from "runlease/testing";
import { beforeAll, describe, expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";
import { spawnProducer } from "../support/process.js";
import { buildRelease, isInHistory, RELEASES } from "../support/releases.js";
import { until } from "../support/until.js";

const ADMIN_KEY = "the admin key of these tests";
const AGENTS = {
  config: { agents: [{ name: "desk", task: "Help.", system: "You help.", tools: ["ask_user", "sleep"] }] },
};

describe.runIf(isInHistory(RELEASES[0]))(`beside ${RELEASES[0]}, which knows no agents and no waits`, () => {
  let oldDist: string;
  beforeAll(async () => {
    oldDist = await buildRelease(RELEASES[0]);
  }, 600_000);

  async function mixedFleet(options) {
    const fleet = await startFleet(options);
    const oldClient = (await import(join(oldDist, "index.js"))).createClient(fleet.store);
    onCleanup(() => oldClient.close());
    const oldCli = join(oldDist, "cli.js");
    /** Once a run that came later has completed, the old worker has had its chance at the earlier ones. */
    const oldWorkerLooks = async () => {
      const { runRef } = await oldClient.submit({ task: "later", tools: [], priority: "low", reuse: "live" });
      expect((await oldClient.wait(runRef)).state).toBe("completed");
    };
    return { ...fleet, oldClient, oldCli, oldWorkerLooks };
  }

  test("its worker never takes an agent's run, also one that its client has retried or that has woken", async () => {
    const script = ({ task, turn }) =>
      (task === "Help." &&
        [reply.toolCall("ask_user", { question: "q" }), reply.toolCall("sleep", { seconds: 1 })][turn - 1]) ||
      "done";
    const fleet = await mixedFleet({ script });
    const { client, oldClient } = fleet;
    await (await fleet.worker(AGENTS)).close();
    await fleet.spawnWorker({}, fleet.oldCli);
    const first = await client.submit({ agent: "desk" });
    await fleet.oldWorkerLooks();
    expect(await oldClient.cancel(first.runRef)).toMatchObject({ state: "cancelled", attempts: 0 });
    const { runRef } = await oldClient.retry(first.runRef);
    await fleet.oldWorkerLooks();
    expect(await client.get(runRef)).toMatchObject({ state: "queued", attempts: 0, agent: "desk" });

    const worker = await fleet.worker(AGENTS);
    const [{ callId }] = (await fleet.waitingFor(runRef, "answer")).waitingFor.calls;
    // It would not wake the run.
    await expect(oldClient.decide(runRef, callId, { decision: "resolve", result: "a" })).rejects.toThrow();
    await client.decide(runRef, callId, { decision: "resolve", result: "a" });
    await fleet.waitingFor(runRef, "timer");
    await worker.close();
    await fleet.worker({ pool: "reconciles" });
    await fleet.when(runRef, (run) => !run.waitingFor);
    await fleet.oldWorkerLooks();
    expect(await client.get(runRef)).toMatchObject({ state: "queued", modelTurns: 2 });

    await fleet.worker(AGENTS);
    expect((await client.wait(runRef)).result).toBe("done");
    expect(JSON.stringify(fleet.api.requests.at(-1).body.system)).toContain("You help.");
    expect((await oldClient.list()).runs).toContainEqual(expect.objectContaining({ runRef, result: "done" }));
  });

  test("its producer honours a plain key, and none that is limited", async () => {
    const { client, redis, oldCli } = await mixedFleet({});
    const { url } = await spawnProducer(oldCli, { REDIS_URL: redis.url, RUNLEASE_ADMIN_KEY: ADMIN_KEY });
    const statusWith = async (limit) => {
      const { key } = await client.keys.create({ name: "k", scopes: ["read"], ...limit });
      return (await fetch(`${url}/v1/runs`, { headers: { authorization: `Bearer ${key}` } })).status;
    };
    const limits = [{}, { agents: ["desk"] }, { expiresAt: "2999-01-01T00:00:00Z" }];
    expect(await Promise.all(limits.map(statusWith))).toEqual([200, 401, 401]);
  });

  test("its client's run leaves its workers once it has a deferred tool, and that client still reads the result", async () => {
    let token = "";
    const later = { deferred: true, execute: (_, context) => (token = context.completionToken) };
    const fleet = await mixedFleet({
      tools: { later },
      script: ({ task, turn }) => (task === "t" && turn === 1 ? reply.toolCall("later") : "done"),
    });
    const worker = await fleet.worker();
    const { runRef } = await fleet.oldClient.submit({ task: "t" });
    await fleet.waitingFor(runRef, "result");
    await worker.close();
    await fleet.spawnWorker({ tools: [] }, fleet.oldCli);
    await fleet.client.complete(token, { result: "rows" });
    await fleet.oldWorkerLooks();
    expect(await fleet.client.get(runRef)).toMatchObject({ state: "queued", modelTurns: 1 });

    await fleet.oldClient.cancel(runRef);
    const retried = await fleet.oldClient.retry(runRef);
    await fleet.oldWorkerLooks();
    expect(await fleet.client.get(retried.runRef)).toMatchObject({ state: "queued", attempts: 0 });

    await fleet.worker();
    expect(await fleet.oldClient.wait(retried.runRef)).toMatchObject({ result: "done", attempts: 1 });
    expect((await fleet.oldClient.messages(retried.runRef)).messages[2].content).toMatchObject([
      { content: "rows" },
    ]);
  });

  test("its worker leaves an agent's scheduled task to a newer process", async () => {
    const fleet = await mixedFleet({ script: () => "done" });
    await (await fleet.worker(AGENTS)).close();
    await fleet.spawnWorker({}, fleet.oldCli);
    await fleet.client.tasks.put("once", {
      request: { agent: "desk", task: "Report." },
      schedule: { at: new Date(Date.now() + 200).toISOString() },
    });
    const hasTried = async () =>
      (
        await Promise.all(
          (
            await fleet.redis.client.keys("*:side:ticks:t-*")
          ).map((key) => fleet.redis.client.hget(key, "atm").catch(() => null)),
        )
      ).some(Boolean);
    await until(hasTried);
    await fleet.worker(AGENTS);
    const runRef = await until(async () => (await fleet.client.tasks.get("once")).lastRunRef, {
      timeoutMs: 60_000,
    });
    expect(await fleet.client.wait(runRef)).toMatchObject({ agent: "desk", task: "Report.", result: "done" });
  });
});
