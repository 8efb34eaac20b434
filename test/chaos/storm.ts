import { setTimeout as sleep } from "node:timers/promises";
import { pino } from "pino";
import type { Client, RunRecord } from "runlease";
import { createClient, createProducer } from "runlease";
import { onCleanup } from "../support/cleanup.js";
import { CLI } from "../support/process.js";
import { startRedis } from "../support/redis.js";
import { startRedisProxy } from "../support/redis-proxy.js";
import { until } from "../support/until.js";
import { startCrew } from "./crew.js";
import { seededDice } from "./dice.js";
import type { Claimed, Evidence } from "./evidence.js";
import { sum } from "./evidence.js";
import { faultDealer } from "./faults.js";
import { insist, people } from "./people.js";
import { unfencedCli } from "./unfenced.js";
import { CAPPED_SPACE, NARROW_SPACE, PRICES, requestFor } from "./workload.js";
import { startWorld } from "./world.js";

export interface StormOptions {
  seed: string;
  runs: number;
  faults: number;
  workers: number;
  leaseMs: number;
  hasFence: boolean;
  onProgress(line: string): void;
}

const MAX_BACKLOG = 150;
/** About half of what a run costs. */
const CAP_USD_PER_RUN = 0.002;
/** With nothing moving for this many leases, whatever is left is stranded. */
const STRANDED_AFTER_LEASES = 15;

async function readRuns(client: Client): Promise<Omit<Claimed, "fleetMetrics">> {
  const records: RunRecord[] = [];
  const journals: Claimed["journals"] = {};
  let cursor: string | undefined;
  do {
    const page = await insist(() => client.list({ limit: 200, cursor }));
    records.push(...page.runs);
    const read = async ({ runRef }: RunRecord) => {
      journals[runRef] = (await insist(() => client.journal(runRef))).entries;
    };
    await Promise.all(page.runs.map(read));
    cursor = page.nextCursor;
  } while (cursor);
  return { records, journals };
}

/** Runs that are neither finished nor parked behind a person or a budget. This only says when to stop waiting. */
const activeRuns = (metrics: string) =>
  sum(
    [...metrics.matchAll(/^runlease_runs\{(.*state="(?:queued|claimed|running)".*)\} (\S+)$/gm)]
      .filter(([, labels]) => !/waiting_for="(approval|tool-outcome|children|budget)"/.test(labels))
      .map(([, , count]) => Number(count)),
  );

/** Takes the workload through the faults, lets it come to rest, and gathers the evidence. */
export async function runStorm({ seed, runs, faults, workers, leaseMs, hasFence, onProgress }: StormOptions) {
  const dice = seededDice(seed);
  const cli = hasFence ? CLI : unfencedCli();
  const [redis, world] = await Promise.all([startRedis({ persistent: true }), startWorld(dice)]);
  const clientProxy = await startRedisProxy(redis);
  const client = createClient({ redis: clientProxy.url });
  onCleanup(() => client.close());
  const producer = await createProducer({ redis: redis.url, port: 0, log: pino({ level: "silent" }) });
  onCleanup(producer.close);
  const crew = await startCrew(world, redis, { cli, workers, leaseMs });
  const dealer = faultDealer({ dice, crew, redis, clientProxy, leaseMs });
  const users = people(client, dice);

  const requests = Array.from({ length: runs }, (_, index) => requestFor(dice, index));
  const capped = requests.filter(({ space }) => space === CAPPED_SPACE).map(({ task }) => task);
  const capUsd = Math.max(capped.length, 5) * CAP_USD_PER_RUN;
  const today = () => Math.floor(Date.now() / 86_400_000);
  const firstDay = today();
  await insist(() => client.spaces.put(NARROW_SPACE, { maxConcurrent: 10 }));
  await insist(() => client.spaces.put(CAPPED_SPACE, { maxCostUsdPerDay: capUsd }));

  const fleetMetrics = () =>
    until(async () => {
      const response = await fetch(`${producer.url}/metrics/fleet`);
      const text = await response.text();
      return response.ok && text;
    });

  /** Answers people's questions until at most `most` runs are active, or nothing moves any more. */
  async function workDownTo(most: number) {
    let last = { sign: "", atMs: 0 };
    do {
      const answered = await users.answer();
      const active = activeRuns(await fleetMetrics());
      if (active <= most && (most > 0 || answered + (await users.answer()) === 0)) return true;
      const sign = `${active} ${world.callCount()}`;
      if (sign !== last.sign) last = { sign, atMs: Date.now() };
      await sleep(200);
    } while (Date.now() - last.atMs < leaseMs * STRANDED_AFTER_LEASES);
    return false;
  }

  // Each fault comes with its share of the runs, so that it finds work in flight, submissions included.
  const submitting: Promise<unknown>[] = [];
  for (let round = 0; round < faults; round++) {
    await until(() => crew.healthy.size >= 2, { timeoutMs: 120_000 });
    if (!(await workDownTo(MAX_BACKLOG))) break;
    const share = requests.slice(
      Math.floor((round * runs) / faults),
      Math.floor(((round + 1) * runs) / faults),
    );
    const submitted = Promise.all(
      share.map((request) => sleep(dice.between(`at ${request.task}`, 0, 400), request).then(users.submit)),
    );
    submitted.catch(() => {});
    submitting.push(submitted);
    await dealer.strike();
    onProgress(`fault ${round + 1} of ${faults}, ${users.notes.submissions.length} runs acknowledged`);
  }
  await Promise.all([...submitting, dealer.recovered()]);

  const isMoving = await workDownTo(0);
  const dailyCap = { usd: capUsd * (today() - firstDay + 1), runs: capped, untilSerial: world.callCount() };
  await insist(() => client.spaces.put(CAPPED_SPACE, { maxCostUsdPerDay: 100_000 }));
  const isReleased = async () => !/waiting_for="budget"\} [1-9]/.test(await fleetMetrics());
  if (isMoving) {
    // The checker names the runs that were never let go.
    await until(isReleased, { timeoutMs: 120_000, intervalMs: 200 }).catch(() => {});
    await workDownTo(0);
  }

  const evidence: Evidence = {
    ...users.notes,
    ...(await readRuns(client)),
    ...world.books(),
    fleetMetrics: await fleetMetrics(),
    prices: PRICES,
    dailyCap,
  };
  const { strikes } = dealer;
  return { evidence, strikes, providerFaults: world.providerFaults, complaints: crew.complaints() };
}
