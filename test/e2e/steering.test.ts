import { fault, inOrder, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { latch } from "../support/fleet.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { holdWrite } from "../support/held-write.js";
import { startHttpApi } from "../support/http-api.js";
import { until } from "../support/until.js";

const start = await fleetsOnOneRedis();
const timesIn = ({ body }, text) => JSON.stringify(body.messages).split(text).length - 1;

test("messages posted during a tool follow its result, once, through a resend and a failed attempt", async () => {
  const tool = latch();
  const fleet = await start({
    tools: { look: { execute: () => tool.opened } },
    script: [reply.toolCall("look"), inOrder(fault.http(500), reply.toolCall("look")), "done"],
  });
  const http = await startHttpApi(fleet.store);
  await fleet.worker();
  const runRef = await http.submit({ task: "t" });
  await until(() => fleet.effects.length);
  const post = () =>
    http.call(`POST /v1/runs/${runRef}/messages`, {
      json: { messages: ["In French", "Be brief"], id: "m1" },
    });
  expect([(await post()).status, (await post()).status]).toEqual([200, 200]);
  tool.open("seen");

  expect(await fleet.client.wait(runRef)).toMatchObject({ state: "completed", attempts: 2 });
  expect(fleet.api.requests.map((request) => timesIn(request, "In French"))).toEqual([0, 1, 1, 1]);
  const heard = (await fleet.client.messages(runRef)).messages.slice(2, -3).flatMap(({ content }) => content);
  expect(heard).toMatchObject([{ content: "seen" }, { text: "In French" }, { text: "Be brief" }]);

  // A resend of what was heard is still a success. Anything new is too late.
  expect((await post()).status).toBe(200);
  const late = await http.call(`POST /v1/runs/${runRef}/messages`, { json: { messages: ["Too late"] } });
  expect(late).toMatchObject({ status: 409, body: { error: { code: "CONFLICT" } } });
});

test("a message accepted while the finishing write is on its way is heard", async () => {
  const fleet = await start({ script: ["first answer", "second answer"] });
  const finish = await holdWrite(fleet.redis, (step) => step.type === "finish");
  await fleet.worker({ redis: finish.url });
  const { runRef } = await fleet.client.submit({ task: "t" });
  await finish.held;
  await fleet.client.steer(runRef, { messages: ["One more thing"] });
  finish.release();

  expect(await fleet.client.wait(runRef)).toMatchObject({ result: "second answer", modelTurns: 2 });
  expect(fleet.api.requests.map((request) => timesIn(request, "One more thing"))).toEqual([0, 1]);
});

test("a message reaches a run that is queued or parked, and does not wake it", async () => {
  const fleet = await start({
    tools: { refund: { needsApproval: true } },
    script: [reply.toolCall("refund"), "done"],
  });
  const { runRef } = await fleet.client.submit({ task: "t" });
  await fleet.client.steer(runRef, { messages: ["While queued"] });
  await fleet.worker();
  const { waitingFor, stateSince } = await fleet.waitingFor(runRef, "approval");
  await fleet.client.steer(runRef, { messages: ["While parked"] });
  expect(await fleet.client.get(runRef)).toMatchObject({ stateSince });
  await fleet.client.decide(runRef, waitingFor.calls[0].callId, { decision: "approve" });

  expect((await fleet.client.wait(runRef)).state).toBe("completed");
  const heard = (request) => [timesIn(request, "While queued"), timesIn(request, "While parked")];
  expect(fleet.api.requests.map(heard)).toEqual([
    [1, 0],
    [1, 1],
  ]);
});

test("bad posts are refused and leave nothing, and a run takes 200", async () => {
  const { client, worker, api } = await start();
  const { runRef } = await client.submit({ task: "t" });
  for (const messages of [[], [" "], ["x".repeat(100_001)], Array(21).fill("x"), "text"]) {
    await expect(client.steer(runRef, { messages })).rejects.toMatchObject({
      code: "INVALID_INPUT",
      message: expect.stringContaining("messages"),
    });
  }
  const post = () => client.steer(runRef, { messages: ["hello"] });
  await Promise.all(Array.from({ length: 200 }, post));
  await expect(post()).rejects.toMatchObject({ code: "LIMIT_REACHED" });
  await worker();
  expect((await client.wait(runRef)).state).toBe("completed");
  expect(api.requests.map(({ body }) => body.messages.length)).toEqual([201]);
});
