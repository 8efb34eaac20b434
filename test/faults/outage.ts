import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { latch, startFleet } from "../support/fleet.js";
import { startHttpApi } from "../support/http-api.js";
import { startRedis } from "../support/redis.js";
import { until } from "../support/until.js";
import { refundThenAnswer, turnsAsked } from "./helpers.js";

/** Redis is killed with a run in its second turn, and stays away for longer than the lease. */
export async function outliveOutage({ leaseMs, outageMs }: { leaseMs?: number; outageMs: number }) {
  const finish = latch();
  const redis = await startRedis({ persistent: true });
  const fleet = await startFleet({ redis, tools: { refund: {} }, script: refundThenAnswer(finish.opened) });
  const worker = await fleet.worker({ leaseMs });
  const producer = await startHttpApi(fleet.store);
  const statuses = (path: string) =>
    Promise.all([worker, producer].map(async ({ url }) => (await fetch(url + path)).status));
  const runRef = await producer.submit({ task: "Refund it" });
  const waiting = fleet.client.wait(runRef);
  await fleet.api.waitFor(({ turn }) => turn === 2);
  expect(await statuses("/readyz")).toEqual([200, 200]);

  await redis.kill();
  const outage = sleep(outageMs);
  const [refused, ready, alive] = await Promise.all([
    producer.call("POST /v1/runs", { json: { task: "During the outage" } }),
    statuses("/readyz"),
    statuses("/healthz"),
  ]);
  expect(refused).toMatchObject({ status: 503, body: { error: { code: "UNAVAILABLE" } } });
  expect({ ready, alive }).toEqual({ ready: [503, 503], alive: [200, 200] });
  await outage;
  await fleet.api.waitFor(({ clientClosed }) => clientClosed);
  await expect(fleet.client.submit({ task: "Late in the outage" })).rejects.toMatchObject({ status: 503 });
  expect(turnsAsked(fleet)).toEqual([1, 2]);

  finish.open();
  await redis.start();
  expect(await waiting).toMatchObject({ result: "done", modelTurns: 2 });
  expect(turnsAsked(fleet).slice(0, 3)).toEqual([1, 2, 2]);
  expect(fleet.effects).toHaveLength(1);
  await until(async () => String(await statuses("/readyz")) === "200,200");
  expect(await fleet.client.wait(await producer.submit({ task: "Afterwards" }))).toMatchObject({
    result: "done",
  });
  expect((await fleet.client.list()).runs.map(({ task }) => task)).not.toContain("Late in the outage");
}
