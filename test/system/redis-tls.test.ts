import { readFileSync } from "node:fs";
import { connect } from "@runlease/core/redis";
import { createClient } from "runlease";
import { expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";
import { startCluster, startRedis, startSentinel } from "../support/redis.js";

const secured = { tls: true, password: "p@ss/w%rd,#?" };
const byName = (url) => url.replace("127.0.0.1", "localhost");

const MODES = {
  async single() {
    const server = await startRedis(secured);
    return { server, url: byName(server.url) };
  },
  async cluster() {
    const { nodes } = await startCluster(secured);
    return { server: nodes[0], url: `${byName(nodes[0].url)},localhost:${nodes[1].port}` };
  },
  async sentinel() {
    const { master, sentinels } = await startSentinel({ ...secured, sentinelPassword: "watch" });
    const url = master.url.replace(/:\d+$/, `:${sentinels[0].port}`);
    return { server: master, url: `${byName(url)}/2?master=mymaster&sentinelPassword=watch` };
  },
};

test.each(Object.keys(MODES))("a run completes over TLS with a password, in %s mode", async (redisMode) => {
  const { server, url } = await MODES[redisMode]();
  const redisOptions = { tls: { ca: readFileSync(server.caFile) } };
  const fleet = await startFleet({
    redis: server,
    store: { redis: url, redisMode, redisOptions, shards: 2 },
  });
  await fleet.spawnWorker({ leaseMs: 15_000, env: { NODE_EXTRA_CA_CERTS: server.caFile } });
  expect(await fleet.run({ task: "work" })).toMatchObject({ outcome: "completed" });

  const untrusting = createClient({ redis: url, redisMode });
  onCleanup(() => untrusting.close());
  await expect(untrusting.list()).rejects.toMatchObject({
    code: "UNAVAILABLE",
    message: expect.stringMatching(/certificate/),
  });
});

test("a second error on a TLS socket does not end the process, on a copied connection either", async () => {
  const { url, caFile } = await startRedis({ tls: true });
  const connection = connect({ redis: url, redisOptions: { tls: { ca: readFileSync(caFile) } } });
  for (const redis of [connection, connection.duplicate()]) {
    onCleanup(() => redis.disconnect());
    redis.on("error", () => {});
    await redis.ping();
    const fail = () => redis.stream.emit("error", new Error("alert"));
    expect(() => [fail(), fail(), fail()]).not.toThrow();
  }
});
