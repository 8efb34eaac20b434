import { claimRun, LeaseWriter, reconcileShard } from "@runlease/core/engine";
import { Deployment, RedisClient, readTotals } from "@runlease/core/features";
import fc from "fast-check";
import { expect, test } from "vitest";
import { startRedis } from "../support/redis.js";

// The scripts are driven directly, in orders that no well-behaved worker would produce.

const LIVE = ["queued", "claimed", "running"];
/** One claim may pass through "queued", when it finds a lease lost. */
const NEXT = { queued: ["queued", "claimed"], claimed: LIVE, running: LIVE };

const calls = [{ callId: "c1", name: "refund", kind: "approval" }];
const plan = { inputTokens: 10, slackTokens: 0, maxTokens: 10, minTokens: 1, minTokensIfShared: 1 };
const STEPS = {
  begin: undefined,
  call: { type: "call", plan: { ...plan, rates: { input: 1, output: 1 } } },
  park: { type: "park", kind: "approval", calls, entries: [{ type: "ask", calls }] },
  complete: { type: "finish", entries: [{ type: "end" }], summary: { answer: "" } },
  refuse: {
    type: "finish",
    errorCode: "REFUSED",
    entries: [{ type: "end", error: "No." }],
    summary: { error: "No." },
  },
  fail: { type: "release", kind: "retry", delayMs: 1, isFailure: true },
  drain: { type: "release", delayMs: 0 },
};

const actions = fc.record({
  run: fc.nat(2),
  name: fc.oneof(
    { weight: 6, arbitrary: fc.constant("claim") },
    { weight: 6, arbitrary: fc.constantFrom("begin", "call", "park", "fail", "drain") },
    { weight: 5, arbitrary: fc.constantFrom("expire", "stale", "resend", "approve", "reconcile") },
    { weight: 2, arbitrary: fc.constantFrom("cancel", "complete", "refuse") },
  ),
});

async function startWorld(redis, prefix) {
  const store = new Deployment({ redis: redis.url, prefix });
  const client = new RedisClient(store);
  await client.spaces.put("default", { maxConcurrent: 2 });
  const runs = await Promise.all(
    ["a", "b", "c"].map(async (task) => {
      const record = await client.submit({ task, limits: { maxAttempts: 3 } });
      return { record, writers: [] as LeaseWriter[], resend: undefined as any };
    }),
  );
  let tokens = 0;

  async function write(run, writer, step) {
    if (!writer) return undefined;
    const settlement = { model: "m" };
    const unsent = {
      entries: [],
      consumed: 0,
      hasBegun: true,
      madeProgress: false,
      fields: { model: "m" },
      settlement,
    };
    run.resend = await writer.prepare({ ...unsent, step });
    return (await run.resend()).verdict;
  }

  async function claim(run) {
    const { runRef } = run.record;
    const generation = Number(await redis.client.hget(store.key(0, `run:${runRef}`), "generation"));
    const lockKey = store.key(0, `queue:default@2:r-${runRef}-${generation}:lock`);
    const job = { shard: 0, runRef, generation, token: `t${tokens++}`, lockKey };
    await redis.client.set(lockKey, job.token);
    const terms = { runner: "w", leaseMs: 600_000, defaultAttempts: 5, acceptsIsolated: true };
    const claimed = await claimRun(store, job, terms);
    if (typeof claimed !== "string") run.writers.unshift(new LeaseWriter(store, job, claimed.fields));
  }

  const others = {
    claim,
    expire: ({ writers: [last] }) => last && redis.client.del(last.job.lockKey),
    stale: async (run) =>
      expect((await write(run, run.writers[1], STEPS.complete)) ?? ["lost"]).toEqual(["lost"]),
    resend: (run) => run.resend?.(),
    cancel: ({ record }) => client.cancel(record.runRef),
    reconcile: () => reconcileShard(store, 0),
    approve: ({ record }) =>
      client.decide(record.runRef, "c1", { decision: "approve" }).catch((error) => {
        expect(["NOT_FOUND", "CONFLICT"]).toContain(error.code);
      }),
  };
  const act = (run, name) => (name in STEPS ? write(run, run.writers[0], STEPS[name]) : others[name](run));
  return { store, client, runs, act };
}

function checkMove(before, after) {
  if (!LIVE.includes(before.state)) return expect(after).toEqual(before);
  const isLive = LIVE.includes(after.state);
  if (isLive) expect(NEXT[before.state]).toContain(after.state);
  expect(after.request).toEqual(before.request);
  expect(after.stateSince >= before.stateSince).toBe(true);
  expect([0, 1]).toContain(after.attempts - before.attempts);
  expect(after.startedAt).toBe(before.startedAt ?? after.startedAt);
  expect(after.cancelRequestedAt).toBe(before.cancelRequestedAt ?? after.cancelRequestedAt);
  expect(!!after.claim).toBe(after.state === "claimed" || after.state === "running");
  expect(after.outcome).toBe(isLive ? undefined : after.state);
  expect(!!after.finishedAt).toBe(!isLive);
  expect(!!after.errorCode).toBe(!isLive && after.state !== "completed");
  if (after.waitingFor) expect(after.state).toBe("queued");
  if (after.cancelRequestedAt && !isLive) expect(after.state).toBe("cancelled");
}

async function checkCounts({ store, client, runs }) {
  const inState = (...states) => runs.filter(({ record }) => states.includes(record.state)).length;
  const { totals, pools } = await readTotals(store);
  const counted = (name, state?) =>
    totals
      .filter((total) => total.name === name && total.labels.state === state)
      .reduce((sum, { value }) => sum + value, 0);
  for (const state of LIVE) expect(counted("runs", state)).toBe(inState(state));
  expect(counted("finished")).toBe(runs.length - inState(...LIVE));
  expect(pools[0].running).toBe(inState("claimed", "running"));
  const space = await client.spaces.get("default");
  expect(space.queued).toBe(inState("queued"));
  expect(space.running).toBeGreaterThanOrEqual(pools[0].running);
  expect(space.running).toBeLessThanOrEqual(Math.min(2, inState(...LIVE)));
}

test("whatever is done to runs, they make only legal moves, and the counts follow", async () => {
  const redis = await startRedis();
  const endings = new Set();
  let worlds = 0;
  const property = fc.asyncProperty(fc.array(actions, { minLength: 25, maxLength: 50 }), async (steps) => {
    const world = await startWorld(redis, `w${worlds++}`);
    try {
      for (const { run, name } of steps) {
        const entries = async () => (await world.client.journal(world.runs[run].record.runRef)).entries;
        const journal = name === "resend" && (await entries());
        await world.act(world.runs[run], name);
        if (journal) expect(await entries()).toEqual(journal);
        for (const each of world.runs) {
          const record = await world.client.get(each.record.runRef);
          checkMove(each.record, record);
          each.record = record as any;
          if (record.outcome) endings.add(record.errorCode);
        }
      }
      await checkCounts(world);
    } finally {
      await world.store.close();
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
  expect(endings).toEqual(new Set([undefined, "CANCELLED", "REFUSED", "RUNNER_LOST", "PROVIDER_FAILURE"]));
});
