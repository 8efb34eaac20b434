import { fault, inOrder, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { QUICK_BATCHES } from "../support/batches.js";
import { startCliFleet } from "../support/cli.js";
import { metric } from "../support/fleet.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { startHttpApi } from "../support/http-api.js";
import { filler, sonnetUsd } from "../support/long-runs.js";

const startFleet = await fleetsOnOneRedis();
const [SONNET, HAIKU] = ["claude-sonnet-5-6", "claude-haiku-4-5"];
const DAY_MS = 86_400_000;
const agents = [
  { name: "triage", task: "Triage", subAgents: ["research"] },
  { name: "research", task: "Research" },
];
const close = (usd: number) => expect.closeTo(usd, 9);

async function start(options = {}) {
  const fleet = await startFleet({ script: "Done.", config: { agents, batch: QUICK_BATCHES }, ...options });
  await fleet.worker();
  return { ...fleet, total: async () => (await fleet.client.usage()).rows[0] };
}

test("it equals the bill by space, agent, model and lane, and outlives the runs", async () => {
  const { client, run, api, total } = await start();
  const requests = [
    { agent: "triage", space: "a" },
    { agent: "triage", space: "a", inputs: { n: 2 }, lane: "batch" },
    { task: "Go", space: "b", model: HAIKU },
  ];
  const runs = await Promise.all(requests.map((request: any) => run(request)));
  for (const { runRef } of runs) await client.delete(runRef);

  const { rows } = await client.usage({ groupBy: ["lane", "model", "agent", "space", "day"] });
  const [live, batch, plain] = runs.map(({ usage: { inputTokens, outputTokens, estimatedCostUsd } }) => ({
    day: expect.stringMatching(/^\d{4}-\d\d-\d\d$/),
    ...{ inputTokens, outputTokens, estimatedCostUsd },
  }));
  expect(rows).toMatchObject([
    { ...batch, space: "a", agent: "triage", model: SONNET, lane: "batch" },
    { ...live, space: "a", agent: "triage", model: SONNET, lane: "live" },
    { ...plain, space: "b", model: HAIKU, lane: "live" },
  ]);
  expect(rows[2]).not.toHaveProperty("agent");
  expect(await total()).toMatchObject({ inputTokens: api.bill().input, outputTokens: api.bill().output });
  expect((await client.usage({ space: "b" })).rows).toMatchObject([
    { estimatedCostUsd: plain.estimatedCostUsd },
  ]);
});

test("it shows what caching and deduplication saved, and what lost attempts wasted", async () => {
  const broken = fault.streamError("api_error", reply.text("Half of this"));
  const scripts = { flaky: inOrder(broken, "Done."), silent: inOrder(fault.hangUp(), "Done.") };
  const { run, api, total, store } = await start({
    script: (request) => scripts[request.task]?.(request) ?? "Done.",
  });
  const system = filler("RULES", 4000);
  const first = await run({ system, task: "a" });
  expect((await total()).savedByCacheUsd).toBeLessThan(0);
  for (const task of ["b", "c", "a", "a"]) await run({ system, task });
  const { input, cacheRead, cacheWrite, output } = api.bill();
  const uncached = sonnetUsd({ input: input + cacheRead + cacheWrite, cacheRead: 0, cacheWrite: 0, output });
  const saved = { cache: uncached - sonnetUsd(api.bill()), deduplication: 2 * first.usage.estimatedCostUsd };
  expect(await total()).toMatchObject({
    ...{ cachedInputTokens: cacheRead, cacheWriteTokens: cacheWrite, wastedUsd: 0 },
    savedByCacheUsd: close(saved.cache),
    savedByDeduplicationUsd: close(saved.deduplication),
  });
  const { call } = await startHttpApi(store);
  const { text } = await call("GET /metrics/fleet");
  expect(metric(text, 'runlease_saved_usd_total{by="deduplication"')).toBeCloseTo(saved.deduplication, 9);
  expect(
    metric(text, 'runlease_saved_usd_total{by="cache"') -
      metric(text, "runlease_cache_write_premium_usd_total"),
  ).toBeCloseTo(saved.cache, 9);

  await run({ task: "flaky" });
  expect((await total()).wastedUsd).toBeGreaterThan(0);
  expect((await total()).wastedUsd).toBeCloseTo(sonnetUsd(api.requests.at(-2).usage), 9);
  await run({ task: "silent" });
  expect(await total()).toMatchObject({ estimatedCostUsd: close(sonnetUsd(api.bill())), unmeteredCalls: 1 });
  expect((await total()).unmeteredMaxUsd).toBeGreaterThan(0.1);
});

test("a model without a price has its tokens counted, and is said to be unpriced", async () => {
  const { run, total } = await start();
  const { usage } = await run({ task: "Go", model: "local" });
  expect(await total()).toMatchObject({
    inputTokens: usage.inputTokens,
    estimatedCostUsd: 0,
    unpricedCalls: 1,
  });
});

test("it is exact for more spaces than the metrics name, across shards", async () => {
  const { client, api } = await start({ store: { shards: 2 } });
  const { results } = await client.submitBulk(
    Array.from({ length: 450 }, (_, at) => ({ task: "Go", space: `s${at}` })),
  );
  for (const { runRef } of results as any) await client.wait(runRef);
  const { rows } = await client.usage({ groupBy: "space" });
  expect(new Set(rows.map(({ space }) => space)).size).toBe(450);
  expect(rows.reduce((sum, row) => sum + row.estimatedCostUsd, 0)).toBeCloseTo(sonnetUsd(api.bill()), 9);
});

test("days are UTC, both ends count, the last 30 are the default, and each is kept for 400", async () => {
  const { client, run, redis, store } = await start();
  await run({ task: "Go" });
  const [key] = await redis.client.keys(`${store.prefix}:*:ledger:*`);
  const today = Number(/ledger:(\d+)/.exec(key)[1]);
  expect(Math.floor((await redis.client.pttl(key)) / DAY_MS)).toBe(400);
  for (const each of [key, ...(await redis.client.keys(`${store.prefix}:*:ledger-spaces:*`))])
    for (const ago of [29, 30]) await redis.client.copy(each, each.replace(`:${today}`, `:${today - ago}`));

  const date = (ago: number) => new Date((today - ago) * DAY_MS).toISOString().slice(0, 10);
  const days = async (query) => (await client.usage({ groupBy: "day", ...query })).rows.map(({ day }) => day);
  expect(await days({ to: date(0) })).toEqual([date(29), date(0)]);
  expect(await days({ from: date(30), to: date(29) })).toEqual([date(30), date(29)]);
  expect(await days({ from: "1970-01-01", to: "9999-12-31" })).toHaveLength(3);
});

test("a key sees only its spaces, and only its agents with their sub-agents", async () => {
  const { client, run, store } = await start({
    script: ({ task, turn }) =>
      task === "Triage" && turn === 1 ? reply.toolCall("spawn_agent", { agent: "research" }) : "Done.",
  });
  await Promise.all([
    run({ agent: "triage", space: "a" }),
    run({ task: "Go", space: "a" }),
    run({ agent: "research", space: "b" }),
  ]);
  const { call } = await startHttpApi({ ...store, adminKey: "the admin key of these tests" });
  async function seenBy(settings) {
    const { key } = await client.keys.create({ name: "k", scopes: ["read"], spaces: ["*"], ...settings });
    const { body } = await call("GET /v1/usage?groupBy=space,agent", { key });
    return body.rows.map(({ space, agent = "-" }) => `${space} ${agent}`);
  }
  expect(await seenBy({ spaces: ["b"] })).toEqual(["b research"]);
  expect(await seenBy({ agents: ["triage"] })).toEqual(["a research", "a triage"]);
  expect(await seenBy({})).toHaveLength(4);
});

test.each([
  [{ groupBy: "user" }, /groupBy: must be some of day,space/],
  [{ from: "2030-02-30" }, /from: must be a UTC day/],
  [{ from: "2030-01-02", to: "2030-01-01" }, /from: is after the last day/],
])("%j is refused", async (query, message) => {
  await expect((await startFleet()).client.usage(query)).rejects.toThrow(message);
});

test("runlease usage prints a table with a total, or CSV in which no name runs as a formula", async () => {
  const { cli, run, worker } = await startCliFleet({
    script: reply.text("Done.", { usage: { input: 1000, output: 100 } }),
  });
  expect((await cli("usage")).stdout).toContain("Nothing was used");
  await worker();
  for (const space of ["=SUM(A1)", "acme"]) await run({ task: "Go", space });

  const { stdout } = await cli("usage", "--group-by", "space");
  expect(stdout).toMatch(/^acme +1,000 +0 +100 +\$0\.003/m);
  expect(stdout).toMatch(/^total +2,000 +0 +200 +\$0\.006/m);
  const [header, ...rows] = (await cli("usage", "--group-by", "space,lane", "--csv")).stdout
    .trimEnd()
    .split("\n");
  expect(header).toMatch(/^space,lane,inputTokens,cachedInputTokens,cacheWriteTokens,outputTokens,/);
  expect(rows).toEqual(
    ["'=SUM(A1)", "acme"].map((space) => `${space},live,1000,0,0,100,0,0.003,0,0,0,0,0,0,0`),
  );
});
