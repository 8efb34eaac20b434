import { fault, inOrder, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import type { FleetOptions } from "../support/fleet.js";
import { latch, metric, startFleet } from "../support/fleet.js";
import { startHttpApi } from "../support/http-api.js";
import { startRedis } from "../support/redis.js";
import { until } from "../support/until.js";

const MODEL = "claude-sonnet-5-6";
const redis = await startRedis();
let fleets = 0;

async function start(options: FleetOptions = {}) {
  const fleet = await startFleet({ redis, ...options, store: { prefix: `m${++fleets}`, ...options.store } });
  const producer = await startHttpApi(fleet.store);
  const scrape = async () => (await producer.call("GET /metrics/fleet")).text;
  async function runAll(requests) {
    const { results } = await fleet.client.submitBulk(requests);
    await Promise.all(results.map(({ runRef }: any) => fleet.client.wait(runRef)));
  }
  return { ...fleet, producer, scrape, runAll };
}

const own = async (worker) => (await worker.get("/metrics")).text();
const series = (text: string) => text.match(/^runlease_.*(?= )/gm)!;
const valuesOf = (text: string, label: string) =>
  new Set([...text.matchAll(new RegExp(`[{,]${label}="([^"]*)"`, "g"))].map(([, value]) => value));
const times = (count: number, make: (index: number) => object) =>
  Array.from({ length: count }, (_, index) => ({ task: `task ${index}`, ...make(index) }));

test("the totals equal the bill, and the worker counts what it saw", async () => {
  const usage = { input: 100, cacheRead: 600, cacheWrite: 300, output: 50 };
  const fleet = await start({
    tools: { find: {}, broken: { execute: () => Promise.reject(new Error("no")) } },
    script: [
      inOrder(
        fault.http(500),
        reply.toolCalls(
          [
            { name: "find", input: {} },
            { name: "broken", input: {} },
          ],
          { usage },
        ),
      ),
      inOrder(fault.earlyEnd(), reply.text("done", { usage })),
    ],
  });
  const worker = await fleet.worker();
  const run = await fleet.run({ task: "work", space: "acme", priority: "high" });
  expect(run.state).toBe("completed");

  const totals = await fleet.scrape();
  const { input, cacheRead, cacheWrite, output } = fleet.api.bill();
  const tokens = (type) =>
    metric(totals, `runlease_tokens_total{model="${MODEL}",space="acme",type="${type}"}`);
  expect(["input", "cache_read", "cache_write", "output"].map(tokens)).toEqual([
    input,
    cacheRead,
    cacheWrite,
    output,
  ]);
  expect(metric(totals, "runlease_cache_hit_ratio")).toBe(cacheRead / (input + cacheRead + cacheWrite));
  expect(metric(totals, "runlease_cost_usd_total")).toBe(run.usage!.estimatedCostUsd);
  const interrupted = metric(totals, "runlease_interrupted_cost_usd_total");
  expect(interrupted).toBeGreaterThan(0);
  expect(interrupted).toBeLessThan(metric(totals, "runlease_cost_usd_total"));
  expect(metric(totals, "runlease_runs_finished_total")).toBe(1);
  expect(await (await worker.get("/metrics/fleet")).text()).toBe(totals);

  const text = await own(worker);
  const expected = {
    'runlease_queue_wait_seconds_count{priority="high"}': 3,
    [`runlease_turn_duration_seconds_count{model="${MODEL}"}`]: 2,
    [`runlease_time_to_first_token_seconds_count{model="${MODEL}"}`]: 3,
    'runlease_tool_duration_seconds_count{tool="find",outcome="ok"}': 1,
    'runlease_tool_duration_seconds_count{tool="broken",outcome="error"}': 1,
    [`runlease_provider_errors_total{model="${MODEL}",type="api_error"}`]: 1,
    runlease_provider_errors_total: 2,
  };
  expect(Object.fromEntries(Object.keys(expected).map((name) => [name, metric(text, name)]))).toEqual(
    expected,
  );
  for (const process of [text, (await fleet.producer.call("GET /metrics")).text]) {
    expect(metric(process, "process_resident_memory_bytes")).toBeGreaterThan(1e6);
    expect(process).toMatch(/^nodejs_eventloop_lag_p99_seconds \d/m);
  }
});

test.each([1, 7])("past 100 spaces the rest are other, with %i shards", async (shards) => {
  const fleet = await start({ store: { shards }, script: "done" });
  await fleet.worker();
  await fleet.runAll(times(100, (index) => ({ space: `early-${index}` })));
  const before = await fleet.scrape();
  const early = valuesOf(before, "space");
  expect([...early].filter((space) => space.startsWith("early-"))).toHaveLength(100);

  await fleet.runAll(times(30, (index) => ({ space: `a-late-${index}` })));
  const after = await fleet.scrape();
  expect(valuesOf(after, "space")).toEqual(new Set([...early, "other"]));
  const { input, cacheRead, cacheWrite, output } = fleet.api.bill();
  expect(metric(after, "runlease_tokens_total")).toBe(input + cacheRead + cacheWrite + output);
  expect(new Set(series(after)).size).toBe(series(after).length);
});

test("callers cannot grow the labels with models, pools or paths", async () => {
  const fleet = await start({ store: { shards: 3 }, script: "done" });
  const worker = await fleet.worker();
  await fleet.runAll(times(60, (index) => ({ model: `model-${index}`, space: `space-${index}` })));
  await fleet.client.submitBulk(times(60, (index) => ({ pool: `pool-${index}`, space: "one" })));
  for (const path of ["/a", "/b", "/v1/runs/a", "/v1/runs/b"]) await fleet.producer.call(`GET ${path}`);

  const totals = await fleet.scrape();
  for (const text of [totals, await own(worker)]) {
    expect(valuesOf(text, "model").size).toBe(51);
    expect(valuesOf(text, "model")).toContain("other");
  }
  expect(valuesOf(totals, "pool").size).toBeLessThanOrEqual(51);
  expect(valuesOf(totals, "pool")).toContain("other");
  expect(metric(totals, "runlease_runs{")).toBe(120);
  const routes = valuesOf((await fleet.producer.call("GET /metrics")).text, "route");
  expect(routes).toEqual(new Set(["unknown", "/v1/runs/:ref", "/metrics/fleet"]));
});

test("a scrape sends Redis the same commands however many runs are stored", async () => {
  const fleet = await start({ store: { shards: 2 }, script: "done" });
  async function commandsOfScrape() {
    await fleet.scrape();
    const monitor = await redis.client.monitor();
    onCleanup(() => monitor.disconnect());
    const seen: { args: string[]; source: string }[] = [];
    monitor.on("monitor", (_time, args, source) => seen.push({ args, source }));
    await fleet.scrape();
    await redis.client.echo("scraped");
    await until(() => seen.some(({ args }) => args[1] === "scraped"));
    // The producer's reconciler runs meanwhile, and what it does starts from keys that a scrape never reads.
    const scripts = seen
      .map(({ args, source }) => `${source === "lua" ? "" : "\n"}${args.slice(0, 2).join(" ")};`)
      .join("")
      .split("\n");
    return scripts.filter((script) => /:(totals|workers);/.test(script)).sort();
  }
  async function store(count: number) {
    const worker = await fleet.worker();
    await fleet.runAll(times(count / 10, () => ({ dedupeKey: `${count}` })));
    await worker.close();
    await fleet.client.submitBulk(times(count, () => ({ pool: "idle" })));
  }
  await store(10);
  const few = await commandsOfScrape();
  await store(1000);
  expect(metric(await fleet.scrape(), "runlease_runs{")).toBe(1101);
  expect(few).toHaveLength(3);
  expect(await commandsOfScrape()).toEqual(few);
});

test("the totals say how full Redis is, and can be scraped when it is full", async () => {
  const small = await startRedis({ args: ["--maxmemory", "50mb"] });
  const fleet = await start({ redis: small });
  const fullness = async () => metric(await fleet.scrape(), "runlease_redis_memory_ratio");
  expect(await fullness()).toBeLessThan(0.5);
  await small.client.config("SET", "maxmemory", "100kb");
  expect(await fullness()).toBeGreaterThan(1);
});

test("gauges follow runs through every state, and return to zero", async () => {
  const held = latch();
  const fleet = await start({
    tools: { refund: { needsApproval: true } },
    script: ({ task, turn }) =>
      task === "ask" && turn === 1 ? reply.toolCall("refund", {}) : reply.text("done", { hold: held.opened }),
  });
  const { client } = fleet;
  const worker = await fleet.worker({ concurrency: 1 });
  const asking = await client.submit({ task: "ask" });
  const { waitingFor } = await fleet.waitingFor(asking.runRef, "approval");
  const running = await client.submit({ task: "hold" });
  await fleet.when(running.runRef, (run) => run.state === "running");
  const queued = await client.submit({ task: "next" });

  await until(async () => metric(await fleet.scrape(), "runlease_oldest_runnable_seconds") > 0);
  expect((await fleet.scrape()).match(/^runlease_(runs\{|demand|workers).* [1-9]$/gm)!.sort()).toEqual([
    'runlease_demand_slots{pool="default"} 2',
    'runlease_runs{pool="default",state="queued",waiting_for=""} 1',
    'runlease_runs{pool="default",state="queued",waiting_for="approval"} 1',
    'runlease_runs{pool="default",state="running",waiting_for=""} 1',
    'runlease_workers{pool="default",status="ready"} 1',
  ]);
  expect(metric(await own(worker), "runlease_slots_in_use")).toBe(1);

  await client.cancel(queued.runRef);
  await client.decide(asking.runRef, waitingFor!.calls![0].callId, { decision: "approve" });
  held.open();
  for (const { runRef } of [asking, running, queued]) {
    await client.wait(runRef);
    await client.delete(runRef);
  }
  await until(async () => (await own(worker)).includes("\nrunlease_slots_in_use 0\n"));
  await worker.close();

  const totals = await fleet.scrape();
  const gauges = totals.match(/^runlease_(runs|demand_slots|oldest_runnable_seconds|workers)\{.*/gm)!;
  expect(gauges.filter((line) => !line.endsWith(" 0"))).toEqual([]);
  expect(metric(totals, "runlease_runs_finished_total")).toBe(3);
});
