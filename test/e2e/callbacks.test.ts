import { randomUUID } from "node:crypto";
import { DELIVERIES_PER_HOST, MAX_DELIVERY_ATTEMPTS } from "@runlease/core/service";
import { createClient } from "runlease";
import { fault, inOrder, reply } from "runlease/testing";
import { beforeAll, expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import type { FleetOptions } from "../support/fleet.js";
import { latch, startFleet } from "../support/fleet.js";
import { startHttpApi } from "../support/http-api.js";
import { CALLBACKS, startReceiver } from "../support/receiver.js";
import type { TestRedis } from "../support/redis.js";
import { startRedis } from "../support/redis.js";
import { until } from "../support/until.js";

let redis: TestRedis;
beforeAll(async () => {
  redis = await startRedis();
});

const SKIP_BACKOFF = `
  for _, host in ipairs(redis.call("ZRANGE", KEYS[1], 0, -1)) do
    for _, id in ipairs(redis.call("ZRANGE", KEYS[1] .. ":line:" .. host, 0, -1)) do
      if not redis.call("ZSCORE", KEYS[1] .. ":sending:" .. host, id) then
        redis.call("ZADD", KEYS[1] .. ":line:" .. host, 0, id)
        redis.call("ZADD", KEYS[1], 0, host)
        redis.call("PUBLISH", KEYS[1], "")
      end
    end
  end`;

async function setUp(options: FleetOptions = {}) {
  const prefix = randomUUID();
  const fleet = await startFleet({ redis, store: { prefix, ...CALLBACKS }, ...options });
  const outbox = `${prefix}:{s0}:outbox`;
  const lines = () => redis.client.keys(`${outbox}:line:*`);
  const pending = () => redis.client.keys(`${prefix}:*:delivery:*`);
  const settled = () => until(async () => (await pending()).length === 0);
  /** Skips the backoff until no delivery is left. */
  const hurry = () =>
    until(async () => {
      await redis.client.eval(SKIP_BACKOFF, 1, outbox);
      return (await pending()).length === 0;
    });
  return { ...fleet, prefix, lines, pending, settled, hurry };
}

test("a finished run is reported once, signed, and leaves nothing behind", async () => {
  const fleet = await setUp();
  const receiver = await startReceiver();
  await Promise.all([fleet.worker(), fleet.worker()]);
  const run = await fleet.run({ task: "t", callbackUrl: `${receiver.url}/in?a=1`, metadata: { ids: [] } });
  await receiver.got(1);
  await fleet.settled();
  expect(receiver.received.map(({ path, event }) => [path, event])).toEqual([
    [
      "/in?a=1",
      {
        type: "run.finished",
        timestamp: run.finishedAt,
        data: { runRef: run.runRef, space: "default", state: "completed", metadata: { ids: [] } },
      },
    ],
  ]);
  await fleet.client.delete(run.runRef);
  await until(async () => (await redis.client.keys(`${fleet.prefix}:*${run.runRef}*`)).length === 0);
  expect(await redis.client.zrange(`${fleet.prefix}:{s0}:due`, "0", "-1")).toEqual([]);
});

test("a run with no callback and no task touches none of their keys", async () => {
  const fleet = await setUp();
  await fleet.worker();
  const monitor = await redis.client.monitor();
  onCleanup(() => monitor.disconnect());
  const keys: string[] = [];
  monitor.on("monitor", (_, [, key], source) => source === "lua" && keys.push(key));
  const { runRef } = await fleet.run({ task: "t" });
  await until(() => keys.some((key) => key?.endsWith(`done:${runRef}`)));
  expect(keys.filter((key) => /\}:(callbacks|delivery|task|index:task):/.test(key))).toEqual([]);
});

test("a wait is reported as it was, also to a latecomer, and when it is sent after the decision", async () => {
  const script = [reply.toolCall("refund", { cents: 5 }), "done"];
  const fleet = await setUp({ script, tools: { refund: { needsApproval: true } } });
  const receiver = await startReceiver();
  await fleet.worker({ webhookSecret: "" });
  const { runRef } = await fleet.client.submit({ task: "t", callbackUrl: `${receiver.url}/first` });
  const { waitingFor } = await fleet.waitingFor(runRef, "approval");
  await fleet.client.submit({ task: "t", callbackUrl: `${receiver.url}/second` });
  await fleet.client.decide(runRef, waitingFor!.calls![0]!.callId, { decision: "approve" });
  await fleet.client.wait(runRef);

  await startHttpApi(fleet.store);
  const received = await receiver.got(4);
  expect(new Set(received.map(({ id }) => id)).size).toBe(4);
  const waits = received.filter(({ event }) => event.type === "run.waiting");
  expect(waits.map(({ path }) => path).sort()).toEqual(["/first", "/second"]);
  for (const { event } of waits) {
    expect(event.data).toEqual({ runRef, space: "default", state: "queued", waitingFor });
  }
});

test("a sub-agent's wait is reported to its root's callback, and its end is not", async () => {
  const fleet = await setUp({
    script: [
      ({ task }) =>
        task === "root" ? reply.toolCall("spawn_agent", { task: "child" }) : reply.toolCall("refund", {}),
      "done",
    ],
    tools: { refund: { needsApproval: true } },
  });
  const receiver = await startReceiver();
  await fleet.worker();
  const root = await fleet.client.submit({
    task: "root",
    tools: ["spawn_agent", "refund"],
    callbackUrl: receiver.url,
  });
  const { data } = (await receiver.got(1))[0]!.event;
  expect(data).toMatchObject({ rootRef: root.runRef, waitingFor: { calls: [{ name: "refund" }] } });
  await fleet.client.decide(data.runRef, data.waitingFor!.calls![0]!.callId, { decision: "approve" });
  await fleet.client.wait(root.runRef);
  await fleet.settled();
  expect(receiver.received.slice(1)).toMatchObject([
    { event: { data: { runRef: root.runRef, state: "completed" } } },
  ]);
});

test("a run that ends with no process up, and is then erased, is still reported", async () => {
  const fleet = await setUp();
  const receiver = await startReceiver();
  const { runRef } = await fleet.client.submit({ task: "t", callbackUrl: receiver.url, metadata: 7 });
  await fleet.client.cancel(runRef);
  await fleet.client.delete(runRef);
  await startHttpApi(fleet.store);
  const [first] = await receiver.got(1);
  expect(first!.event.data).toMatchObject({
    runRef,
    state: "cancelled",
    errorCode: "CANCELLED",
    metadata: 7,
  });
});

test("a failed delivery is repeated with the same id and body, and a redirect is not followed", async () => {
  const fleet = await setUp();
  const elsewhere = await startReceiver();
  const receiver = await startReceiver((count, response) => {
    response.setHeader("location", elsewhere.url);
    if (count === 3) response.destroy();
    return [500, 307][count - 1] ?? 200;
  });
  const { logs } = await fleet.worker();
  await fleet.run({ task: "t", callbackUrl: `${receiver.url}/secret-path` });
  await fleet.hurry();
  expect(receiver.received).toHaveLength(4);
  expect(new Set(receiver.received.map(({ id, body }) => id + body)).size).toBe(1);
  expect(elsewhere.received).toEqual([]);
  expect(logs.filter((line) => line.includes("callback failed"))).toHaveLength(3);
  expect(logs.join()).not.toContain("secret-path");
});

test.each([
  [503, MAX_DELIVERY_ATTEMPTS],
  [410, 1],
])("a receiver that keeps answering %i is given up after %i attempts", async (status, attempts) => {
  const fleet = await setUp();
  const receiver = await startReceiver(() => status);
  const { logs } = await fleet.worker();
  await fleet.run({ task: "t", callbackUrl: receiver.url });
  await fleet.hurry();
  expect(receiver.received).toHaveLength(attempts);
  expect(logs.join()).toContain("callback given up");
});

test("a delivery that no process can send lapses, and leaves the outbox", async () => {
  const fleet = await setUp();
  const receiver = await startReceiver();
  const { logs } = await fleet.worker({ webhookSecret: "" });
  await fleet.run({ task: "t", callbackUrl: receiver.url });
  const [line] = await until(() => fleet.lines().then((lines) => lines.length > 0 && lines));
  const [id] = await redis.client.zrange(line, "0", "0");
  expect(await redis.client.zadd(`${fleet.prefix}:{s0}:due`, "XX", "CH", 0, `lapse:${id}`)).toBe(1);
  await fleet.settled();
  expect(await redis.client.keys(`${fleet.prefix}:*outbox*`)).toEqual([]);
  expect(logs.join()).toContain("RUNLEASE_WEBHOOK_SECRET is not set");
});

test("a receiver that does not answer holds up no run", async () => {
  const fleet = await setUp();
  const held = latch();
  const receiver = await startReceiver(() => held.opened);
  await fleet.worker({ concurrency: 1 });
  for (const [index, task] of ["a", "b", "c"].entries()) {
    expect((await fleet.run({ task, callbackUrl: receiver.url })).state).toBe("completed");
    await receiver.got(index + 1);
  }
  held.open(200);
  await fleet.settled();
});

test("a host that hangs gets only so many calls at once, and delays no other host", async () => {
  const fleet = await setUp();
  const held = latch();
  const [hanging, healthy] = await Promise.all([startReceiver(() => held.opened), startReceiver()]);
  await Promise.all([startHttpApi(fleet.store), startHttpApi(fleet.store)]);
  const report = async (group: string, count: number, callbackUrl: string) => {
    await fleet.client.submitBulk(
      Array.from({ length: count }, (_, at) => ({ task: `${group} ${at}`, group, callbackUrl })),
    );
    await fleet.client.groups.cancel(group);
  };
  await report("hanging", 200, hanging.url);
  await hanging.got(DELIVERIES_PER_HOST);
  await report("healthy", 50, healthy.url);
  await healthy.got(50);
  expect(hanging.received).toHaveLength(DELIVERIES_PER_HOST);
  held.open(204);
  await fleet.settled();
  expect(new Set(hanging.received.map(({ id }) => id)).size).toBe(200);
});

test("a delivery that is cut short by a shutdown goes to another process, as the same attempt", async () => {
  const fleet = await setUp();
  const receiver = await startReceiver((count) => (count === 1 ? latch().opened : 500));
  const first = await fleet.worker();
  await fleet.run({ task: "t", callbackUrl: receiver.url });
  await receiver.got(1);
  await first.close();
  const { logs } = await fleet.worker();
  expect(await until(() => logs.find((line) => line.includes("callback failed")))).toMatch('"attempt":1');
});

test("equal requests add their callbacks, before and after the end, and a retry keeps them all", async () => {
  const fleet = await setUp({ script: inOrder(fault.http(400), "done") });
  const receiver = await startReceiver();
  const ask = (metadata: string) => fleet.client.submit({ task: "t", callbackUrl: receiver.url, metadata });
  const { runRef } = await fleet.client.submit({ task: "t" });
  await Promise.all([ask("a"), ask("a"), ask("b")]);
  await fleet.worker();
  await receiver.got(2);
  await Promise.all([ask("a"), ask("late")]);
  await receiver.got(3);
  const successor = await fleet.client.retry(runRef);
  await receiver.got(6);
  await fleet.settled();
  const told = (ref: string) =>
    receiver.received.flatMap(({ event: { data } }) =>
      data.runRef === ref ? `${data.metadata} ${data.state}` : [],
    );
  expect(told(runRef).sort()).toEqual(["a failed", "b failed", "late failed"]);
  expect(told(successor.runRef).sort()).toEqual(["a completed", "b completed", "late completed"]);
});

test("a run takes twenty callbacks, and refuses another by name", async () => {
  const { client } = await setUp();
  const receiver = await startReceiver();
  const ask = (metadata: number) => client.submit({ task: "t", callbackUrl: receiver.url, metadata });
  for (let count = 0; count < 20; count++) await ask(count);
  await expect(ask(20)).rejects.toMatchObject({
    code: "LIMIT_REACHED",
    message: expect.stringMatching(/callbackUrl.*20/),
  });
  expect((await ask(3)).state).toBe("queued");
});

test("a host that is not allowed is refused at submission, and nothing is stored", async () => {
  const fleet = await setUp();
  const receiver = await startReceiver();
  const callbackUrl = receiver.url.replace("127.0.0.1", "localhost");
  const error = {
    code: "INVALID_INPUT",
    message: expect.stringMatching(/localhost.*RUNLEASE_CALLBACK_HOSTS/),
  };
  await expect(fleet.client.submit({ task: "t", callbackUrl })).rejects.toMatchObject(error);
  await expect(fleet.client.tasks.put("t", { request: { task: "t", callbackUrl } })).rejects.toMatchObject(
    error,
  );
  expect(await fleet.client.submitBulk([{ task: "t", callbackUrl }])).toEqual({ results: [{ error }] });
  const api = await startHttpApi(fleet.store);
  const answer = await api.call("POST /v1/runs", { json: { task: "t", callbackUrl } });
  expect(answer).toMatchObject({ status: 400, body: { error } });

  const unlisted = createClient({ ...fleet.store, callbackHosts: "" });
  onCleanup(() => unlisted.close());
  await expect(unlisted.submit({ task: "t", callbackUrl: receiver.url })).rejects.toThrow("is not allowed");
  expect((await fleet.client.list()).runs).toEqual([]);
});

test("the host is checked again at delivery", async () => {
  const fleet = await setUp();
  const [receiver, allowed] = await Promise.all([startReceiver(), startReceiver()]);
  const { logs } = await fleet.worker({ callbackHosts: new URL(allowed.url).host });
  await fleet.run({ task: "t", callbackUrl: receiver.url });
  await fleet.hurry();
  expect(logs.join()).toContain("HOST_NOT_ALLOWED");
  expect(receiver.received).toEqual([]);
});
