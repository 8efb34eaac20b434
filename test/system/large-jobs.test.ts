import { createClient } from "runlease";
import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { latch, untilAborted } from "../support/fleet.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { startHttpApi } from "../support/http-api.js";
import { controlOf, startRedisProxy } from "../support/redis-proxy.js";
import { until } from "../support/until.js";

const start = await fleetsOnOneRedis();
const WIDTH = 14;
const TREE = 1 + WIDTH + WIDTH * WIDTH;

/** A client that dies after the first piece of whatever `isPiece` picks. */
async function dyingClient({ redis, store }, isPiece) {
  const died = latch();
  let pieces = 0;
  const proxy = await startRedisProxy(redis, (command) => {
    if (!isPiece(controlOf(command) ?? {}) || pieces++ === 0) return "forward";
    died.open();
    return latch().opened;
  });
  const client = createClient({ ...store, redis: proxy.url });
  onCleanup(() => client.close());
  return async (call) => {
    call(client).catch(() => {});
    await died.opened;
  };
}

/** Leaves nothing for its caller to do, so that the reconciler goes on at once. */
async function skipWait({ redis, store }) {
  const due = `${store.prefix}:{s0}:due`;
  for (const item of await redis.client.zrange(due, "0", "-1"))
    if (/^(cancel|discard):/.test(item)) await redis.client.zadd(due, 0, item);
}

const keysLeft = ({ redis, store }) =>
  redis.client.keys(`${store.prefix}:*:*_*`).then((keys) => keys.filter((key) => /:(run|import)_/.test(key)));

/** Every leaf has timed out on one call, and waits for the approval of another. */
async function parkedTree() {
  const spawns = (task) =>
    reply.toolCalls(
      Array.from({ length: WIDTH }, (_, at) => ({ name: "spawn_agent", input: { task: `${task}/${at}` } })),
    );
  const fleet = await start({
    log: false,
    tools: { notify: { timeoutMs: 1, execute: untilAborted }, pay: { needsApproval: true } },
    script: ({ task }) =>
      task.split("/").length < 3 ? spawns(task) : reply.toolCalls([{ name: "notify" }, { name: "pay" }]),
  });
  const worker = await fleet.worker();
  const { runRef } = await fleet.client.submit({ task: "root", tools: ["spawn_agent", "notify", "pay"] });
  await until(async () => (await fleet.client.overview()).waiting.approval === WIDTH * WIDTH);
  await worker.close();
  const count = async (state) => (await fleet.client.list({ state, limit: 1000 })).runs.length;
  return { ...fleet, runRef, count };
}

test("a large tree is cancelled and erased by the time the calls answer, and no unknown outcome is lost", async () => {
  const fleet = await parkedTree();
  const { state, unresolvedCalls } = await fleet.client.cancel(fleet.runRef);
  expect([state, await fleet.count("cancelled")]).toEqual(["cancelled", TREE]);
  expect(new Set(unresolvedCalls.map(({ idempotencyKey }) => idempotencyKey)).size).toBe(WIDTH * WIDTH);
  await fleet.client.delete(fleet.runRef);
  expect(await keysLeft(fleet)).toEqual([]);
});

test("when the caller dies after one piece, nothing of the tree runs on, and the reconciler does the rest", async () => {
  const fleet = await parkedTree();
  const { client, runRef, count } = fleet;
  const [last] = (await client.approvals()).approvals;
  await (await dyingClient(fleet, ({ id }) => id === runRef))((each) => each.cancel(runRef));
  expect(await count("cancelled")).toSatisfy((done) => done > 0 && done <= 50);
  await expect(client.decide(last.runRef, last.callId, { decision: "approve" })).rejects.toMatchObject({
    status: 409,
  });
  const producer = await startHttpApi(fleet.store);
  await client.wait(runRef);
  expect(await count("cancelled")).toBe(TREE);
  await producer.close();

  await (await dyingClient(fleet, ({ id }) => id === runRef))((each) => each.delete(runRef));
  expect(TREE - (await count())).toSatisfy((done) => done > 0 && done <= 51);
  await startHttpApi(fleet.store);
  await until(async () => (await keysLeft(fleet)).length === 0);
});

test("a long conversation is cancelled and erased in pieces, which outlive their caller and spare newcomers", async () => {
  const fleet = await start();
  const { client } = fleet;
  const chat = (task) => ({ task, sessionId: "s", group: "g" });
  await client.sessions.put("s", {
    messages: Array.from({ length: 1000 }, (_, at) => ({
      role: at % 2 ? "assistant" : "user",
      content: `${at}`,
    })),
  });
  await client.submitBulk(Array.from({ length: 300 }, (_, at) => chat(`${at}`)));
  const cancelled = async () => (await client.groups.get("g")).counts.cancelled;

  await (await dyingClient(fleet, ({ group }) => group))((each) => each.groups.cancel("g"));
  expect(await cancelled()).toSatisfy((done) => done > 0 && done <= 50);
  const spared = await client.submit({ task: "later", group: "g" });
  const producer = await startHttpApi(fleet.store);
  await skipWait(fleet);
  await until(async () => (await cancelled()) === 300);
  await producer.close();

  await (await dyingClient(fleet, ({ delayMs, session }) => delayMs && !session))((each) =>
    each.sessions.delete("s"),
  );
  await expect(client.sessions.get("s")).rejects.toMatchObject({ status: 404 });
  const newcomer = await client.submit(chat("new"));
  await startHttpApi(fleet.store);
  await skipWait(fleet);
  await until(async () => (await client.list({ limit: 1000 })).runs.length === 2);
  const kept = new RegExp(`${spared.runRef}|${newcomer.runRef}`);
  await until(async () => (await keysLeft(fleet)).every((key) => kept.test(key)));
  expect((await client.list({ state: "queued" })).runs).toHaveLength(2);
});

test("a turn of very many children and questions is taken in pieces, and each runs once", async () => {
  const calls = (name, count) =>
    Array.from({ length: count }, (_, at) => ({ name, input: { task: `${at}` } }));
  const fleet = await start({
    tools: { pay: { needsApproval: true } },
    script: [
      ({ task }) =>
        task === "root" ? reply.toolCalls([...calls("spawn_agent", 60), ...calls("pay", 110)]) : "done",
      "done",
    ],
  });
  const { client } = fleet;
  await fleet.worker();
  const { runRef } = await client.submit({
    task: "root",
    tools: ["spawn_agent", "pay"],
    limits: { maxChildren: 60 },
  });
  expect((await fleet.waitingFor(runRef, "approval")).waitingFor.calls).toHaveLength(100);
  await until(async () => {
    const { approvals } = await client.approvals();
    await Promise.all(
      approvals.map(({ callId, requestedAt }) =>
        client.decide(runRef, callId, { decision: "approve", requestedAt }),
      ),
    );
    return (await client.get(runRef)).outcome;
  });
  expect(await client.get(runRef)).toMatchObject({ state: "completed", toolCalls: 170 });
  expect([fleet.effects.length, (await client.list({ parentRef: runRef, limit: 100 })).runs.length]).toEqual([
    110, 60,
  ]);
});

test("a conversation that drops very many exchanges at once keeps none of their content", async () => {
  const fleet = await start({ script: "done", config: { maxSessionBytes: 2000, compaction: false } });
  const messages = Array.from({ length: 1000 }, (_, at) => ({
    role: at % 2 ? "assistant" : "user",
    content: `${at}`,
  }));
  await fleet.client.sessions.put("s", { messages });
  await fleet.worker();
  expect((await fleet.run({ task: "t", sessionId: "s" })).state).toBe("completed");
  const kept = (await fleet.client.sessions.get("s")).messages.length / 2 - 1;
  expect(kept).toBeLessThan(20);
  expect((await keysLeft(fleet)).filter((key) => key.includes("import_"))).toHaveLength(kept);
});

test("a tree whose root is in very many groups can be cancelled", async () => {
  const fleet = await start({
    tools: { pay: { needsApproval: true } },
    script: ({ task }) =>
      task === "root" ? reply.toolCall("spawn_agent", { task: "child" }) : reply.toolCall("pay"),
  });
  await fleet.worker();
  const request = { task: "root", tools: ["spawn_agent", "pay"] };
  const { runRef } = await fleet.client.submit(request);
  await until(async () => (await fleet.client.approvals()).approvals.length);
  await fleet.client.submitBulk(Array.from({ length: 600 }, (_, at) => ({ ...request, group: `g${at}` })));
  expect((await fleet.client.cancel(runRef)).state).toBe("cancelled");
});
