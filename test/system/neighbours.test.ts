import { reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { latch, metric } from "../support/fleet.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { startHttpApi } from "../support/http-api.js";
import { mcpServer } from "../support/mcp.js";
import { until } from "../support/until.js";

const start = await fleetsOnOneRedis();
const times = (count, make) =>
  Array.from({ length: count }, (_, at) => ({ task: `task ${at}`, ...make(at) }));

describe("a schema", () => {
  const BACKTRACKING = "^(\\w+\\s?)*$";
  const SENTENCE = "Every invoice of this account was paid in full on the day that it was due.";

  test("with a pattern that backtracks costs no lease and no slot, and fails only its own runs", async () => {
    const fleet = await start({ script: ({ task }) => (task === "quiet" ? "ok" : SENTENCE) });
    const worker = await fleet.spawnWorker({ concurrency: 3, leaseMs: 900 });
    const resultSchema = { type: "string", pattern: BACKTRACKING };
    const { results } = await fleet.client.submitBulk(
      times(8, () => ({ resultSchema, limits: { maxTurns: 1 }, group: "slow" })),
    );
    await until(async () => (await fleet.client.overview()).waiting.capacity >= 4);

    const quiet = await fleet.run({
      task: "quiet",
      space: "quiet",
      resultSchema: { type: "string", pattern: "^ok$" },
    });
    expect(quiet).toMatchObject({ result: "ok", attempts: 1 });
    expect((await fleet.client.groups.get("slow")).counts.queued).toBeGreaterThan(0);
    expect(await fleet.client.wait(results[0].runRef)).toMatchObject({ state: "failed", attempts: 1 });
    expect(metric(await (await worker.get("/metrics")).text(), "runlease_leases_lost_total")).toBe(0);
  });

  test.each([
    ["JSON Schema", { type: "object", properties: { note: { type: "string", pattern: BACKTRACKING } } }],
    ["zod", z.object({ note: z.string().regex(new RegExp(BACKTRACKING)) })],
  ])("of a tool, in %s, is stopped too, and the model is told", async (_, inputSchema) => {
    const calls = [SENTENCE, "fine"].map((note) => reply.toolCall("save", { note }));
    const fleet = await start({ tools: { save: { inputSchema } }, script: [...calls, "done"] });
    await fleet.worker();
    expect((await fleet.run({ task: "t" })).state).toBe("completed");
    expect(fleet.api.requests[1].toolResults[0].text).toMatch("could not be checked");
    expect(fleet.effects).toMatchObject([{ args: { note: "fine" } }]);
  });

  test("of a recursive union passes a deep result in one turn", async () => {
    const kinds = Array.from({ length: 8 }, (_, at) => `kind${at}`);
    const node = z.lazy(() =>
      z.discriminatedUnion(
        "kind",
        kinds.map((kind) => z.object({ kind: z.literal(kind), children: z.array(node) })),
      ),
    );
    const chain = (depth) => ({ kind: "kind7", children: depth > 1 ? [chain(depth - 1)] : [] });
    const fleet = await start({ script: reply.json(chain(50)) });
    await fleet.worker();
    expect(await fleet.run({ task: "t", resultSchema: node })).toMatchObject({
      result: chain(50),
      modelTurns: 1,
    });
  });

  test("with a huge enum gets a short repair, in a worker with a small heap", async () => {
    const fleet = await start({ script: [reply.json(Array(3000).fill("x")), reply.json(["c1"])] });
    await fleet.spawnWorker({ leaseMs: 15_000, env: { NODE_OPTIONS: "--max-old-space-size=128" } });
    const resultSchema = {
      type: "array",
      items: { enum: Array.from({ length: 20_000 }, (_, at) => `c${at}`) },
    };
    expect(await fleet.run({ task: "t", resultSchema })).toMatchObject({ result: ["c1"], attempts: 1 });
    expect(JSON.stringify(fleet.api.requests[1].body.messages.at(-1)).length).toBeLessThan(4000);
  });
});

test("an MCP server that hangs gets maxConcurrent calls, and its other runs hold no slot", async () => {
  const held = latch();
  const calls = [];
  const slow = await mcpServer([{ name: "look", execute: (args) => calls.push(args) && held.opened }]);
  const fleet = await start({
    config: { mcpServers: { slow: { ...slow, maxConcurrent: 2 } } },
    script: [({ task }) => (task === "quiet" ? "done" : reply.toolCall("slow_look")), "done"],
  });
  await fleet.worker({ concurrency: 3 });
  const { results } = await fleet.client.submitBulk(times(12, () => ({})));
  await until(async () => (await fleet.client.overview()).waiting.capacity === 10);
  expect((await fleet.run({ task: "quiet" })).state).toBe("completed");
  await until(() => calls.length === 2);

  held.open("found");
  for (const { runRef } of results)
    expect(await fleet.client.wait(runRef)).toMatchObject({ state: "completed", attempts: 1 });
  expect(calls).toHaveLength(12);
});

test("under a cost cap, a run goes to the worker that has its model's price", async () => {
  const fleet = await start({ script: "done" });
  await fleet.client.spaces.put("default", { maxCostUsdPerDay: 100 });
  await Promise.all([
    fleet.worker(),
    fleet.worker({ concurrency: 1, config: { prices: { "new-model": { input: 1, output: 2 } } } }),
  ]);
  const { results } = await fleet.client.submitBulk(times(20, () => ({ model: "new-model" })));
  for (const { runRef } of results) {
    expect(await fleet.client.wait(runRef)).toMatchObject({
      state: "completed",
      attempts: 1,
      usage: { estimatedCostUsd: expect.any(Number) },
    });
  }
  expect((await fleet.run({ task: "t", model: "unpriced" })).error).toMatch("has no price");
});

test("made-up pools hide no real one, and leave nothing behind", async () => {
  const fleet = await start({ script: "done" });
  const { client, redis, store } = fleet;
  const producer = await startHttpApi(store);
  const scrape = async () => (await producer.call("GET /metrics/fleet")).text;
  const { results } = await client.submitBulk(times(60, (at) => ({ pool: `made-up-${at}`, group: "g" })));
  const { runRef } = await client.submit({ task: "t", pool: "real" });
  await fleet.worker({ pool: "real" });
  await client.wait(runRef);
  expect(await scrape()).toMatch('runlease_runs{pool="real",state="completed",waiting_for=""} 1');
  expect(await scrape()).toMatch('runlease_demand_slots{pool="real"} 0');

  await client.groups.cancel("g");
  for (const each of results) await client.delete(each.runRef);
  await until(async () => (await redis.client.keys(`${store.prefix}:*made-up*`)).length === 0);
  await until(async () => !(await scrape()).includes("made-up"));
});

test("a key learns nothing of another space from a cursor", async () => {
  const { client, store } = await start();
  const producer = await startHttpApi({ ...store, adminKey: "an admin key that is long" });
  const { key } = await client.keys.create({ name: "own", scopes: ["read"], spaces: ["a", "b"] });
  const own = [];
  for (const space of ["a", "b"]) own.unshift((await client.submit({ task: "t", space })).runRef);
  for (const from of [0, 1, 2])
    await client.submitBulk(times(750, (at) => ({ space: "foreign", dedupeKey: `${from} ${at}` })));

  const list = async (query) => (await producer.call(`GET /v1/runs?${query}`, { key })).body;
  for (const query of ["space=foreign", "space=foreign&limit=1", "state=failed"])
    expect(await list(query)).toEqual({ runs: [] });
  const all = await list("state=queued");
  expect([all.runs.map(({ runRef }) => runRef), all.nextCursor]).toEqual([own, undefined]);
});

test("a zod tool's slow pattern is stopped, also behind more faults than are reported", async () => {
  const lines = [...Array(20).fill("!"), `${"word ".repeat(60)}${"a".repeat(60)}.`];
  const fleet = await start({
    tools: { note: { inputSchema: z.object({ lines: z.array(z.string().regex(/^(\w+\s?)*$/)) }) } },
    script: [reply.toolCall("note", { lines }), ({ toolResults }) => toolResults[0].text],
  });
  await fleet.worker();
  expect((await fleet.run({ task: "t" })).result).toMatch(/^Invalid arguments\. At \/lines\/0/);
});

test("runs whose arguments are slow to check wait for that without a slot", async () => {
  const fleet = await start({
    tools: { note: { inputSchema: { type: "object", properties: { text: { pattern: "^(\\w+\\s?)*$" } } } } },
    script: [reply.toolCall("note", { text: `${"a".repeat(60)}.` }), "done"],
  });
  await fleet.worker();
  await fleet.client.submitBulk(times(5, () => ({})));
  await until(async () => (await fleet.client.overview()).waiting.capacity >= 2);
  expect(fleet.effects).toEqual([]);
});
