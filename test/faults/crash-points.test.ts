import { reply } from "runlease/testing";
import { describe, expect, it } from "vitest";
import { withCleanup } from "../support/cleanup.js";
import type { Fleet } from "../support/fleet.js";
import { startFleet } from "../support/fleet.js";
import { startRedis } from "../support/redis.js";
import type { Command } from "../support/redis-proxy.js";
import { controlOf, startRedisProxy } from "../support/redis-proxy.js";
import { until } from "../support/until.js";
import { expireLeases, killWorkerAt } from "./helpers.js";

const ON_CRASH = { lookup: "retry", refund: "ask", notify: "report" } as const;
const NAMES = Object.keys(ON_CRASH) as (keyof typeof ON_CRASH)[];
const LONG_LEASE_MS = 600_000;

const redis = await startRedis();
let fleets = 0;

/** Three parallel tools that all start and then finish in order, so that every run makes the same writes. */
async function startScene() {
  const scene = { hasCrashed: false };
  const tool = (name: (typeof NAMES)[number], place: number) => ({
    onCrash: ON_CRASH[name],
    async execute() {
      const isItsTurn = async () =>
        fleet.effects.length === NAMES.length && (await journal()).filter(isResult).length === place;
      await until(async () => scene.hasCrashed || (await isItsTurn()), { timeoutMs: 50_000 });
      return `${name} went through`;
    },
  });
  const fleet: Fleet = await startFleet({
    redis,
    store: { prefix: `crash${fleets++}` },
    tools: Object.fromEntries(NAMES.map((name, place) => [name, tool(name, place)])),
    script: [reply.toolCalls(NAMES.map((name) => ({ name, id: `toolu_${name}` }))), "done"],
  });
  const { runRef } = await fleet.client.submit({ task: "Settle the order" });
  const journal = async () => (await fleet.client.journal(runRef)).entries;
  const isWrite = (command: Command) => controlOf(command)?.id === runRef;
  return Object.assign(scene, { fleet, runRef, journal, isWrite });
}

const isResult = ({ type }: { type: string }) => type === "result";

/**
 * Where a write stands in the run. Its number would not do: an entry goes by itself or with the next step,
 * whichever is ready first.
 */
function placeOf(command: Command) {
  const { sequence = 0, entries = [], step } = controlOf(command);
  const after = sequence + entries.length + (step?.entries?.length ?? 0);
  return { before: sequence, after, order: after + (step ? 0.5 : 0), step: step?.type };
}

/** Every script that a worker runs on the run, with the entries that it adds. */
async function discoverWrites() {
  const { fleet, runRef, journal, isWrite } = await startScene();
  const writes: (ReturnType<typeof placeOf> & { adds: string[] })[] = [];
  const proxy = await startRedisProxy(redis, async (command) => {
    if (!isWrite(command)) return;
    const before = (await journal()).length;
    const added = async () => (await journal()).slice(before).map(({ type }) => type);
    return { afterReply: async () => writes.push({ ...placeOf(command), adds: await added() }) };
  });
  const worker = await fleet.worker({ redis: proxy.url, leaseMs: LONG_LEASE_MS });
  await fleet.client.wait(runRef);
  await worker.close();
  return { writes, entries: (await journal()).map(({ type }) => type) };
}

// The first run loads the scripts, so that from then on each write is one command.
await withCleanup(discoverWrites);
const clean = await withCleanup(discoverWrites);

it("knows of every write that reaches the journal", () => {
  expect(clean.writes.flatMap(({ adds }) => adds)).toEqual(clean.entries);
  expect(clean.writes.filter(({ adds }) => adds.includes("result"))).toHaveLength(NAMES.length);
  expect(new Set(clean.writes.map(({ order }) => order)).size).toBe(clean.writes.length);
});

async function crashAt(order: number, side: "before" | "after") {
  const scene = await startScene();
  const { fleet, isWrite } = scene;
  let landed: number | undefined;
  await killWorkerAt(fleet, LONG_LEASE_MS, side, (command) => {
    if (!isWrite(command) || placeOf(command).order < order) return false;
    landed = placeOf(command)[side];
    return true;
  });
  scene.hasCrashed = true;
  return { ...scene, landed };
}

const points = clean.writes.flatMap(({ order, adds, step }, index) =>
  (["before", "after"] as const).map((side) => {
    const what = [...adds, ...(step ? [`step ${step}`] : [])].join(", ") || "the claim";
    return [side, index + 1, what, order] as const;
  }),
);

describe.concurrent("a worker killed", { timeout: 120_000 }, () => {
  it.for(points)("%s write %i (%s) leaves a run that ends right", async ([side, , , order], { expect }) => {
    const { fleet, runRef, journal, landed } = await crashAt(order, side);
    const { client, api, effects } = fleet;
    const left = await journal();
    expect(left.map(({ type }) => type)).toEqual(clean.entries.slice(0, landed));

    const has = (type: string, name: string) =>
      left.some((entry: any) => entry.type === type && entry.callId === `toolu_${name}`);
    const isUnresolved = (name: string) => has("intent", name) && !has("result", name);
    const runsOf = (name: string) => effects.filter((effect) => effect.name === name);
    const ranBefore = Object.fromEntries(NAMES.map((name) => [name, runsOf(name).length]));
    const callsBefore = api.requests.length;
    const turnsKept = left.filter(({ type }) => type === "turn").length;

    await expireLeases(fleet);
    await fleet.worker({ leaseMs: 4000 });
    if (isUnresolved("refund")) {
      const { waitingFor } = await fleet.waitingFor(runRef, "tool-outcome");
      expect(waitingFor?.calls).toMatchObject([{ name: "refund" }]);
      expect(runsOf("refund")).toHaveLength(ranBefore.refund);
      // A person who looks, and finds out whether it happened.
      await client.decide(
        runRef,
        "toolu_refund",
        ranBefore.refund ? { decision: "resolve", result: "refund went through" } : { decision: "approve" },
      );
    }
    const run = await client.wait(runRef);

    expect(run).toMatchObject({ state: "completed", result: "done", modelTurns: 2, toolCalls: 3 });
    expect(runsOf("refund")).toHaveLength(1);
    expect(runsOf("notify")).toHaveLength(isUnresolved("notify") ? ranBefore.notify : 1);
    expect(runsOf("lookup")).toHaveLength(isUnresolved("lookup") ? ranBefore.lookup + 1 : 1);
    expect(new Set(runsOf("lookup").map(({ idempotencyKey }) => idempotencyKey)).size).toBe(1);
    expect(run.unresolvedCalls?.map(({ name }) => name)).toEqual(
      isUnresolved("notify") ? ["notify"] : undefined,
    );

    expect(api.requests.slice(callsBefore).map(({ turn }) => turn)).toEqual([1, 2].slice(turnsKept));
    expect(api.requests.at(-1)?.toolResults.map(({ text }) => text)).toEqual([
      "lookup went through",
      "refund went through",
      isUnresolved("notify") ? expect.stringContaining("interrupted") : "notify went through",
    ]);

    // A call's budget is reserved just before it is made, so one that was never made can count as well.
    const died = api.requests.slice(turnsKept, callsBefore);
    const metered = api.requests.filter((request) => !died.includes(request));
    const billed = metered.flatMap(({ usage }) => Object.values(usage ?? {})).reduce((a, b) => a + b);
    expect(run.usage?.totalTokens).toBe(billed);
    expect(run.usage?.unmeteredCalls ?? 0).toBeOneOf([died.length, 1]);
    expect((await journal()).filter(({ type }) => type === "end")).toHaveLength(1);
  });
});
