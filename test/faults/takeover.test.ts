import { inOrder, reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import type { Fleet } from "../support/fleet.js";
import { latch, startFleet, untilAborted } from "../support/fleet.js";
import { until } from "../support/until.js";

const never = latch().opened;
const turnsAsked = ({ api }: Fleet) => api.requests.map(({ turn }) => turn);

test.concurrent("after SIGKILL in turn 3 another worker finishes, and repeats only that call", async () => {
  const fleet = await startFleet({
    tools: { step: {} },
    config: { system: "The first worker's prompt" },
    script: [
      reply.toolCall("step", { n: 1 }, { thinking: true }),
      reply.toolCall("step", { n: 2 }, { thinking: { redacted: true } }),
      inOrder(reply.text("never finished", { hold: never }), "done"),
    ],
  });
  const first = await fleet.spawnWorker();
  const { runRef } = await fleet.client.submit({ task: "Three turns" });
  await fleet.api.waitFor(({ turn, status }) => turn === 3 && status === 200);
  expect((await fleet.client.get(runRef)).claim?.runner).toBe(first.id);
  first.kill("SIGKILL");
  await fleet.worker({ leaseMs: 4000, config: { system: "A newer prompt" } });

  const run = await fleet.client.wait(runRef);
  expect(run).toMatchObject({ result: "done", attempts: 2, modelTurns: 3, usage: { unmeteredCalls: 1 } });
  expect(turnsAsked(fleet)).toEqual([1, 2, 3, 3]);
  expect(fleet.effects.map(({ args }) => args.n)).toEqual([1, 2]);

  const [, , interrupted, resumed] = fleet.api.requests;
  expect(resumed.body).toEqual(interrupted.body);
  expect(resumed.body.messages[1].content[0]).toEqual({
    type: "thinking",
    thinking: "",
    signature: expect.any(String),
  });
});

test.concurrent("a thinking block with only a signature goes back unchanged after a park", async () => {
  const fleet = await startFleet({ tools: { refund: { needsApproval: true } } });
  await fleet.worker();
  const { runRef } = await fleet.client.submit({ task: "Refund" });
  const { waitingFor } = await fleet.waitingFor(runRef, "approval");
  await fleet.client.decide(runRef, waitingFor!.calls![0].callId, { decision: "approve" });
  // The simulated API turns down a signature that does not match its block and all before it.
  expect((await fleet.client.wait(runRef)).state).toBe("completed");
  expect(fleet.api.requests[1].body.messages[1].content[0]).toMatchObject({ type: "thinking", thinking: "" });
});

describe.concurrent("a tool that its worker died in", () => {
  async function interrupt(onCrash?: "retry" | "report") {
    const fleet = await startFleet({
      tools: {
        refund: { onCrash, execute: () => (fleet.effects.length === 1 ? "crash the worker" : "refunded") },
      },
      script: [reply.toolCall("refund", { cents: 500 }), "done"],
    });
    const doomed = await fleet.spawnWorker();
    const { runRef } = await fleet.client.submit({ task: "Refund" });
    await doomed.exited;
    await fleet.worker({ leaseMs: 4000 });
    const toldModel = () => fleet.api.requests[1].toolResults[0];
    return { ...fleet, runRef, toldModel };
  }

  async function decide(decision) {
    const fleet = await interrupt();
    const { waitingFor } = await fleet.waitingFor(fleet.runRef, "tool-outcome");
    const [{ idempotencyKey }] = fleet.effects;
    expect(waitingFor!.calls).toMatchObject([{ name: "refund", arguments: { cents: 500 }, idempotencyKey }]);
    expect(fleet.effects).toHaveLength(1);
    await fleet.client.decide(fleet.runRef, waitingFor!.calls![0].callId, decision);
    return { ...fleet, done: await fleet.client.wait(fleet.runRef) };
  }

  test('runs again under the same key with onCrash "retry"', async () => {
    const { client, runRef, effects } = await interrupt("retry");
    expect(await client.wait(runRef)).not.toHaveProperty("unresolvedCalls");
    expect(effects).toEqual([effects[0], effects[0]]);
  });

  test('is reported to the model with onCrash "report"', async () => {
    const { client, runRef, effects, toldModel } = await interrupt("report");
    expect(await client.wait(runRef)).toMatchObject({
      result: "done",
      unresolvedCalls: [{ name: "refund" }],
    });
    expect(effects).toHaveLength(1);
    expect(toldModel()).toMatchObject({ isError: true, text: expect.stringContaining("unknown") });
  });

  test("by default waits for a person, who can have it run again", async () => {
    const { effects, toldModel } = await decide({ decision: "approve" });
    expect(effects).toEqual([effects[0], effects[0]]);
    expect(toldModel().text).toBe("refunded");
  });

  test("or supply its result", async () => {
    const { effects, toldModel, done } = await decide({ decision: "resolve", result: { id: "re_1" } });
    expect(effects).toHaveLength(1);
    expect(toldModel()).toMatchObject({ text: '{"id":"re_1"}', isError: false });
    expect(done).not.toHaveProperty("unresolvedCalls");
  });

  test("or leave it unresolved", async () => {
    const { effects, done } = await decide({ decision: "deny" });
    expect(effects).toHaveLength(1);
    expect(done.unresolvedCalls).toMatchObject([{ name: "refund" }]);
  });
});

describe.concurrent("SIGTERM", () => {
  /** Signals a worker, and returns once it has begun to drain. */
  async function drain(worker) {
    worker.kill("SIGTERM");
    await until(async () => (await worker.get("/readyz")).status === 503);
  }

  test("lets a turn finish, and starts none of its tools", async () => {
    const turn = latch();
    const fleet = await startFleet({
      tools: { refund: {} },
      script: [reply.toolCall("refund", {}, { hold: turn.opened }), "done"],
    });
    const old = await fleet.spawnWorker({ leaseMs: 15_000 });
    const { runRef } = await fleet.client.submit({ task: "Refund" });
    await fleet.api.waitFor(({ status }) => status === 200);
    await drain(old);
    turn.open();
    expect(await old.exited).toEqual({ code: 0, signal: null });
    expect(fleet.effects).toEqual([]);
    expect(await fleet.client.get(runRef)).toMatchObject({ state: "queued", modelTurns: 1 });

    await fleet.worker();
    expect(await fleet.client.wait(runRef)).toMatchObject({ result: "done", attempts: 1 });
    expect(turnsAsked(fleet)).toEqual([1, 2]);
  });

  test("gives a running tool the drain time, and keeps its result", async () => {
    const tool = latch();
    const fleet = await startFleet({ tools: { refund: { execute: () => tool.opened } } });
    const old = await fleet.spawnWorker({ leaseMs: 15_000 });
    const { runRef } = await fleet.client.submit({ task: "Refund" });
    await until(() => fleet.effects.length);
    await drain(old);
    tool.open("refunded");
    expect((await old.exited).code).toBe(0);
    expect(turnsAsked(fleet)).toEqual([1]);

    await fleet.worker();
    expect(await fleet.client.wait(runRef)).toMatchObject({ state: "completed", attempts: 1 });
    expect(fleet.effects).toHaveLength(1);
  });

  test("aborts what outlasts the drain time, and still spends no attempt", async () => {
    const fleet = await startFleet({
      tools: { refund: { execute: untilAborted } },
      script: ({ task }) =>
        task === "Refund" ? undefined : reply.text("done", { hold: isDrained ? undefined : never }),
    });
    let isDrained = false;
    const old = await fleet.spawnWorker({ leaseMs: 15_000, drainMs: 200 });
    const inTool = await fleet.client.submit({ task: "Refund" });
    const inTurn = await fleet.client.submit({ task: "Talk" });
    await until(() => fleet.effects.length);
    await fleet.api.waitFor(({ task, status }) => task === "Talk" && status === 200);
    old.kill("SIGTERM");
    expect((await old.exited).code).toBe(0);
    isDrained = true;

    await fleet.worker();
    expect(await fleet.client.wait(inTurn.runRef)).toMatchObject({ result: "done", attempts: 1 });
    expect((await fleet.waitingFor(inTool.runRef, "tool-outcome")).attempts).toBe(1);
  });

  test("a tool that ignores its signal does not keep its run from being handed back", async () => {
    const fleet = await startFleet({ tools: { stuck: { execute: () => never } } });
    const old = await fleet.worker({ drainMs: 0 });
    const { runRef } = await fleet.client.submit({ task: "Hang" });
    await until(() => fleet.effects.length);
    await old.close();
    expect(await fleet.client.get(runRef)).toMatchObject({ state: "queued", attempts: 1 });
  });
});
