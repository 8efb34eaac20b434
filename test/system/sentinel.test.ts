import { randomUUID } from "node:crypto";
import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { latch, startFleet } from "../support/fleet.js";
import { startSentinel, untilReplicated } from "../support/redis.js";
import { until } from "../support/until.js";

test("runs in flight finish through a failover, with no tool and no journalled turn repeated", async () => {
  const { url, master, replica, failover } = await startSentinel({ name: "agents" });
  const hold = latch();
  const { api, client, effects, spawnWorker } = await startFleet({
    redis: master,
    store: { redis: `${url}/agents`, redisMode: "sentinel", shards: 2 },
    tools: { pay: { execute: ({ isSlow }) => (isSlow ? hold.opened : "paid") } },
    script: ({ task, turn }) => {
      if (task === "afterwards") return reply.text("half of this arrives", { hold: latch().opened });
      if (turn === 1) return reply.toolCall("pay", { isSlow: task === "in a tool" });
      return reply.text("done", { hold: hold.opened });
    },
  });
  const submit = async (task) => (await client.submit({ task, dedupeKey: randomUUID() })).runRef;
  const worker = await spawnWorker({ concurrency: 4, leaseMs: 60_000 });
  const runRefs = await Promise.all(["in a tool", "in a tool", "in a turn", "in a turn"].map(submit));
  await until(() => effects.length === 4 && api.requests.length === 6);
  runRefs.push(await submit("queued"), await submit("queued"));
  const finished = Promise.all(runRefs.map((runRef) => client.wait(runRef)));

  // What the replica has not yet received is lost in a failover, as the docs say.
  await untilReplicated(master, replica);
  const failedOver = failover();
  await until(async () => (await worker.get("/readyz")).status === 503);
  hold.open("paid");
  await failedOver;

  for (const run of await finished) expect(run).toMatchObject({ outcome: "completed", attempts: 1 });
  expect(effects.map(({ runRef }) => runRef).sort()).toEqual(runRefs.toSorted());
  expect(api.requests).toHaveLength(2 * runRefs.length);
  expect((await worker.get("/readyz")).status).toBe(200);

  // Live text shows that pushes have moved to the new master too.
  const afterwards = await submit("afterwards");
  for await (const { event } of client.stream(afterwards))
    if (event === "delta") await client.cancel(afterwards);
  expect(await client.get(afterwards)).toMatchObject({ outcome: "cancelled" });
});

test("a failover by hand, with the old master still up, moves every process to the new one", async () => {
  const { url, master, replica, switchOver } = await startSentinel();
  const { run, worker } = await startFleet({ redis: master, store: { redis: url, redisMode: "sentinel" } });
  await worker();
  await run({ task: "before" });
  await switchOver();
  await until(async () => {
    const { runRef, outcome } = await run({ task: "after", dedupeKey: randomUUID() });
    return outcome === "completed" && (await replica.client.keys(`*${runRef}*`)).length > 0;
  });
});
