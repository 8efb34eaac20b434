import { randomUUID } from "node:crypto";
import { shardOfSpace } from "@runlease/core/redis";
import { fault, inOrder, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { latch, metric, startFleet } from "../support/fleet.js";
import { startCluster } from "../support/redis.js";
import { until } from "../support/until.js";

const SHARDS = 6;
const NEVER_ENDING = reply.text("half of this arrives", { hold: latch().opened });
const cluster = await startCluster({ persistent: true });

/** One space on each shard. */
const SPACES = Array.from({ length: SHARDS }, (_, shard) =>
  Array.from({ length: 200 }, (_, index) => `space-${index}`).find(
    (space) => shardOfSpace(space, SHARDS) === shard,
  ),
);

async function setUp(options = {}) {
  const store = { redis: cluster.url, redisMode: "cluster", shards: SHARDS, prefix: randomUUID() };
  const fleet = await startFleet({ redis: cluster.nodes[0], store, ...options });
  const { client } = fleet;
  // Live text is never stored, so only a push can carry it.
  async function followToCancel(runRef) {
    for await (const { event } of client.stream(runRef)) if (event === "delta") await client.cancel(runRef);
    return client.get(runRef);
  }
  return {
    ...fleet,
    cancelOnText: (runRefs) => Promise.all(runRefs.map(followToCancel)),
    async submitEverywhere(each = 1, fields = {}) {
      const requests = SPACES.flatMap((space) =>
        Array.from({ length: each }, () => ({ task: "work", space, dedupeKey: randomUUID(), ...fields })),
      );
      return (await client.submitBulk(requests)).results.map(({ runRef }) => runRef);
    },
    finish: (runRefs) => Promise.all(runRefs.map((runRef) => client.wait(runRef))),
  };
}

const outcomesOf = (runs) => [...new Set(runs.map(({ outcome }) => outcome))];

test("runs spread over all three nodes, and lists and fleet metrics cover every shard", async () => {
  const { api, client, store, effects, worker, submitEverywhere, finish } = await setUp({
    tools: { look: {} },
  });
  const { get } = await worker();
  const runRefs = await submitEverywhere(3);
  expect(outcomesOf(await finish(runRefs))).toEqual(["completed"]);
  expect(effects.map(({ runRef }) => runRef).sort()).toEqual(runRefs.toSorted());
  for (const node of cluster.nodes) {
    expect(await node.client.keys(`${store.prefix}:{s*run*`)).not.toEqual([]);
  }

  const listed = [];
  let cursor: string | undefined;
  do {
    const page = await client.list({ limit: 5, cursor });
    listed.push(...page.runs);
    cursor = page.nextCursor;
  } while (cursor);
  expect(listed.map(({ runRef }) => runRef).sort()).toEqual(runRefs.toSorted());
  const times = listed.map(({ submittedAt }) => Date.parse(submittedAt));
  expect(times).toEqual(times.toSorted((a, b) => b - a));
  expect(times[0]).toBeGreaterThan(0);
  expect((await client.list({ space: SPACES[4] })).runs).toHaveLength(3);

  const metrics = await (await get("/metrics/fleet")).text();
  const { input, cacheRead, cacheWrite, output } = api.bill();
  expect(metric(metrics, 'runlease_runs_finished_total{outcome="completed"')).toBe(runRefs.length);
  expect(metric(metrics, "runlease_tokens_total{")).toBe(input + cacheRead + cacheWrite + output);
  expect((await get("/readyz")).status).toBe(200);
});

test("children run on their parent's shard, and approvals are listed across shards", async () => {
  const { client, worker, submitEverywhere, finish } = await setUp({
    tools: { pay: { needsApproval: true } },
    script: ({ task, turn }) => {
      if (turn > 1) return "done";
      return task === "child" ? reply.toolCall("pay", {}) : reply.toolCall("spawn_agent", { task: "child" });
    },
  });
  await worker({ concurrency: 1 });
  const parents = await submitEverywhere(1, { tools: ["spawn_agent", "pay"] });
  await until(async () => (await client.approvals()).approvals.length === SHARDS);
  for (const { runRef, callId } of (await client.approvals()).approvals) {
    await client.decide(runRef, callId, { decision: "approve" });
  }
  for (const { runRef, space, outcome } of await finish(parents)) {
    expect(outcome).toBe("completed");
    expect((await client.list({ parentRef: runRef })).runs).toMatchObject([{ space, outcome: "completed" }]);
  }
});

test("text streams from every shard, and a cancel closes the provider's connection", async () => {
  const { api, worker, submitEverywhere, cancelOnText } = await setUp({ script: NEVER_ENDING });
  await worker();
  expect(outcomesOf(await cancelOnText(await submitEverywhere()))).toEqual(["cancelled"]);
  await until(() => api.requests.filter(({ clientClosed }) => clientClosed).length === SHARDS);
});

test("--concurrency is a worker's total over all shards, and a killed worker's runs are taken over", async () => {
  const hold = latch();
  const { api, client, effects, spawnWorker, worker, submitEverywhere, finish } = await setUp({
    tools: { pay: {} },
    script: [reply.toolCall("pay", {}), reply.text("done", { hold: hold.opened })],
  });
  const runRefs = await submitEverywhere(3);
  const doomed = await spawnWorker({ concurrency: 4, leaseMs: 3000 });
  await until(() => api.requests.filter(({ turn }) => turn === 2).length >= 4);
  // By its next heartbeat, it would long have taken more if it could.
  const [{ lastSeenAt }] = (await client.workers()).workers;
  await until(async () => (await client.workers()).workers[0].lastSeenAt > lastSeenAt);
  expect((await client.list({ state: "running" })).runs).toHaveLength(4);

  doomed.kill("SIGKILL");
  await doomed.exited;
  hold.open();
  await worker({ leaseMs: 3000 });
  const runs = await finish(runRefs);
  expect(outcomesOf(runs)).toEqual(["completed"]);
  expect(runs.filter(({ attempts }) => attempts > 1)).toHaveLength(4);
  expect(effects).toHaveLength(runRefs.length);
  expect(api.requests.filter(({ turn }) => turn === 1)).toHaveLength(runRefs.length);
});

test("one gate serves all shards", async () => {
  const { api, client, worker, submitEverywhere, finish } = await setUp({
    script: inOrder(fault.http(429, { retryAfterSeconds: 2 }), "done"),
  });
  await Promise.all([worker(), worker()]);
  const { runRef } = await client.submit({ task: "first" });
  await until(async () => (await client.gates()).gates[0]?.pausedUntil);
  expect(outcomesOf(await finish([runRef, ...(await submitEverywhere())]))).toEqual(["completed"]);
  const [refused, next] = api.requests;
  expect(next.receivedAtMs - refused.receivedAtMs).toBeGreaterThanOrEqual(2000);
});

const OUTAGES = {
  async "the restart of every node"(untilStatus) {
    for (const node of cluster.nodes) {
      await node.kill();
      await untilStatus(503);
      await node.start();
      await untilStatus(200);
    }
  },
  // This goes last, since it leaves the cluster without its seed node.
  async "a replica taking the seed node's place"(untilStatus) {
    const [master] = cluster.nodes;
    const replica = await cluster.addReplica(master);
    await master.kill();
    await untilStatus(503);
    await replica.client.call("cluster", "failover", "takeover");
    await untilStatus(200);
  },
};

test.each(Object.keys(OUTAGES))("runs in flight outlast %s", async (outage) => {
  const hold = latch();
  const { api, effects, worker, submitEverywhere, finish, cancelOnText } = await setUp({
    tools: { pay: {} },
    script: [reply.toolCall("pay", {}), reply.text("done", { hold: hold.opened })],
  });
  const { get } = await worker();
  const runRefs = await submitEverywhere();
  const finished = finish(runRefs);
  await until(() => api.requests.filter(({ turn }) => turn === 2).length === SHARDS);
  await OUTAGES[outage]((status) => until(async () => (await get("/readyz")).status === status));
  hold.open();
  expect(outcomesOf([...(await finished), ...(await finish(await submitEverywhere()))])).toEqual([
    "completed",
  ]);
  expect(effects).toHaveLength(2 * SHARDS);
  api.script(NEVER_ENDING);
  expect(outcomesOf(await cancelOnText(await submitEverywhere()))).toEqual(["cancelled"]);
});
