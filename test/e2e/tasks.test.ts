import { randomUUID } from "node:crypto";
import { fault, inOrder } from "runlease/testing";
import { beforeAll, expect, test } from "vitest";
import type { FleetOptions } from "../support/fleet.js";
import { startFleet } from "../support/fleet.js";
import { startHttpApi } from "../support/http-api.js";
import type { TestRedis } from "../support/redis.js";
import { startRedis } from "../support/redis.js";
import { until } from "../support/until.js";

let redis: TestRedis;
beforeAll(async () => {
  redis = await startRedis();
});

async function setUp(options: FleetOptions = {}) {
  const fleet = await startFleet({ redis, store: { prefix: randomUUID() }, ...options });
  const runsOf = async (taskId: string) => (await fleet.client.list({ taskId })).runs;
  return { ...fleet, tasks: fleet.client.tasks, runsOf };
}

const request = { task: "report" };
const after = (afterTask: string) => ({ request, schedule: { afterTask } });
const times = <Value>(count: number, make: (index: number) => Promise<Value>) =>
  Promise.all(Array.from({ length: count }, (_, index) => make(index)));

test("a run keeps the version and owner that it started with, and outlives its task", async () => {
  const { tasks, client, worker, api } = await setUp();
  const first = await tasks.put("t", { request: { task: "old" }, owner: "ann" });
  expect(first).toMatchObject({
    id: "t",
    version: 1,
    enabled: true,
    overlap: "skip",
    sessionMode: "isolated",
  });
  expect(await tasks.put("t", first)).toEqual(first);
  const { runRef } = await tasks.run("t");
  expect(await tasks.put("t", { request: { task: "new" }, owner: "bo" })).toMatchObject({
    version: 2,
    lastRunRef: runRef,
  });
  await tasks.delete("t");
  await expect(tasks.get("t")).rejects.toMatchObject({ code: "NOT_FOUND" });

  await worker();
  expect(await client.wait(runRef)).toMatchObject({
    state: "completed",
    taskId: "t",
    taskVersion: 1,
    userId: "ann",
    triggerSource: "manual",
  });
  expect(api.requests.map(({ task }) => task)).toEqual(["old"]);
  expect((await client.events(runRef).next()).value.event).toMatchObject({ protocol: "t@1" });
});

test("concurrent saves each get a version of their own", async () => {
  const { tasks } = await setUp();
  const saved = await times(8, (index) => tasks.put("t", { request: { task: `v${index}` } }));
  expect(saved.map(({ version }) => version).sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
});

test("tasks are listed by space, in pages", async () => {
  const { tasks } = await setUp();
  for (const id of ["c", "a", "b"]) await tasks.put(id, { request }, { space: "acme" });
  const page = await tasks.list({ space: "acme", limit: 2 });
  const rest = await tasks.list({ space: "acme", limit: 2, cursor: page.nextCursor });
  expect([...page.tasks, ...rest.tasks].map(({ id }) => id)).toEqual(["a", "b", "c"]);
  expect(rest.nextCursor).toBeUndefined();
  expect(await tasks.list()).toEqual({ tasks: [] });
});

test("triggers get the live run back, a retry included, unless overlap is allowed", async () => {
  const { tasks, client } = await setUp();
  await tasks.put("one", { request });
  await tasks.put("many", { request, overlap: "allow" });
  const distinct = async (id: string) => [
    ...new Set(await times(20, async () => (await tasks.run(id)).runRef)),
  ];
  expect(await distinct("many")).toHaveLength(20);
  const [runRef, ...others] = await distinct("one");
  expect(others).toEqual([]);

  await client.cancel(runRef!);
  const successor = await client.retry(runRef!);
  expect(await distinct("one")).toEqual([successor.runRef]);
  await client.cancel(successor.runRef);
  expect(await tasks.run("one")).toMatchObject({ state: "queued" });
});

test("a persistent task's runs continue one conversation, and an isolated task's do not", async () => {
  const { tasks, client, worker, api } = await setUp();
  await tasks.put("kept", { request, sessionMode: "persistent", overlap: "allow" });
  await tasks.put("apart", { request, overlap: "allow" });
  await worker();
  for (const id of ["kept", "apart"]) await times(2, async () => client.wait((await tasks.run(id)).runRef));
  expect(api.requests.map(({ turn }) => turn)).toEqual([1, 2, 1, 1]);
  expect((await client.sessions.get("task:kept")).messages).toHaveLength(4);
});

test("a webhook checks its parameters, and a repeated key gets its run back after the task has changed", async () => {
  const { store, client, runsOf } = await setUp();
  const { call } = await startHttpApi(store);
  const webhook = { slug: "order", parameters: [{ name: "orderId", kind: "number", required: true }] };
  const definition = { request: { task: "Check {{parameters.orderId}}" }, webhook, overlap: "allow" };
  const save = (id: string, changes = {}) =>
    call(`PUT /v1/tasks/${id}`, { json: { ...definition, ...changes } });
  const hook = (json?: object) => call("POST /v1/hooks/order", { json });
  expect((await save("t")).status).toBe(200);
  expect(await save("u")).toMatchObject({ status: 409, text: expect.stringContaining("webhook.slug") });
  expect(await hook()).toMatchObject({ status: 400, text: expect.stringContaining("parameters.orderId") });

  const delivery = { parameters: { ORDERID: 7 }, dedupeKey: "evt_1" };
  const first = await hook(delivery);
  expect(first).toMatchObject({
    status: 201,
    body: { task: "Check 7", triggerSource: "external_webhook", triggerParameters: { orderId: 7 } },
  });
  await save("t", { request: { task: "Inspect {{parameters.orderId}}" } });
  expect(await hook(delivery)).toMatchObject({ status: 200, body: { runRef: first.body.runRef } });
  const manual = await call("POST /v1/tasks/t/runs", { json: { parameters: { orderId: 8 } } });
  expect(manual).toMatchObject({ status: 201, body: { task: "Inspect 8", taskVersion: 2 } });

  await save("t", { enabled: false });
  expect(await hook({ parameters: { orderId: 9 } })).toMatchObject({ status: 409 });
  await save("t", { webhook: { ...webhook, slug: "moved" } });
  expect((await hook(delivery)).status).toBe(404);
  expect((await save("u")).status).toBe(200);

  for (const id of ["t", "u"]) expect((await call(`DELETE /v1/tasks/${id}`)).status).toBe(204);
  expect(await runsOf("t")).toHaveLength(2);
  for (const { runRef } of await runsOf("t")) await client.cancel(runRef).then(() => client.delete(runRef));
  expect(await redis.client.keys(`${store.prefix}:*task*`)).toEqual([]);
  expect(await redis.client.keys(`${store.prefix}:*hashes`)).toEqual([]);
});

test("a cycle is refused by name, also when its two halves are saved at once", async () => {
  const { tasks } = await setUp();
  await expect(tasks.put("a", after("a"))).rejects.toThrow("cycle: a after a");
  await expect(tasks.put("a", after("typo"))).rejects.toThrow(/schedule\.afterTask.*no task "typo"/);
  await tasks.put("a", { request });
  await tasks.put("b", after("a"));
  await tasks.put("c", { ...after("b"), enabled: false });
  await expect(tasks.put("a", after("c"))).rejects.toThrow("cycle: a after c after b after a");
  expect((await tasks.get("a")).version).toBe(1);

  await tasks.put("x", { request });
  const halves = await Promise.allSettled([tasks.put("a", after("x")), tasks.put("x", after("a"))]);
  expect(halves.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
});

test("a task takes a hundred followers, and one that leaves makes room", async () => {
  const { tasks } = await setUp();
  await tasks.put("a", { request });
  await times(100, (index) => tasks.put(`f${index}`, after("a")));
  await expect(tasks.put("more", after("a"))).rejects.toMatchObject({ code: "LIMIT_REACHED" });
  await tasks.delete("f0");
  expect((await tasks.put("more", after("a"))).version).toBe(1);
});

test("each completion starts each enabled follower once, and a failure starts none", async () => {
  const { tasks, client, worker, runsOf, store } = await setUp({ script: inOrder(fault.http(400), "done") });
  await tasks.put("a", { request });
  await tasks.put("b", { ...after("a"), overlap: "allow" });
  await tasks.put("c", { ...after("b"), overlap: "allow" });
  await tasks.put("off", { ...after("a"), enabled: false });
  await Promise.all([worker(), worker()]);
  const failed = await client.wait((await tasks.run("a")).runRef);
  expect(failed.state).toBe("failed");
  const completed = await client.wait((await client.retry(failed.runRef)).runRef);

  await until(async () => (await runsOf("c"))[0]?.state === "completed");
  const due = await redis.client.zrange(`${store.prefix}:{s0}:due`, "0", "-1");
  expect(due.filter((item) => item.startsWith("after:"))).toEqual([]);
  expect(await runsOf("b")).toMatchObject([
    { triggerSource: "after_task", request: { dedupeKey: `task:b:after_task:${completed.runRef}` } },
  ]);
  expect(await runsOf("c")).toHaveLength(1);
  expect(await runsOf("off")).toEqual([]);
});

test("an ambiguous schedule is refused, and one that an older release stored can still be saved", async () => {
  const { tasks, redis, store } = await setUp();
  const schedule = { cron: "0 9 * * ? *", timeZone: "BST" };
  await expect(tasks.put("t", { request, schedule })).rejects.toThrow("Europe/London");

  await tasks.put("t", { request, schedule: { cron: "@daily" } });
  const [key] = await redis.client.keys(`${store.prefix ?? "runlease"}:*task:definition*`);
  await redis.client.set(key, JSON.stringify({ ...JSON.parse(await redis.client.get(key)), schedule }));
  expect(await tasks.put("t", { request, schedule, enabled: false })).toMatchObject({
    schedule,
    enabled: false,
  });
});
