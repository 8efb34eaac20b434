import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { latch, startFleet } from "../support/fleet.js";
import { until } from "../support/until.js";

const tools = { old: {}, added: {} };

test.concurrent("a run stays in its pool", async () => {
  const fleet = await startFleet();
  await fleet.worker();
  const { runRef } = await fleet.client.submit({ task: "Report", pool: "reports" });
  await fleet.run({ task: "Other" });
  expect((await fleet.client.get(runRef)).state).toBe("queued");
  expect(await fleet.client.scale({ pool: "reports" })).toEqual({ demand: 1 });
  await fleet.worker({ pool: "reports" });
  expect((await fleet.client.wait(runRef)).state).toBe("completed");
});

test.concurrent("in a rolling deploy, runs that need a new tool reach the workers that have it", async () => {
  const fleet = await startFleet({ tools });
  await fleet.worker({ tools: ["old"] });
  const early = await fleet.client.submit({ task: "Early", tools: ["added"] });
  expect((await fleet.waitingFor(early.runRef, "worker")).waitingFor!.tools).toEqual(["added"]);

  await fleet.worker({ concurrency: 1 });
  const later = Array.from({ length: 10 }, (_, n) => fleet.run({ task: `Later ${n}`, tools: ["added"] }));
  for (const run of await Promise.all([fleet.client.wait(early.runRef), ...later])) {
    expect(run).toMatchObject({ state: "completed", attempts: 1, toolCalls: 1 });
  }
  const { workers } = await fleet.client.workers();
  expect(workers.map((worker) => worker.tools.join()).sort()).toEqual(["old", "old,added"]);
});

test.concurrent("a run that began with a tool waits for a worker that still has it", async () => {
  const fleet = await startFleet({
    tools: { old: { needsApproval: true }, added: {} },
    script: [reply.toolCall("old", {}), "done"],
  });
  const first = await fleet.worker();
  const { runRef } = await fleet.client.submit({ task: "Go" });
  const { waitingFor } = await fleet.waitingFor(runRef, "approval");
  await first.close();
  await fleet.worker({ tools: ["added"] });
  await fleet.client.decide(runRef, waitingFor!.calls![0].callId, { decision: "approve" });
  await until(async () => (await fleet.client.journal(runRef)).entries.some(({ type }) => type === "needs"));
  await fleet.worker();
  expect((await fleet.client.wait(runRef)).result).toBe("done");
  expect(fleet.effects).toHaveLength(1);
});

test.concurrent("runs sent to workers who have all gone return to the pool", async () => {
  const fleet = await startFleet({ tools: { ...tools, third: {} } });
  const leaseMs = 2000;
  await (await fleet.worker({ tools: ["added"], leaseMs })).close();
  await fleet.worker({ tools: ["old"], leaseMs });
  const { runRef } = await fleet.client.submit({ task: "Go", tools: ["added"] });
  await fleet.waitingFor(runRef, "worker");
  await fleet.worker({ leaseMs });
  expect((await fleet.client.wait(runRef)).state).toBe("completed");
});

test.concurrent("a tool that no worker has fails the run after the grace, and only while one runs", async () => {
  const fleet = await startFleet({ tools });
  const patient = await fleet.worker();
  const { runRef } = await fleet.client.submit({ task: "Go", tools: ["typo"] });
  await fleet.waitingFor(runRef, "worker");
  await patient.close();

  const config = { missingToolsGraceMs: 0 };
  await fleet.worker({ pool: "another", config });
  expect((await fleet.run({ task: "Probe", tools: ["typo"], pool: "another" })).state).toBe("failed");
  expect((await fleet.client.get(runRef)).state).toBe("queued");

  await fleet.worker({ config });
  const run = await fleet.client.wait(runRef);
  expect(run).toMatchObject({ errorCode: "INVALID_INPUT", error: expect.stringContaining("typo") });
  expect(fleet.api.requests).toEqual([]);
});

test.concurrent("a run whose tools are split between workers waits for one that has them all", async () => {
  const fleet = await startFleet({ tools });
  await Promise.all([fleet.worker({ tools: ["old"] }), fleet.worker({ tools: ["added"] })]);
  const { runRef } = await fleet.client.submit({ task: "Go", tools: ["old", "added"] });
  await fleet.waitingFor(runRef, "worker");
  await fleet.worker();
  expect((await fleet.client.wait(runRef)).state).toBe("completed");
  const { entries } = await fleet.client.journal(runRef);
  expect(entries.filter(({ type }) => type === "needs").length).toBeLessThanOrEqual(3);
});

test.concurrent("a run keeps its route while its space holds it back", async () => {
  const busy = latch();
  const fleet = await startFleet({ tools: { old: {}, added: { execute: () => busy.opened } } });
  const { client } = fleet;
  await fleet.worker({ concurrency: 1 });
  await client.submit({ task: "Fill the slot", tools: ["added"], space: "other" });
  await until(() => fleet.effects.length);
  await fleet.worker({ tools: ["old"] });
  const { runRef } = await client.submit({ task: "Go", tools: ["added"] });
  const hops = async () =>
    (await client.journal(runRef)).entries.filter(({ type }) => type === "needs").length;
  await until(hops);
  await client.spaces.put("default", { paused: true });
  busy.open("ok");
  await fleet.waitingFor(runRef, "space");
  await client.spaces.put("default", {});
  expect((await client.wait(runRef)).state).toBe("completed");
  expect(await hops()).toBe(1);
});
