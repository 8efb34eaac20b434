import { readFileSync } from "node:fs";
import { Cluster, Redis } from "ioredis";
import { expect, test } from "vitest";
import { onCleanup, withCleanup } from "./cleanup.js";
import { startCluster, startRedis, startSentinel } from "./redis.js";

test.concurrent("a persistent server returns with its data, and outlives the scope that restarted it", async () => {
  const redis = await startRedis({ persistent: true });
  await redis.client.set("key", "kept");
  await redis.kill();
  await withCleanup(redis.start);
  expect(await redis.client.get("key")).toBe("kept");
});

test.concurrent("the URL of a TLS server carries its password", async () => {
  const redis = await startRedis({ tls: true, password: "p@ss word" });
  const client = new Redis(redis.url, { tls: { ca: readFileSync(redis.caFile!) } });
  onCleanup(() => client.disconnect());
  expect(await client.config("GET", "requirepass")).toEqual(["requirepass", "p@ss word"]);
});

test.concurrent("a cluster spreads keys over three masters", async () => {
  const { url, nodes } = await startCluster();
  const client = new Cluster([url]);
  onCleanup(() => client.disconnect());
  for (const key of ["a", "b", "c"]) await client.set(key, 1);
  expect(await Promise.all(nodes.map((node) => node.client.dbsize()))).toEqual([1, 1, 1]);
});

test.concurrent("the sentinel promotes the replica", async () => {
  const { name, sentinels, master, failover } = await startSentinel();
  await master.client.set("count", 1);
  await master.client.wait(1, 0);
  await failover();
  const client = new Redis({ name, sentinels });
  onCleanup(() => client.disconnect());
  expect(await client.incr("count")).toBe(2);
});
