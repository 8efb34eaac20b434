import { once } from "node:events";
import { Redis } from "ioredis";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { onCleanup } from "./cleanup.js";
import type { TestRedis } from "./redis.js";
import { startRedis } from "./redis.js";
import type { RedisProxy } from "./redis-proxy.js";
import { startRedisProxy } from "./redis-proxy.js";
import { until } from "./until.js";

let redis: TestRedis;
let proxy: RedisProxy;
let client: Redis;

beforeAll(async () => {
  redis = await startRedis();
});

beforeEach(async () => {
  await redis.client.flushall();
  proxy = await startRedisProxy(redis);
  client = new Redis(proxy.url, { retryStrategy: () => null }).on("error", () => {});
  onCleanup(() => client.disconnect());
  await client.ping();
});

test("passes large binary values unchanged", async () => {
  const value = Buffer.alloc(1_000_000, Buffer.from([0xff, 13, 10, 36, 0]));
  await client.set("key", value);
  expect((await client.getBuffer("key"))?.equals(value)).toBe(true);
});

test("drops one reply of a pipeline after Redis has run its command, and runs no later one", async () => {
  proxy.onCommand(({ args }) => (args[0] === "b" ? "drop-reply" : "forward"));
  const outcomes = await Promise.allSettled(["a", "b", "c"].map((key) => client.incr(key)));
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "rejected"]);
  expect(await redis.client.mget("a", "b", "c")).toEqual(["1", "1", null]);
});

test("drops a command before Redis sees it", async () => {
  proxy.onCommand(() => "drop");
  await expect(client.incr("key")).rejects.toThrow("closed");
  expect(await redis.client.get("key")).toBeNull();
});

test("runs hooks on both sides of a command, among pub/sub pushes", async () => {
  await client.subscribe("one", "two");
  const message = once(client, "message");
  const seen: unknown[] = [];
  proxy.onCommand(async ({ name }) => {
    if (name !== "ping") return;
    await redis.client.publish("two", "news");
    seen.push("before");
    return { afterReply: ({ value }) => seen.push(String(value)) };
  });
  await Promise.all([
    client.subscribe("three", "four"),
    client.ping("answer").then(() => seen.push("client")),
  ]);
  expect(seen).toEqual(["before", "answer", "client"]);
  expect(await message).toEqual(["two", "news"]);
});

test("delivers a held command on release, even after its client has gone", async () => {
  let held = false;
  proxy.onCommand(() => {
    held = true;
    return "hold";
  });
  client.incr("key").catch(() => {});
  await until(() => held);
  client.disconnect();
  expect(await redis.client.get("key")).toBeNull();
  proxy.release();
  expect(await until(() => redis.client.get("key"))).toBe("1");
});

test("passes nothing through a blackhole until it is restored", async () => {
  proxy.blackhole();
  const reply = client.rpush("list", "late");
  expect(await redis.client.blpop("list", 0.1)).toBeNull();
  expect(client.status).toBe("ready");
  proxy.restore();
  expect(await reply).toBe(1);
});

test("closes every connection on request", async () => {
  const blocked = client.blpop("list", 0);
  proxy.dropConnections();
  await expect(blocked).rejects.toThrow("closed");
});
