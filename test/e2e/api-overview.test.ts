import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.js";
import { startHttpApi } from "../support/http-api.js";

const fleet = await startFleet({
  store: { shards: 3 },
  tools: { refund: { needsApproval: true } },
  script: ({ task }) => (task === "refund" ? reply.toolCall("refund", {}) : "done"),
});
const { client } = fleet;
const { call } = await startHttpApi(fleet.store);
const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

test("the overview adds up the backlog, the finished runs and the spend of every shard", async () => {
  expect((await call("GET /v1/overview")).body).toMatchObject({ waiting: {}, workers: [], history: [] });
  const worker = await fleet.worker();
  const spaces = ["a", "b", "c", "d", "e", "f"];
  const runs = await Promise.all(spaces.map((space) => fleet.run({ task: "t", space })));
  runs.push(await fleet.waitingFor((await client.submit({ task: "refund" })).runRef, "approval"));
  await client.submit({ task: "no worker", pool: "gpu" });
  await client.cancel((await client.submit({ task: "unwanted", pool: "gpu" })).runRef);

  const { history, pools, waiting, workers } = (await call("GET /v1/overview?minutes=1440")).body;
  expect(waiting).toEqual({ approval: 1 });
  expect(pools).toMatchObject([
    { pool: "default", running: 0, runnable: 0 },
    { pool: "gpu", running: 0, runnable: 1 },
  ]);
  expect(workers).toMatchObject([{ id: worker.id }]);
  const finished = (outcome: string) => sum(history.map((minute) => minute.finished[outcome]));
  expect(["completed", "failed", "cancelled"].map(finished)).toEqual([6, 0, 1]);
  expect(sum(history.map((minute) => minute.estimatedCostUsd))).toBeCloseTo(
    sum(runs.map((run) => run.usage!.estimatedCostUsd!)),
    9,
  );
  expect((await client.overview({ minutes: 1440 })).history).toEqual(history);
});

test.each(["0", "1441", "soon"])("minutes=%s is refused by name", async (minutes) => {
  const { status, body } = await call(`GET /v1/overview?minutes=${minutes}`);
  expect([status, body.error.message]).toEqual([400, expect.stringMatching(/^minutes:/)]);
});

test("a journal can be read from any entry on", async () => {
  await fleet.worker();
  const journal = `GET /v1/runs/${(await fleet.run({ task: "read in parts" })).runRef}/journal`;
  const { entries } = (await call(journal)).body;
  expect(entries.length).toBeGreaterThan(1);
  for (const from of [1, entries.length, 1e9]) {
    expect((await call(`${journal}?from=${from}`)).body.entries).toEqual(entries.slice(from));
  }
});
