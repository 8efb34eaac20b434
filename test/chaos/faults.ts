import { setTimeout as sleep } from "node:timers/promises";
import type { TestPostgres } from "../support/postgres.js";
import { query } from "../support/postgres.js";
import type { TestRedis } from "../support/redis.js";
import type { RedisProxy } from "../support/redis-proxy.js";
import { until } from "../support/until.js";
import type { Crew, Member } from "./crew.js";
import type { Dice } from "./dice.js";

export interface Strike {
  name: string;
  /** The victim's model calls and tools at that instant. */
  inFlight: number;
}

interface Stage {
  dice: Dice;
  crew: Crew;
  redis: TestRedis;
  postgres: TestPostgres;
  /** In front of the client that submits, cancels and decides. */
  clientProxy: RedisProxy;
  leaseMs: number;
}

/** Long enough for the lock to run out, the stall sweep to find it, and another worker to go on. */
const LEASES_AWAY = 2.5;
const REPLIES_DROPPED = 10;
const SKEW_MS = 600_000;

/** Redis runs the script, and the connection breaks in place of the reply. */
async function dropReplies(proxy: RedisProxy, isDropped: (count: number) => boolean) {
  let seen = 0;
  let dropped = 0;
  proxy.onCommand(({ name }) => {
    if (name !== "evalsha" || dropped >= REPLIES_DROPPED || !isDropped(seen++)) return "forward";
    dropped++;
    return "drop-reply";
  });
  await until(() => dropped >= REPLIES_DROPPED, { timeoutMs: 2000 }).catch(() => {});
  proxy.onCommand();
  return dropped;
}

const MISSED = Symbol("missed");

type Fault = (victim: Member, stage: Stage, purpose: string) => Promise<unknown>;

const WORKER_FAULTS: Record<string, Fault> = {
  SIGKILL: (victim, { crew }) => crew.replace(victim, "SIGKILL"),
  SIGTERM: (victim, { crew }) => crew.replace(victim, "SIGTERM"),
  "skewed clock": (victim, { crew, dice }, purpose) =>
    crew.replace(victim, "SIGTERM", dice.pick(purpose, [-SKEW_MS, SKEW_MS])),
  async SIGSTOP({ process, caller }, { leaseMs }) {
    process.kill("SIGSTOP");
    await sleep(leaseMs * LEASES_AWAY);
    caller.thawedAtMs = Date.now();
    process.kill("SIGCONT");
  },
  // What it sent meanwhile arrives after the takeover, where only the fence can stop it.
  async partition({ proxy }, { leaseMs }) {
    proxy.blackhole();
    await sleep(leaseMs * LEASES_AWAY);
    proxy.restore();
  },
  async "dropped replies"({ proxy }, { dice, clientProxy }, purpose) {
    const isDropped = (count: number) => dice.unit(`${purpose} ${count}`) < 0.1;
    const [dropped] = await Promise.all([proxy, clientProxy].map((each) => dropReplies(each, isDropped)));
    return dropped === 0 && MISSED;
  },
};

const STORE_FAULTS: Record<string, Fault> = {
  async "Redis restart"(_, { redis, dice, leaseMs }, purpose) {
    await redis.kill();
    // Some outlast every lease.
    await sleep(dice.pick(purpose, [0, 0, leaseMs / 2, leaseMs * 1.5]));
    await redis.start();
  },
  async "Redis full"(_, { redis, leaseMs }) {
    await redis.client.config("SET", "maxmemory", 1);
    await sleep(leaseMs);
    await redis.client.config("SET", "maxmemory", 0);
  },
  "flushed scripts": (_, { redis }) => redis.client.script("FLUSH"),
  async "PostgreSQL crash"(_, { postgres, dice, leaseMs }, purpose) {
    // In the middle of a copy, if one comes soon.
    const writing = "SELECT FROM pg_stat_activity WHERE backend_xid IS NOT NULL";
    await until(async () => (await query(postgres.url, writing)).length, {
      timeoutMs: 1000,
      intervalMs: 0,
    }).catch(() => {});
    await postgres.kill();
    await sleep(dice.pick(purpose, [0, leaseMs / 2, leaseMs * 1.5]));
    await postgres.start();
  },
};

const NAMES = [...Object.keys(WORKER_FAULTS), ...Object.keys(STORE_FAULTS)];
const LEAVES_FOR_GOOD = ["SIGKILL", "SIGTERM", "skewed clock"];

/** Deals faults in shuffled rounds of one of each kind. Those on workers overlap. */
export function faultDealer(stage: Stage) {
  const { dice, crew } = stage;
  const strikes: Strike[] = [];
  const recoveries: Promise<unknown>[] = [];

  const busiest = () => [...crew.healthy].sort((a, b) => b.caller.inFlight() - a.caller.inFlight())[0];

  async function strike() {
    const index = strikes.length;
    const purpose = `strike ${index}`;
    const name = dice.shuffled(`round ${Math.floor(index / NAMES.length)}`, NAMES)[index % NAMES.length];
    await sleep(dice.between(`delay ${purpose}`, 0, 400));
    await until(() => busiest()?.caller.inFlight(), { timeoutMs: 10_000, intervalMs: 5 }).catch(() => {});
    const victim = busiest();
    const dealt = { name, inFlight: victim?.caller.inFlight() ?? 0 };
    strikes.push(dealt);
    if (!victim) return;
    if (name in STORE_FAULTS) return void (await STORE_FAULTS[name](victim, stage, purpose));
    crew.healthy.delete(victim);
    const recovery = WORKER_FAULTS[name](victim, stage, purpose).then((outcome) => {
      if (outcome === MISSED) dealt.inFlight = 0;
      if (!LEAVES_FOR_GOOD.includes(name)) crew.healthy.add(victim);
    });
    // It is reported by `recovered`.
    recovery.catch(() => {});
    recoveries.push(recovery);
  }

  return { strikes, strike, recovered: () => Promise.all(recoveries) };
}
