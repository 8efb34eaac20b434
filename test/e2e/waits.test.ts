import { reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { CALLBACKS, startReceiver } from "../support/receiver.js";
import { until } from "../support/until.js";

const start = await fleetsOnOneRedis();
const BUILT_IN = { tools: ["ask_user", "sleep"] };
const echo = ({ toolResults }) =>
  toolResults.map(({ text, isError }) => (isError ? `error: ${text}` : text)).join(" | ");
const inMs = (ms) => new Date(Date.now() + ms).toISOString();
const HOUR_MS = 3_600_000;

/** A run that makes one call, and answers with what it was told. */
async function calling(name, input, request = {}, options = {}) {
  const fleet = await start({ script: [reply.toolCall(name, input), echo], ...options });
  const first = await fleet.worker({ concurrency: 1 });
  const { runRef } = await fleet.client.submit({ task: "t", ...BUILT_IN, ...request });
  return { ...fleet, first, runRef };
}

test("the built-in tools are offered only by name, and a config's own wins, also on another worker of the pool", async () => {
  const fleet = await start({
    tools: { sleep: {} },
    script: [reply.toolCall("sleep", { seconds: 3600 }), echo],
  });
  const own = await fleet.worker();
  await fleet.worker({ tools: [] });
  const runs = await Promise.all([1, 2, 3, 4].map((at) => fleet.run({ task: `t${at}`, tools: ["sleep"] })));
  expect(runs.map(({ result }) => result)).toEqual(["ok", "ok", "ok", "ok"]);
  await own.close();
  expect((await fleet.run({ task: "by default" })).result).toMatch(/no tool named "sleep"/);
  await expect(fleet.worker({ config: { defaultTools: ["ask_user"] } })).rejects.toThrow(
    "offered only to requests that name it",
  );
});

test.each([
  ["ask_user", {}, /question: is required/],
  ["ask_user", { question: "q", schema: { type: "strng" } }, /schema: at #/],
  ["sleep", {}, /either seconds or until/],
  ["sleep", { seconds: 1, until: inMs(0) }, /either seconds or until/],
  ["sleep", { seconds: -1 }, /seconds: /],
  ["sleep", { until: "tomorrow" }, /until: must be an ISO 8601/],
  ["sleep", { seconds: 1e300 }, /at most ten years/],
])("the model is told what is wrong with %s %j", async (name, input, message) => {
  const { client, runRef } = await calling(name, input);
  expect((await client.wait(runRef)).result).toSatisfy(
    (text) => text.startsWith("error: Invalid arguments") && message.test(text),
  );
});

describe("ask_user", () => {
  const QUESTION = { question: "Which size?", schema: { enum: ["S", "M"] } };
  const pendingOf = async (fleet, runRef = fleet.runRef) =>
    (await fleet.waitingFor(runRef, "answer")).waitingFor.calls[0];

  test("is listed with the approvals and called back, and keeps waiting until an answer fits", async () => {
    const receiver = await startReceiver();
    const fleet = await calling("ask_user", QUESTION, { callbackUrl: receiver.url }, { store: CALLBACKS });
    const { client, runRef } = fleet;
    const call = await pendingOf(fleet);
    expect((await client.approvals()).approvals).toMatchObject([
      { runRef, kind: "answer", name: "ask_user", arguments: QUESTION },
    ]);
    expect((await until(() => receiver.received[0])).event.data.waitingFor).toEqual({
      kind: "answer",
      calls: [call],
    });
    expect(JSON.stringify(fleet.api.requests[0].body.system)).not.toContain("nobody to ask");

    const decide = (decision, result?) => client.decide(runRef, call.callId, { decision, result });
    await expect(decide("resolve", "XL")).rejects.toMatchObject({
      status: 400,
      message: expect.stringMatching(/^result: .*"S","M"/),
    });
    await expect(decide("approve")).rejects.toMatchObject({
      status: 400,
      message: expect.stringContaining('"resolve"'),
    });
    expect(await pendingOf(fleet)).toEqual(call);

    await decide("resolve", "M");
    expect(await client.wait(runRef)).toSatisfy((run) => run.result === "M" && !run.unresolvedCalls);
    await decide("resolve", "M");
    await expect(decide("resolve", "S")).rejects.toMatchObject({ status: 409 });
  });

  test("can be declined", async () => {
    const fleet = await calling("ask_user", QUESTION);
    await fleet.client.decide(fleet.runRef, (await pendingOf(fleet)).callId, {
      decision: "deny",
      reason: "Private",
    });
    expect((await fleet.client.wait(fleet.runRef)).result).toBe(
      "error: The person declined to answer. Reason: Private",
    );
  });

  test("expires as an approval does, and a retry asks again with no new turn", async () => {
    const fleet = await calling("ask_user", QUESTION, { limits: { approvalTimeoutMs: 50 } });
    expect((await fleet.client.wait(fleet.runRef)).state).toBe("refused");
    const { runRef } = await fleet.client.retry(fleet.runRef, { limits: { approvalTimeoutMs: HOUR_MS } });
    expect([(await pendingOf(fleet, runRef)).arguments, fleet.api.requests.length]).toEqual([QUESTION, 1]);
  });
});

describe("sleep", () => {
  test("holds no slot, is not working time, outlives its worker, and is never early", async () => {
    const fleet = await calling("sleep", { seconds: 3 }, { limits: { maxWorkingMs: 2500 } });
    const { waitingFor } = await fleet.waitingFor(fleet.runRef, "timer");
    expect(Date.parse(waitingFor.until)).toBeGreaterThanOrEqual(fleet.api.requests[0].receivedAtMs + 3000);
    await fleet.first.close();
    await fleet.worker();
    const { result, attempts } = await fleet.client.wait(fleet.runRef);
    expect([result, attempts]).toEqual([expect.stringMatching(/^It is now /), 1]);
    expect(fleet.api.requests[1].receivedAtMs).toBeGreaterThanOrEqual(Date.parse(waitingFor.until));
  });

  test("until a time that has passed returns at once", async () => {
    const { client, runRef } = await calling("sleep", { until: "2001-01-01T00:00:00+02:00" });
    expect(await client.wait(runRef)).toMatchObject({ state: "completed", toolCalls: 1 });
  });

  test("ends with a deadline or a cancel, leaves nothing unresolved or due, and a retry keeps its time", async () => {
    const wakeAt = inMs(HOUR_MS);
    const fleet = await calling("sleep", { until: wakeAt }, { deadline: inMs(1500) });
    expect(await fleet.client.wait(fleet.runRef)).toSatisfy(
      (run) => run.errorCode === "LIMIT_REACHED" && !run.unresolvedCalls,
    );
    const { runRef } = await fleet.client.retry(fleet.runRef);
    expect((await fleet.waitingFor(runRef, "timer")).waitingFor.until).toBe(wakeAt);
    expect(await fleet.client.scale()).toEqual({ demand: 0 });
    expect((await fleet.client.cancel(runRef)).state).toBe("cancelled");
    expect(
      (await fleet.redis.client.zrange(`${fleet.store.prefix}:{s0}:due`, "0", "-1")).join(),
    ).not.toContain("timer");
  });
});

test("a turn with every kind of wait shows the one that needs a person, and goes on when all have ended", async () => {
  const calls = [
    { name: "sleep", input: { seconds: 0.2 } },
    { name: "export" },
    { name: "spawn_agent", input: { task: "child" } },
    { name: "ask_user", input: { question: "q" } },
    { name: "pay" },
  ];
  let token = "";
  const fleet = await start({
    tools: {
      pay: { needsApproval: true },
      export: { deferred: true, execute: (_, context) => (token = context.completionToken) },
    },
    script: (request) =>
      request.task === "child" ? "below" : request.turn === 1 ? reply.toolCalls(calls) : echo(request),
  });
  await fleet.worker({ concurrency: 1 });
  const { runRef } = await fleet.client.submit({ task: "t", tools: calls.map(({ name }) => name) });
  const [question, payment] = (await fleet.waitingFor(runRef, "approval")).waitingFor.calls;
  await fleet.client.steer(runRef, { messages: ["Hurry"] });
  await fleet.client.decide(runRef, payment.callId, { decision: "approve" });
  await fleet.waitingFor(runRef, "answer");
  await fleet.client.decide(runRef, question.callId, { decision: "resolve", result: { any: "value" } });
  await fleet.waitingFor(runRef, "result");
  await fleet.client.complete(token, { result: "rows" });
  expect((await fleet.client.wait(runRef)).result).toMatch(
    /^It is now \S+ \| rows \| below \| \{"any":"value"\} \| ok$/,
  );
  expect(JSON.stringify(fleet.api.requests.at(-1).body.messages.at(-1))).toContain("Hurry");
});

describe("startAt", () => {
  test("holds a run with no job until then, and is not hashed", async () => {
    const fleet = await start();
    await fleet.worker();
    const startAt = inMs(700);
    const run = await fleet.client.submit({ task: "t", startAt });
    expect(run).toMatchObject({ state: "queued", waitingFor: { kind: "timer", until: startAt } });
    expect((await fleet.client.submit({ task: "t" })).runRef).toBe(run.runRef);
    expect((await fleet.client.wait(run.runRef)).startedAt >= startAt).toBe(true);
    expect((await fleet.run({ task: "past", startAt: inMs(-HOUR_MS) })).state).toBe("completed");
    await expect(
      fleet.client.submit({ task: "u", startAt: inMs(2 * HOUR_MS), deadline: inMs(HOUR_MS) }),
    ).rejects.toThrow(/^startAt: is not before/);
  });

  test("obeys a paused space, and a retry keeps it", async () => {
    const fleet = await start();
    await fleet.worker();
    await fleet.client.spaces.put("default", { paused: true });
    await fleet.waitingFor((await fleet.client.submit({ task: "soon", startAt: inMs(50) })).runRef, "space");
    const startAt = inMs(HOUR_MS);
    const { runRef } = await fleet.client.cancel(
      (await fleet.client.submit({ task: "later", startAt })).runRef,
    );
    expect((await fleet.client.retry(runRef)).waitingFor).toEqual({ kind: "timer", until: startAt });
  });

  test("does not hold up its conversation, which it joins when its time comes", async () => {
    const fleet = await start({ script: () => "noted" });
    await fleet.worker();
    const chat = { sessionId: "chat" };
    const tomorrow = await fleet.client.submit({ task: "tomorrow", startAt: inMs(HOUR_MS), ...chat });
    const soon = await fleet.client.submit({ task: "soon", startAt: inMs(1000), ...chat });
    await fleet.run({ task: "now", ...chat });
    await fleet.client.wait(soon.runRef);
    expect(
      (await fleet.client.sessions.get("chat")).messages.flatMap(({ role, content }) =>
        role === "user" ? content[0].text : [],
      ),
    ).toEqual(["now", "soon"]);

    await expect(fleet.client.sessions.delete("chat")).rejects.toMatchObject({ code: "CONFLICT" });
    await fleet.client.cancel(tomorrow.runRef);
    await fleet.client.sessions.delete("chat");
    expect(await fleet.redis.client.keys(`${fleet.store.prefix}:*:session:*`)).toEqual([]);
  });

  test("one space's runs that are due at once take turns with another's", async () => {
    const fleet = await start({ script: () => "done" });
    const startAt = inMs(500);
    await fleet.client.submitBulk(
      Array.from({ length: 30 }, (_, at) => ({
        task: `crowd ${at}`,
        space: "crowd",
        priority: "normal",
        startAt,
      })),
    );
    await fleet.worker({ pool: "reconciles" });
    await until(async () => (await fleet.client.scale()).demand === 30);
    const { runRef } = await fleet.client.submit({ task: "quiet" });
    await fleet.worker({ concurrency: 1 });
    await fleet.client.wait(runRef);
    expect(fleet.api.requests.findIndex(({ task }) => task === "quiet")).toBeLessThan(5);
  });
});
