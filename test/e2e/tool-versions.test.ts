import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { startFleet, untilAborted } from "../support/fleet.js";
import { startRedis } from "../support/redis.js";
import { until } from "../support/until.js";

const redis = await startRedis();
let fleets = 0;
const REFUND = reply.toolCall("refund", { amount: 5 });

/** Fleets that share their data and their model, each with `refund` at one version. Only the first has a worker. */
async function deploys(versions, { script = [REFUND, "done"], ...tool }: any = { needsApproval: true }) {
  const store = { prefix: `versions${++fleets}` };
  const all = await Promise.all(
    versions.map((version) =>
      startFleet({
        redis,
        store,
        script,
        config: { missingToolsGraceMs: 0 },
        tools: { refund: { version, description: `Version ${version}`, ...tool } },
      }),
    ),
  );
  const [{ api }] = all;
  const provider = { baseUrl: api.url };
  const each = all.map((fleet) => ({
    ...fleet,
    api,
    worker: () => fleet.worker({ provider, leaseMs: 600 }),
  }));
  return { each, first: await each[0].worker(), ...each[0] };
}

const pendingOf = async (fleet, runRef, kind) => (await fleet.waitingFor(runRef, kind)).waitingFor.calls[0];
const approve = ({ client }, runRef, { callId, requestedAt }) =>
  client.decide(runRef, callId, { decision: "approve", requestedAt });

/** A run whose refund was approved under the first version, and that only the second version's worker can claim. */
async function approvedThenDeployed(versions, request = {}) {
  const fleet = await deploys(versions);
  const { runRef } = await fleet.client.submit({ task: "t", ...request });
  const call = await pendingOf(fleet, runRef, "approval");
  await fleet.first.close();
  await fleet.each[1].worker();
  await approve(fleet, runRef, call);
  return { ...fleet, runRef, call, ran: () => fleet.each.map(({ effects }) => effects.length) };
}

test.each(["2", undefined])(
  "a call approved for version 1 waits for it, past any grace, while workers have %s",
  async (other) => {
    const fleet = await approvedThenDeployed(["1", other]);
    const { waitingFor } = await fleet.waitingFor(fleet.runRef, "worker");
    expect(waitingFor.tools).toEqual(["refund@1"]);
    // This one has failed by the time that it ends, so the grace is over.
    expect((await fleet.run({ task: "u", tools: ["nobody_has_this"] })).errorCode).toBe("INVALID_INPUT");
    expect((await fleet.client.get(fleet.runRef)).outcome).toBeUndefined();

    await fleet.each[0].worker();
    expect((await fleet.client.wait(fleet.runRef)).state).toBe("completed");
    expect(fleet.ran()).toEqual([1, 0]);
  },
);

test("a run that began with no version takes any", async () => {
  const fleet = await approvedThenDeployed([undefined, "2"]);
  expect((await fleet.client.wait(fleet.runRef)).state).toBe("completed");
  expect(fleet.ran()).toEqual([0, 1]);
});

test("its deadline ends the wait, and a plain retry waits again", async () => {
  const fleet = await approvedThenDeployed(["1", "2"], {
    deadline: new Date(Date.now() + 2500).toISOString(),
  });
  expect((await fleet.client.wait(fleet.runRef)).errorCode).toBe("LIMIT_REACHED");
  await fleet.waitingFor((await fleet.client.retry(fleet.runRef)).runRef, "worker");
  expect(fleet.ran()).toEqual([0, 0]);
});

test("a retry with the current versions takes over a waiting run, asks again, and shows the model the new tool", async () => {
  const fleet = await approvedThenDeployed(["1", "2"]);
  await fleet.waitingFor(fleet.runRef, "worker");
  await expect(fleet.client.retry(fleet.runRef)).rejects.toMatchObject({ code: "CONFLICT" });
  const { runRef } = await fleet.client.retry(fleet.runRef, { toolVersions: "current" });
  expect((await fleet.client.get(fleet.runRef)).state).toBe("cancelled");
  const call = await pendingOf(fleet, runRef, "approval");
  expect([call.callId, fleet.ran()]).toEqual([fleet.call.callId, [0, 0]]);

  await approve(fleet, runRef, call);
  expect(await fleet.client.wait(runRef)).toMatchObject({ state: "completed", modelTurns: 2 });
  expect(fleet.ran()).toEqual([0, 1]);
  expect(fleet.api.requests.map(({ status, body }) => [status, body.tools[0].description])).toEqual([
    [200, "Version 1"],
    [200, "Version 2"],
  ]);
  for (const each of [fleet.runRef, runRef]) await fleet.client.delete(each);
  expect(await redis.client.keys(`${fleet.store.prefix}:*:setup:*`)).toEqual([]);
});

test("it asks about a child's interrupted call too, though the tool is safe to repeat", async () => {
  const script = ({ task, turn }) =>
    turn > 1 ? "done" : task === "root" ? reply.toolCall("spawn_agent", { task: "child" }) : REFUND;
  const fleet = await deploys(["1", "2"], { script, onCrash: "retry", execute: untilAborted });
  const { runRef } = await fleet.client.submit({ task: "root", tools: ["spawn_agent", "refund"] });
  await until(() => fleet.effects.length);
  await fleet.first.close();
  await fleet.each[1].worker();
  await expect(fleet.client.retry(runRef, { toolVersions: "current" })).rejects.toThrow("cancel it first");
  await fleet.client.wait((await fleet.client.cancel(runRef)).runRef);
  await fleet.client.retry(runRef, { toolVersions: "current" });
  expect(await until(async () => (await fleet.client.approvals()).approvals[0])).toMatchObject({
    kind: "tool-outcome",
    task: "child",
  });
  expect(fleet.each[1].effects).toEqual([]);
});
