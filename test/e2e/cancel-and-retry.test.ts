import { fault, inOrder, reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { latch, metric, startFleet, untilAborted } from "../support/fleet.js";
import { startRedisProxy } from "../support/redis-proxy.js";
import { until } from "../support/until.js";

const never = latch().opened;
const CANCELLED = { state: "cancelled", errorCode: "CANCELLED", cancelRequestedAt: expect.any(String) };

describe.concurrent("a cancel", () => {
  test("from another process closes the streams of a run's children, and keeps their usage", async () => {
    const spawn = (task) => ({ name: "spawn_agent", input: { task } });
    const fleet = await startFleet({
      script: ({ task }) =>
        task === "Lead" ? reply.toolCalls([spawn("A"), spawn("B")]) : reply.text("Long", { hold: never }),
    });
    await fleet.spawnWorker({ leaseMs: 15_000 });
    const { runRef } = await fleet.client.submit({ task: "Lead", tools: ["spawn_agent"] });
    const children = await until(async () => {
      const { runs } = await fleet.client.list({ parentRef: runRef });
      return runs.length === 2 && runs;
    });
    for (const child of children) {
      for await (const { event } of fleet.client.stream(child.runRef)) if (event === "delta") break;
    }

    await fleet.client.cancel(runRef);
    const run = await fleet.client.wait(runRef);
    const bill = fleet.api.bill();
    expect(run).toMatchObject(CANCELLED);
    expect(run.usage).toMatchObject({ inputTokens: bill.input, outputTokens: bill.output });
    expect(bill.calls).toBe(3);
    await until(() => fleet.api.requests.filter(({ clientClosed }) => clientClosed).length === 2);
    for (const child of children) expect(await fleet.client.get(child.runRef)).toMatchObject(CANCELLED);
  });

  test("ends a run that has no worker at once, whatever it waits for", async () => {
    const fleet = await startFleet({
      tools: { refund: { needsApproval: true } },
      script: ({ task }) => (task === "retry" ? fault.http(500) : undefined),
      config: { retryBackoffMs: 60_000 },
    });
    const { client } = fleet;
    await client.spaces.put("paused", { paused: true });
    await client.spaces.put("poor", { maxCostUsdPerDay: 0 });
    await fleet.worker();
    const requests = {
      approval: { sessionId: "chat" },
      session: { sessionId: "chat" },
      retry: {},
      space: { space: "paused" },
      budget: { space: "poor" },
      worker: { tools: ["missing"] },
    };
    const refs = [(await client.submit({ task: "queued", pool: "empty" })).runRef];
    for (const [kind, request] of Object.entries(requests)) {
      const { runRef } = await client.submit({ task: kind, ...request });
      refs.unshift((await fleet.waitingFor(runRef, kind)).runRef);
    }
    for (const runRef of refs) {
      const run = await client.cancel(runRef);
      expect(run).toMatchObject(CANCELLED);
      expect(run).not.toHaveProperty("waitingFor");
      expect(await client.cancel(runRef)).toEqual(run);
    }
    expect((await client.approvals()).approvals).toEqual([]);
    expect(await client.scale()).toEqual({ demand: 0 });
  });

  test("wins over a result that has not been written yet", async () => {
    const fleet = await startFleet({ script: "done" });
    const { runRef } = await fleet.client.submit({ task: "Race" });
    const proxy = await startRedisProxy(fleet.redis, async ({ args }) => {
      if (args.some((arg) => arg.includes('"type":"finish"'))) await fleet.client.cancel(runRef);
    });
    await fleet.worker({ redis: proxy.url });
    const run = await fleet.client.wait(runRef);
    expect(run).toMatchObject({ ...CANCELLED, usage: { outputTokens: fleet.api.bill().output } });
    expect(run).not.toHaveProperty("result");
  });

  test("changes nothing of a finished run", async () => {
    const fleet = await startFleet();
    await fleet.worker();
    const run = await fleet.run({ task: "Hello" });
    expect(await fleet.client.cancel(run.runRef)).toEqual(run);
  });

  test("frees the slot of a tool that ignores its signal", async () => {
    const fleet = await startFleet({ tools: { stuck: { execute: () => never } } });
    await fleet.worker({ concurrency: 1 });
    const { runRef } = await fleet.client.submit({ task: "Hang" });
    await until(() => fleet.effects.length);
    await fleet.client.cancel(runRef);
    expect(await fleet.client.wait(runRef)).toMatchObject({
      ...CANCELLED,
      unresolvedCalls: [{ name: "stuck" }],
    });
    expect((await fleet.run({ task: "Next", tools: [] })).state).toBe("completed");
  });

  test("lists on the root the refund that it interrupted two levels down", async () => {
    const next = { Root: "Child", Child: "Grandchild" };
    const fleet = await startFleet({
      tools: { refund: { execute: untilAborted } },
      script: ({ task }) =>
        next[task] ? reply.toolCall("spawn_agent", { task: next[task] }) : reply.toolCall("refund", {}),
    });
    await fleet.worker();
    const root = await fleet.client.submit({ task: "Root", tools: ["spawn_agent", "refund"] });
    const { runRef, idempotencyKey } = await until(() => fleet.effects[0]);
    await fleet.client.cancel(root.runRef);
    const { unresolvedCalls } = await fleet.client.wait(root.runRef);
    expect(unresolvedCalls).toMatchObject([{ name: "refund", runRef, idempotencyKey }]);
    await fleet.client.delete(root.runRef);
    expect(await fleet.redis.client.keys("*doubted*")).toEqual([]);
  });

  test("ends a run whose worker has died, with no other worker up", async () => {
    const fleet = await startFleet({ script: reply.text("Long", { hold: never }) });
    const doomed = await fleet.spawnWorker();
    const { runRef } = await fleet.client.submit({ task: "Talk" });
    await fleet.api.waitFor(({ status }) => status === 200);
    doomed.kill("SIGKILL");
    await fleet.client.cancel(runRef);
    await fleet.worker({ pool: "another" });
    expect(await fleet.client.wait(runRef)).toMatchObject({ ...CANCELLED, usage: { unmeteredCalls: 1 } });
  });
});

describe.concurrent("a retry", () => {
  test("does not repeat unasked the refund that a cancel interrupted", async () => {
    const fleet = await startFleet({
      tools: {
        refund: { execute: (args, call) => (fleet.effects.length > 1 ? "ok" : untilAborted(args, call)) },
      },
    });
    const { client, effects } = fleet;
    await fleet.worker();
    const { runRef } = await client.submit({ task: "Refund" });
    await until(() => effects.length);
    await client.cancel(runRef);
    const { idempotencyKey } = effects[0];
    expect((await client.wait(runRef)).unresolvedCalls).toMatchObject([{ name: "refund", idempotencyKey }]);

    const successor = await client.retry(runRef);
    const { waitingFor } = await fleet.waitingFor(successor.runRef, "tool-outcome");
    expect(effects).toHaveLength(1);
    await client.decide(successor.runRef, waitingFor!.calls![0].callId, { decision: "approve" });
    expect((await client.wait(successor.runRef)).state).toBe("completed");
    expect(effects.map((effect) => effect.idempotencyKey)).toEqual([idempotencyKey, idempotencyKey]);
  });

  test("still lists a call of unknown outcome that a child made", async () => {
    const fleet = await startFleet({
      tools: { refund: { timeoutMs: 20, execute: untilAborted } },
      script: ({ task, turn }) =>
        task === "Lead" && turn === 1 ? reply.toolCall("spawn_agent", { task: "Refund" }) : scripted(task),
    });
    let scripted = (task) => (task === "Lead" ? fault.http(400) : undefined);
    await fleet.worker();
    const failed = await fleet.run({ task: "Lead", tools: ["spawn_agent", "refund"] });
    expect(failed.unresolvedCalls).toMatchObject([{ name: "refund", runRef: fleet.effects[0].runRef }]);
    scripted = () => undefined;
    const { runRef } = await fleet.client.retry(failed.runRef);
    await fleet.client.delete(failed.runRef);
    const done = await fleet.client.wait(runRef);
    expect(done).toMatchObject({ state: "completed", unresolvedCalls: failed.unresolvedCalls });
  });

  test("goes on from the journal, once, and its inherited turns are not counted again", async () => {
    const fleet = await startFleet({
      tools: { step: {} },
      script: [reply.toolCall("step", {}), inOrder(fault.http(400), "done")],
    });
    const { client, api } = fleet;
    const worker = await fleet.worker();
    const failed = await fleet.run({ task: "Go" });
    const [one, two] = await Promise.all([client.retry(failed.runRef), client.retry(failed.runRef)]);
    expect(one.runRef).toBe(two.runRef);

    const done = await client.wait(one.runRef);
    expect(done).toMatchObject({ result: "done", retryOf: failed.runRef, requestHash: failed.requestHash });
    expect(api.requests.map(({ turn }) => turn)).toEqual([1, 2, 2]);
    expect(fleet.effects).toHaveLength(1);
    expect(await client.get(failed.runRef)).toEqual({ ...failed, retriedAs: expect.any(String) });
    const totals = await (await worker.get("/metrics/fleet")).text();
    expect(metric(totals, "runlease_tokens_total")).toBe(api.bill().input + api.bill().output);
  });

  test("starts over only when it is fresh, and never while the run is live", async () => {
    const fleet = await startFleet({ tools: { step: {} } });
    const { client } = fleet;
    const { runRef } = await client.submit({ task: "Go" });
    await expect(client.retry(runRef, { fresh: true })).rejects.toMatchObject({ code: "CONFLICT" });
    await fleet.worker();
    await client.wait(runRef);
    await expect(client.retry(runRef)).rejects.toThrow(/fresh/);
    const again = await client.wait((await client.retry(runRef, { fresh: true })).runRef);
    expect(again).toMatchObject({ state: "completed", modelTurns: 2 });
    expect(new Set(fleet.effects.map(({ idempotencyKey }) => idempotencyKey)).size).toBe(2);
  });
});

describe.concurrent("erasing", () => {
  const tree = { task: "Lead", tools: ["spawn_agent"], group: "batch" };
  const script = ({ task, turn }) =>
    task === "Lead" && turn === 1 ? reply.toolCall("spawn_agent", { task: "Help" }) : "done";
  const runKeys = async ({ redis }) =>
    (await redis.client.keys("*")).filter((key) => /run_|index:|hashes|setup:|group:|children:/.test(key));

  test("by delete takes a finished tree with all its keys, and frees its hash", async () => {
    const fleet = await startFleet({ script });
    const { runRef } = await fleet.client.submit(tree);
    await expect(fleet.client.delete(runRef)).rejects.toMatchObject({ code: "CONFLICT" });
    await fleet.worker();
    await fleet.client.wait(runRef);
    await fleet.client.delete(runRef);
    await until(async () => (await runKeys(fleet)).length === 0);
    await expect(fleet.client.get(runRef)).rejects.toMatchObject({ code: "NOT_FOUND" });
    expect((await fleet.run(tree)).runRef).not.toBe(runRef);
  });

  test("by retention does the same, and a hit renews it", async () => {
    const fleet = await startFleet({ script });
    await fleet.worker();
    const { runRef } = await fleet.run(tree);
    const eraseAt = async () =>
      Number(await fleet.redis.client.zscore("runlease:{s0}:due", `forget:${runRef}`));
    const { finishedAt } = await fleet.client.get(runRef);
    expect((await eraseAt()) - Date.parse(finishedAt!)).toBe(7 * 86_400_000);

    await fleet.client.spaces.put("default", { retentionMs: 50 });
    await fleet.client.submit(tree);
    await until(async () => (await runKeys(fleet)).length === 0);
  });
});
