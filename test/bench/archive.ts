// What the copy to PostgreSQL costs a fleet at full speed, and how a search's time grows with the archive.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { untilArchived } from "../support/archive.js";
import { withCleanup } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";
import { query, startPostgres } from "../support/postgres.js";
import type { TestRedis } from "../support/redis.js";
import { until } from "../support/until.js";
import { TURNS } from "./programs/workload.js";
import { meterCpu, startDurableRedis } from "./support/meters.js";
import { startApi, startProgram } from "./support/program.js";
import { figure, median, printTable, printTarget, readOptions } from "./support/report.js";
import { PATIENTLY } from "./support/runs.js";

const DEFAULTS = {
  parts: ["copy", "search"],
  rounds: 7,
  seconds: 5,
  warmup: 5,
  concurrency: 100,
  few: 10_000,
  many: 1_000_000,
  samples: 200,
};
type Options = typeof DEFAULTS;

/** How long the first tree in the backlog has waited. */
async function lagMs({ client }: TestRedis) {
  const [, sinceMs] = (await client.zrange("runlease:{s0}:archive:backlog", "0", "0", "WITHSCORES")).flat();
  return sinceMs ? Date.now() - Number(sinceMs) : 0;
}

async function copying({ rounds, seconds, warmup, concurrency }: Options) {
  const [api, postgres] = await Promise.all([startApi(), startPostgres({ isDurable: true })]);
  async function start(archiveUrl?: string) {
    const redis = await startDurableRedis();
    const settings = { store: { url: redis.url, archiveUrl }, provider: api.provider, concurrency };
    const driver = await startProgram("contenders/runlease", settings);
    return { redis, driver, runs: 0, rounds: [] as Record<string, number>[] };
  }
  const fleets = [await start(), await start(postgres.url)];

  async function load(fleet: (typeof fleets)[number], seconds: number) {
    const cpu = meterCpu({ worker: fleet.driver.pid, redis: fleet.redis.pid, postgres: postgres.pid });
    let [result, worstLagMs] = [undefined as any, 0];
    const loaded = fleet.driver.call("load", { concurrency, seconds }).then((each) => (result = each));
    while (!(await Promise.race([loaded, sleep(100)])))
      worstLagMs = Math.max(worstLagMs, await lagMs(fleet.redis));
    await until(async () => (await lagMs(fleet.redis)) === 0, PATIENTLY);
    fleet.runs += result.runMs.length;
    const turns = result.runMs.length * TURNS;
    const used = Object.entries(cpu()).map(([name, ms]) => [name, ms / turns]);
    return { rate: (1000 * turns) / result.elapsedMs, worstLagMs, ...Object.fromEntries(used) };
  }
  for (const fleet of fleets) await load(fleet, warmup);
  for (let round = 0; round < rounds; round++)
    for (const fleet of round % 2 ? fleets.toReversed() : fleets)
      fleet.rounds.push(await load(fleet, seconds));

  const [{ count, bytes }] = await query(
    postgres.url,
    `SELECT (SELECT count(*)::int FROM runlease.runs), sum(pg_total_relation_size(relid))::float8 AS bytes
     FROM pg_stat_user_tables`,
  );
  assert.equal(count, fleets[1].runs, "the archive lacks runs");
  const [without, withIt] = fleets.map(({ rounds }, at) => {
    const all = (what: string) => rounds.map((round) => round[what]);
    return {
      "": at ? "with the archive" : "without",
      "turns/s": median(all("rate")),
      "CPU ms a turn: worker": median(all("worker")),
      Redis: median(all("redis")),
      PostgreSQL: at ? median(all("postgres")) : undefined,
      "worst lag, ms": at ? Math.max(...all("worstLagMs")) : undefined,
      "bytes a run": at ? bytes / count : undefined,
    };
  });
  printTable(
    `Runs of ${TURNS} turns, ${concurrency} at a time. Medians of ${rounds} rounds of ${seconds} s`,
    [without, withIt],
  );
  const [cost, lag] = [100 * (1 - withIt["turns/s"] / without["turns/s"]), withIt["worst lag, ms"]!];
  printTarget("the copy costs at most 15% of the turns a second", cost <= 15, `${figure(cost)}%`);
  printTarget("it keeps up, with a lag under 2 s", lag < 2000, `${figure(lag)} ms`);
}

/** Copies a real run's rows, each with an order of its own, and one in ten with the common tag too. */
const PADDING = `
  WITH original AS (SELECT r AS whole, ord FROM runlease.stored_runs r WHERE run_ref = $1),
  copies AS (SELECT 'run_00' || left(md5(n::text), 20) AS id, ord - n * 1000::bigint AS ord, n FROM original, generate_series($2::int, $3) n),
  runs AS (
    INSERT INTO runlease.stored_runs SELECT made.* FROM original, copies c,
      json_populate_record(whole, json_build_object('run_ref', id, 'root_ref', id, 'ord', c.ord)) made
  )
  INSERT INTO runlease.stored_terms
    SELECT id, CASE WHEN name = 'order' THEN md5(id) ELSE term END, c.ord, name_term, name, value, content
    FROM copies c, runlease.stored_terms WHERE run_ref = $1 AND (name = 'order' OR n % 10 = 0)`;
const PADDED_AT_ONCE = 50_000;
const REAL_RUNS = 60;

async function searching({ few, many, samples }: Options) {
  const postgres = await startPostgres();
  async function start(size: number) {
    const archiveUrl = await postgres.newDatabase();
    const { client, run, worker } = await startFleet({ script: "Done.", store: { archiveUrl }, log: false });
    const { close } = await worker();
    await client.spaces.put("default", { retentionMs: 1 });
    const refs: string[] = [];
    for (let order = 0; order < REAL_RUNS; order++)
      refs.push((await run({ task: `Order ${order}`, tags: { order: `${order}`, shop: "main" } })).runRef);
    await untilArchived(client, ...refs);
    await close();
    const padding = size - REAL_RUNS;
    for (let from = 1; from <= padding; from += PADDED_AT_ONCE)
      await query(archiveUrl, PADDING, [refs[0], from, Math.min(from + PADDED_AT_ONCE - 1, padding)]);
    await query(archiveUrl, "VACUUM ANALYZE");
    assert.deepEqual(await query(archiveUrl, "SELECT count(*)::int FROM runlease.runs"), [{ count: size }]);
    return client;
  }
  const clients = [await start(few), await start(many)];
  const searches: Record<string, [tag: (order: number) => string[], found: number]> = {
    "a tag of one run": [(order) => [`order:${order}`], 1],
    "a tag of one run in ten, 50 on the page": [() => ["shop:main"], 50],
    "both tags": [(order) => ["shop:main", `order:${order}`], 1],
    "a tag of no run": [(order) => [`order:none-${order}`], 0],
  };
  const rows = [];
  for (const [name, [tagOf, found]] of Object.entries(searches)) {
    const times: number[][] = [[], []];
    for (let sample = 0; sample < samples; sample++)
      for (const [at, client] of clients.entries()) {
        const startMs = performance.now();
        assert.equal((await client.list({ tag: tagOf(sample % REAL_RUNS) })).runs.length, found);
        times[at].push(performance.now() - startMs);
      }
    const [small, large] = times.map(median);
    rows.push({
      "": name,
      [`ms among ${figure(few)}`]: small,
      [`among ${figure(many)}`]: large,
      times: large / small,
    });
  }
  printTable(`Searches of archived runs. Medians of ${samples}`, rows);
  const worst = Math.max(...rows.map(({ times }) => times));
  printTarget("a search by tag takes at most 3 times as long", worst <= 3, `${figure(worst)} times`);
}

export async function run(args: string[]) {
  const options = readOptions(args, DEFAULTS);
  for (const part of options.parts) await withCleanup(() => (part === "copy" ? copying : searching)(options));
}
