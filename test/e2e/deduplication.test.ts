import { createClient } from "runlease";
import { fault, inOrder, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";

test("100 equal requests at once, from four clients and with keys in any order, are one run", async () => {
  const fleet = await startFleet({ tools: { a: {}, b: {} }, script: "done" });
  const clients = Array.from({ length: 4 }, () => createClient(fleet.store));
  for (const client of clients) onCleanup(() => client.close());
  const spellings = [
    { task: "Sum", inputs: { x: 1, y: { p: 1, q: 2 } }, tools: ["a", "b"] },
    { tools: ["b", "a"], inputs: { y: { q: 2, p: 1 }, x: 1 }, task: "Sum", space: "default" },
    { inputs: { y: { p: 1, q: 2 }, x: 1 }, task: "Sum", tools: ["a", "b"], priority: "high" as const },
  ];
  await fleet.worker();
  const runs = await Promise.all(
    Array.from({ length: 100 }, (_, n) => clients[n % 4].submit(spellings[n % 3])),
  );

  expect(new Set(runs.map(({ runRef }) => runRef)).size).toBe(1);
  await fleet.client.wait(runs[0].runRef);
  expect(fleet.api.bill().calls).toBe(1);
  expect((await fleet.run({ ...spellings[0], space: "other" })).runRef).not.toBe(runs[0].runRef);
  expect((await fleet.run({ ...spellings[0], dedupeKey: "again" })).runRef).not.toBe(runs[0].runRef);
  expect(fleet.api.bill().calls).toBe(3);
});

test("a hit keeps the first request's limits", async () => {
  const { client } = await startFleet();
  await client.submit({ task: "Once", limits: { maxTurns: 2 } });
  expect((await client.submit({ task: "Once", limits: { maxTurns: 9 } })).request.limits).toEqual({
    maxTurns: 2,
  });
});

test("reuse decides which finished run an equal request gets back", async () => {
  const fleet = await startFleet({
    tools: { charge: {} },
    script: [reply.toolCall("charge", {}), inOrder(fault.http(400), "done")],
  });
  await fleet.worker();
  const failed = await fleet.run({ task: "Charge" });
  expect(failed.state).toBe("failed");
  expect((await fleet.run({ task: "Charge", reuse: "any" })).runRef).toBe(failed.runRef);

  const completed = await fleet.run({ task: "Charge", reuse: "completed" });
  expect(completed).toMatchObject({ state: "completed", retryOf: failed.runRef });
  expect(fleet.effects).toHaveLength(1);
  expect((await fleet.run({ task: "Charge", reuse: "completed" })).runRef).toBe(completed.runRef);
  expect((await fleet.run({ task: "Charge" })).runRef).toBe(completed.runRef);

  expect((await fleet.run({ task: "Charge", reuse: "live" })).runRef).not.toBe(completed.runRef);
  expect(fleet.effects).toHaveLength(2);
});

test("a refused request stores nothing", async () => {
  const { client, redis } = await startFleet();
  await client.list();
  const keys = await redis.client.dbsize();
  const deep = JSON.parse(`${'{"a":'.repeat(101)}1${"}".repeat(101)}`);
  for (const [request, message] of [
    [{}, /task/],
    [{ task: "x", input: {} }, /Unknown field "input"/],
    [{ task: "x", resultSchema: { type: "strnig" } }, /resultSchema/],
    [{ task: "x", limits: { approvalTimeoutMs: Number.MAX_SAFE_INTEGER } }, /approvalTimeoutMs.*ten years/],
    [{ task: "x", inputs: deep }, /nested more than 100/],
    [{ task: "x", inputs: { n: Number.NaN } }, /inputs\.n/],
    [{ task: "x".repeat(5_000_000) }, /limit is 4194304/],
  ] as const) {
    await expect(client.submit(request as any)).rejects.toMatchObject({
      code: "INVALID_INPUT",
      message: expect.stringMatching(message),
    });
  }
  expect(await redis.client.dbsize()).toBe(keys);
});
