import { describe, it } from "vitest";
import { latch, startFleet } from "../support/fleet.js";
import { startHttpApi } from "../support/http-api.js";
import { spawnNode } from "../support/process.js";
import { startRedis } from "../support/redis.js";
import { startRedisProxy } from "../support/redis-proxy.js";
import { until } from "../support/until.js";
import { billedUsage, refundThenAnswer, turnsAsked } from "./helpers.js";
import { outliveOutage } from "./outage.js";

const readiness = async ({ url }: { url?: string }) => {
  const response = await fetch(`${url}/readyz`);
  return `${response.status} ${await response.text()}`;
};
const untilReady = (service: { url?: string }) => until(async () => /^200/.test(await readiness(service)));

/** A worker with a run that is half-way through its second turn. */
async function midRun(options: { persistent?: boolean; leaseMs?: number } = {}) {
  const finish = latch();
  const redis = await startRedis(options);
  const fleet = await startFleet({ redis, tools: { refund: {} }, script: refundThenAnswer(finish.opened) });
  const proxy = await startRedisProxy(redis);
  const worker = await fleet.worker({ redis: proxy.url, leaseMs: options.leaseMs });
  const { runRef } = await fleet.client.submit({ task: "Refund it" });
  await fleet.api.waitFor(({ turn }) => turn === 2);
  return { ...fleet, fleet, proxy, worker, runRef, finish: finish.open };
}

describe.concurrent("when Redis", () => {
  it("restarts within a lease, a reply that came meanwhile is kept", async ({ expect }) => {
    const { fleet, redis, worker, runRef, finish } = await midRun({ persistent: true, leaseMs: 60_000 });
    await redis.kill();
    finish();
    expect(await readiness(worker)).toMatch(/^503/);
    await redis.start();
    expect(await fleet.client.wait(runRef)).toMatchObject({ attempts: 1, usage: billedUsage(fleet) });
    expect(turnsAsked(fleet)).toEqual([1, 2]);
  });

  it("is down for several leases, submits are refused, and then work resumes unaided", () =>
    outliveOutage({ leaseMs: 2500, outageMs: 7500 }));

  it("comes back empty, the worker drops the run that is gone and takes new ones", async ({ expect }) => {
    const { fleet, redis, api, runRef, finish } = await midRun({ leaseMs: 4000 });
    await redis.kill();
    await redis.start();
    await api.waitFor(({ clientClosed }) => clientClosed);
    await expect(fleet.client.wait(runRef)).rejects.toMatchObject({ code: "NOT_FOUND" });
    finish();
    expect(await fleet.run({ task: "Afterwards" })).toMatchObject({ result: "done" });
  });

  it("is down at the start, a worker and a producer wait for it", async ({ expect }) => {
    const fleet = await startFleet();
    await fleet.redis.kill();
    const services = await Promise.all([fleet.worker(), startHttpApi(fleet.store)]);
    for (const status of await Promise.all(services.map(readiness))) expect(status).toMatch(/^503.*Redis/);
    await fleet.redis.start();
    await Promise.all(services.map(untilReady));
    expect(await fleet.run({ task: "First" })).toMatchObject({ state: "completed" });
  });

  it("is down, a worker that is closed leaves nothing to keep its process alive", async ({ expect }) => {
    const redis = await startRedis();
    const program = `import { createWorker } from "runlease";
      const worker = await createWorker({ metricsPort: 0, provider: { apiKey: "dummy", baseUrl: "http://127.0.0.1:1" } });
      process.once("SIGTERM", worker.close);
      console.log("ready at", worker.url);`;
    const child = spawnNode(["--input-type=module", "-e", program], { REDIS_URL: redis.url });
    const [, url] = await child.waitForOutput(/ready at (\S+)/);
    await until(async () => /blocked_clients:[2-9]/.test(await redis.client.info("clients")), {
      timeoutMs: 50_000,
    });
    await redis.kill();
    // By the second refusal BullMQ's watchdog is waiting to reconnect.
    for (const _ of [1, 2]) expect(await readiness({ url })).toMatch(/^503/);
    child.kill("SIGTERM");
    expect(await child.exited).toMatchObject({ code: 0 });
    expect(child.stderr()).not.toContain("Unhandled");
  });

  it("falls silent on every open connection, they are replaced within the lease", async ({ expect }) => {
    const { fleet, proxy, worker, runRef, finish } = await midRun();
    const producer = await startHttpApi({ redis: proxy.url });
    proxy.silenceConnections();
    finish();
    const [refused, ...ready] = await Promise.all([
      producer.call("POST /v1/runs", { json: { task: "Unheard" } }),
      readiness(worker),
      readiness(producer),
    ]);
    expect([refused.status, ...ready].map((status) => String(status).slice(0, 3))).toEqual([
      "503",
      "503",
      "503",
    ]);

    expect(await fleet.client.wait(runRef)).toMatchObject({ result: "done", attempts: 1 });
    await Promise.all([worker, producer].map(untilReady));
    const next = await producer.submit({ task: "Afterwards" });
    expect((await producer.call(`GET /v1/runs/${next}?wait=30`)).body).toMatchObject({ result: "done" });
  });

  it("is above 80% of maxmemory, new runs get a 503 and running work finishes", async ({ expect }) => {
    const { fleet, redis, worker, runRef, finish } = await midRun();
    const producer = await startHttpApi(fleet.store);
    await redis.client.setrange("ballast", 40e6, "x");
    const used = Number(/^used_memory:(\d+)/m.exec(await redis.client.info("memory"))?.[1]);
    await redis.client.config("SET", "maxmemory", Math.round(used / 0.85));

    const submit = (task: string) => producer.call("POST /v1/runs", { json: { task } });
    expect(await submit("One more")).toMatchObject({
      status: 503,
      text: expect.stringContaining("maxmemory"),
    });
    expect(await submit("Refund it")).toMatchObject({ status: 200, body: { runRef } });
    expect(await readiness(worker)).toMatch(/^200/);
    finish();
    expect(await fleet.client.wait(runRef)).toMatchObject({ result: "done", attempts: 1 });

    await redis.client.del("ballast");
    await until(async () => (await submit("One more")).status === 201);
  });

  it("is wholly full, runs in flight finish, and cancelling and deleting still work", async ({ expect }) => {
    const { fleet, client, redis, worker, runRef, finish } = await midRun({ leaseMs: 3000 });
    const producer = await startHttpApi(fleet.store);
    const old = await client.submit({ task: "Old", pool: "nobody" });
    await redis.client.config("SET", "maxmemory", 1);

    expect(await readiness(worker)).toMatch(/^503.*OOM/);
    expect(await readiness(producer)).toMatch(/^200/);
    expect((await client.cancel(old.runRef)).state).toBe("cancelled");
    await client.delete(old.runRef);
    finish();
    expect(await client.wait(runRef)).toMatchObject({
      result: "done",
      attempts: 1,
      usage: billedUsage(fleet),
    });
    await redis.client.config("SET", "maxmemory", 0);
    await untilReady(worker);
  });

  it("answers reads and refuses writes, nobody is ready", async ({ expect }) => {
    const { fleet, redis, worker, runRef, finish } = await midRun();
    const producer = await startHttpApi(fleet.store);
    await redis.client.config("SET", "min-replicas-to-write", 1);
    finish();
    for (const service of [worker, producer]) expect(await readiness(service)).toMatch(/^503.*NOREPLICAS/);
    await expect(fleet.client.submit({ task: "One more" })).rejects.toMatchObject({ status: 503 });
    await redis.client.config("SET", "min-replicas-to-write", 0);
    expect(await fleet.client.wait(runRef)).toMatchObject({ result: "done", attempts: 1 });
  });

  it.for([
    { persistent: true, policy: "noeviction", warnings: [] },
    { persistent: true, policy: "volatile-lru", warnings: [/volatile-lru.*noeviction/] },
    { persistent: false, policy: "noeviction", warnings: [/not persistent.*appendonly/] },
  ])(
    "has $policy and persistent: $persistent, start-up warns of what can lose runs",
    async (row, { expect }) => {
      const redis = await startRedis({
        persistent: row.persistent,
        args: ["--maxmemory-policy", row.policy],
      });
      const fleet = await startFleet({ redis });
      for (const { logs } of [await fleet.worker(), await startHttpApi(fleet.store)]) {
        const warnings = logs.map((line) => JSON.parse(line)).filter(({ level }) => level >= 40);
        expect(warnings.map(({ msg }) => msg)).toEqual(
          row.warnings.map((text) => expect.stringMatching(text)),
        );
      }
    },
  );
});
