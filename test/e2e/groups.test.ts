import { fault } from "runlease/testing";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.js";
import { until } from "../support/until.js";

const inGroup = (group, ...tasks) => tasks.map((task) => ({ task, group }));

test("a group counts its runs, leaves reused ones out of its usage, and retries the failed", async () => {
  const fleet = await startFleet({
    script: ({ task }) => (task.startsWith("bad") ? fault.http(400) : "done"),
  });
  const { client, api } = fleet;
  await fleet.worker();
  const earlier = await fleet.run({ task: "reused" });
  await client.submitBulk(inGroup("night", "reused", "good", "bad 1", "bad 2"));
  const settled = () =>
    until(async () => {
      const group = await client.groups.get("night");
      return group.counts.completed + group.counts.failed === 4 && group;
    });
  expect((await settled()).counts).toMatchObject({ completed: 2, failed: 2, queued: 0, running: 0 });

  api.script("done");
  expect((await client.groups.retry("night")).retried).toBe(2);
  const { counts, usage } = await settled();
  expect(counts).toMatchObject({ completed: 4, failed: 0 });
  expect(usage.totalTokens).toBe(api.bill().input + api.bill().output - earlier.usage!.totalTokens!);

  const results: string[] = [];
  for await (const { task, result } of client.groups.results("night")) results.push(`${task}: ${result}`);
  expect(results.sort()).toEqual(["bad 1: done", "bad 2: done", "good: done", "reused: done"]);
});

test("a group's cancel spares the runs that others also asked for, until they too let go", async () => {
  const { client } = await startFleet();
  const own = Array.from({ length: 450 }, (_, n) => `own ${n}`);
  await client.submitBulk([...inGroup("a", "shared", "direct", ...own), ...inGroup("b", "shared")]);
  await client.submit({ task: "direct" });
  const queued = async () => (await client.list({ state: "queued" })).runs.map(({ task }) => task);

  expect((await client.groups.cancel("a")).counts).toMatchObject({ cancelled: 450, queued: 2 });
  expect(await queued()).toEqual(["direct", "shared"]);
  await client.groups.cancel("b");
  expect(await queued()).toEqual(["direct"]);
});

test("the group that retries a shared run pays for it, and one that had let go stays out", async () => {
  const fleet = await startFleet({ script: fault.http(400) });
  const { client } = fleet;
  await client.submitBulk([...inGroup("a", "shared"), ...inGroup("b", "shared")]);
  await client.groups.cancel("a");
  const worker = await fleet.worker();
  await until(async () => (await client.groups.get("b")).counts.failed);
  await worker.close();

  await client.groups.retry("b");
  expect((await client.list({ state: "queued" })).runs).toMatchObject([{ group: "b" }]);
  expect((await client.groups.cancel("b")).counts).toMatchObject({ cancelled: 1, queued: 0 });
});

test("a group belongs to its space", async () => {
  const { client } = await startFleet();
  await client.submit({ task: "Go", group: "night", space: "acme" });
  await expect(client.groups.get("night")).rejects.toMatchObject({ code: "NOT_FOUND" });
  expect((await client.groups.get("night", { space: "acme" })).counts.queued).toBe(1);
});
