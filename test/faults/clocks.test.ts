import { fault, inOrder, reply } from "runlease/testing";
import { describe, test } from "vitest";
import { latch, startFleet } from "../support/fleet.js";
import { skewedBy } from "../support/process.js";
import { CALLBACKS, startReceiver } from "../support/receiver.js";
import { until } from "../support/until.js";

const TEN_MINUTES_MS = 600_000;

describe.concurrent("a worker whose clock is ten minutes", () => {
  test.for([
    ["fast", TEN_MINUTES_MS],
    ["slow", -TEN_MINUTES_MS],
  ])("%s stalls no run, schedule or callback", async ([, skewMs], { expect }) => {
    const held = latch();
    const fleet = await startFleet({
      store: CALLBACKS,
      script: ({ task, turn }) =>
        task === "drained" && turn === 1 ? reply.toolCall("wait") : task === "retried" ? retried() : "done",
      tools: { wait: { execute: () => held.opened } },
    });
    const retried = inOrder(
      () => fault.http(500),
      () => "done",
    ).bind(undefined, { turn: 1 });
    const { client } = fleet;
    const env = {
      ...skewedBy(skewMs),
      RUNLEASE_CALLBACK_HOSTS: CALLBACKS.callbackHosts,
      RUNLEASE_WEBHOOK_SECRET: CALLBACKS.webhookSecret,
    };
    const skewed = await fleet.spawnWorker({ env, leaseMs: 15_000, drainMs: 10_000 });

    // The receiver refuses a signature whose time is five minutes off.
    const receiver = await startReceiver((count) => (count === 1 ? 500 : 204));
    expect(await fleet.run({ task: "retried", callbackUrl: receiver.url })).toMatchObject({
      result: "done",
      attempts: 2,
    });
    await client.tasks.put("soon", { request: { task: "tick" }, schedule: { everyMs: 200 } });
    await client.tasks.put("later", { request: { task: "tick" }, schedule: { everyMs: TEN_MINUTES_MS / 2 } });
    await until(async () => (await client.list({ taskId: "soon" })).runs.length >= 2);
    await receiver.got(2);
    expect((await client.list({ taskId: "later" })).runs).toEqual([]);

    const { runRef } = await client.submit({ task: "drained" });
    await until(() => fleet.effects.length);
    skewed.kill("SIGTERM");
    await skewed.waitForOutput(/"stopping"/);
    held.open("ok");
    await skewed.exited;
    const ticks = (await client.list({ taskId: "soon" })).runs.length;
    await fleet.worker();
    expect(await client.wait(runRef)).toMatchObject({ result: "done", attempts: 1 });
    await until(async () => (await client.list({ taskId: "soon" })).runs.length > ticks);
  });
});
