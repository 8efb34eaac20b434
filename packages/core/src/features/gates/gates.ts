import type { GateState } from "@runlease/contract";
import type { Quota } from "../../agent/model.js";
import { BOOLEAN, NUMBER, optional, shaped, TEXT } from "../../redis/field-types.js";
import { GLOBAL } from "../../redis/keys.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import type { Listener } from "../../redis/subscriptions.js";
import gateLua from "./gate.lua";
import gatesLua from "./gates.lua";

const exchange = defineScript(gateLua, {
  args: {
    model: TEXT,
    runner: TEXT,
    asks: shaped<GateQuestion["asks"]>("rank", "waitedMs", "cost", "requests"),
    waiting: NUMBER,
    isNear: BOOLEAN,
    hadReply: BOOLEAN,
    refusal: optional(shaped<Refusal>("cause", "retryAfterMs", "jitter")),
    readings: shaped<ByBucket<Reading>>("limit", "remaining", "owed", "mark"),
    refunds: shaped<Amounts>(),
  },
  reply: shaped<string>(),
});
const allGates = defineScript(gatesLua, {
  args: {},
  reply: shaped<[number, [model: string, state: string][]]>(),
  isReadOnly: true,
});

export type BucketName = keyof Quota;
export type Amounts = Record<BucketName, number>;
export type ByBucket<Value> = Partial<Record<BucketName, Value>>;

export interface Reading {
  limit: number;
  remaining: number;
  /** What this worker's calls in flight will still take. */
  owed: number;
  /** From the answer that granted the call, if one did. */
  mark?: number;
}

export interface Refusal {
  cause: "throttled" | "overloaded";
  retryAfterMs?: number;
  /** From 0 to 1. */
  jitter: number;
}

/** What a worker's calls have met since its last exchange. */
export interface GateReport {
  readings: ByBucket<Reading>;
  /** Debited less used. */
  refunds: Amounts;
  hadReply: boolean;
  refusal?: Refusal;
}

export interface GateQuestion extends GateReport {
  model: string;
  runner: string;
  /** The head of this worker's line. The lowest rank goes first. */
  asks: { rank: number; waitedMs: number; cost: Amounts }[];
  waiting: number;
  /** A limit is too near for workers to let calls through by themselves. */
  isNear: boolean;
}

export interface GateAnswer {
  /** How many of the asks may go. */
  granted: number;
  /** Until the next may. */
  waitMs: number;
  pauseMs: number;
  /** Every call must ask. */
  isPaced: boolean;
  /** The model has yet to answer, which is all that calls wait for. */
  isEasingIn: boolean;
  /** What they wait for is an overload, and not a rate limit. */
  isOverloaded: boolean;
  /** How many have used this model lately. */
  workers: number;
  levels: ByBucket<number>;
  marks: ByBucket<number>;
}

export const askGate = async (store: Store, question: GateQuestion): Promise<GateAnswer> =>
  JSON.parse(await store.run(GLOBAL, exchange, question));

/** The listener gets the name of a model whose gate has changed. */
export const subscribeToGates = (store: Store, listener: Listener) =>
  store.subscriptions.subscribe(store.key(GLOBAL, "gates"), listener);

interface StoredGate {
  pausedUntil: number;
  ramp?: { cause?: Refusal["cause"] };
  buckets: ByBucket<{ limit: number }>;
  workers: Record<string, { waiting?: number; inLineUntil?: number }>;
}

function stateOf(
  model: string,
  { pausedUntil, ramp, buckets, workers }: StoredGate,
  nowMs: number,
): GateState {
  const inLine = Object.values(workers).filter(({ inLineUntil = 0 }) => inLineUntil > nowMs);
  const isPaused = pausedUntil > nowMs;
  return {
    model,
    pausedUntil: isPaused ? new Date(pausedUntil).toISOString() : undefined,
    // A ramp is only cleared by the next call, so with nobody in line it may be long over.
    cause: isPaused || inLine.length > 0 ? ramp?.cause : undefined,
    waiting: inLine.reduce((sum, { waiting = 0 }) => sum + waiting, 0),
    limits: {
      requestsPerMinute: buckets.requests?.limit,
      inputTokensPerMinute: buckets.inputTokens?.limit,
      outputTokensPerMinute: buckets.outputTokens?.limit,
    },
  };
}

/** The gate of each model that was called in the last hour. */
export async function readGates(store: Store): Promise<GateState[]> {
  const [nowMs, gates] = await store.run(GLOBAL, allGates, {});
  return gates
    .map(([model, state]) => stateOf(model, JSON.parse(state), nowMs))
    .sort((a, b) => a.model.localeCompare(b.model));
}
