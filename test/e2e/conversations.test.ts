import { fault, inOrder, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { latch, untilAborted } from "../support/fleet.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { startHttpApi } from "../support/http-api.js";
import { until } from "../support/until.js";

const startFleet = await fleetsOnOneRedis();
const sessionId = "chat";
const blocksOf = ({ messages }) => messages.flatMap(({ content }) => content);
const textsOf = (holder) => blocksOf(holder).flatMap(({ text }) => text ?? []);
const thoughtsIn = (holder) => blocksOf(holder).filter(({ type }) => type === "thinking").length;
const latestTask = ({ body }) =>
  textsOf({ messages: body.messages.filter(({ role }) => role === "user") }).at(-1);
const echo = (request) => `re ${latestTask(request).slice(0, 20)}`;

/** The simulated API rejects stale thinking and dangling calls, so a run that completes had a valid history. */
async function start(options = {}) {
  const fleet = await startFleet({ script: echo, ...options });
  async function say(task, request = {}) {
    const run = await fleet.run({ task, sessionId, ...request });
    expect(run.error).toBeUndefined();
    return fleet.api.requests.at(-1).body;
  }
  return { ...fleet, say };
}

test("a session's runs go one at a time, in order, each seeing those before it", async () => {
  const first = latch();
  const fleet = await start({ script: inOrder(reply.text("re one", { hold: first.opened }), echo) });
  const { client } = fleet;
  await fleet.worker();
  const runs = [];
  for (const task of ["one", "two", "never", "three"]) {
    runs.push(await client.submit({ task, sessionId, priority: task === "three" ? "high" : "low" }));
  }
  await fleet.api.waitFor(() => true);
  expect(runs.slice(1).map(({ waitingFor }) => waitingFor.kind)).toEqual(Array(3).fill("session"));
  expect(textsOf(await fleet.say("other tenant", { space: "b" }))).toEqual(["other tenant"]);
  await client.cancel(runs[2].runRef);
  first.open();
  await client.wait(runs[3].runRef);

  const sent = await fleet.say("three");
  expect(textsOf(sent)).toEqual(["one", "re one", "two", "re two", "three", "re three", "three"]);
  expect(thoughtsIn(sent)).toBe(3);
  expect(textsOf(await client.messages(runs[1].runRef))).toEqual(["two", "re two"]);
});

test("after a cancel amid three parallel tools, every call has its result and none runs again", async () => {
  const fleet = await start({
    tools: { a: {}, stuck: { execute: untilAborted }, c: {} },
    script: [reply.toolCalls([{ name: "a" }, { name: "stuck" }, { name: "c" }]), echo],
  });
  await fleet.worker();
  const { runRef } = await fleet.client.submit({ task: "work", sessionId });
  await until(() => fleet.effects.length === 3);
  await fleet.client.cancel(runRef);

  expect(thoughtsIn(await fleet.say("what happened?"))).toBe(1);
  expect(fleet.api.requests[1].toolResults).toMatchObject([
    { text: "ok" },
    { isError: true, text: expect.stringContaining("may or may not") },
    { text: "ok" },
  ]);
  expect(fleet.effects).toHaveLength(3);
});

test("a run whose worker is killed resumes with the same history, and the next one follows it", async () => {
  const fleet = await start({ script: inOrder(echo, fault.stall(), echo) });
  const doomed = await fleet.spawnWorker();
  await fleet.say("one");
  await fleet.client.submit({ task: "two", sessionId });
  await until(() => fleet.api.requests[1]?.status);
  doomed.kill("SIGKILL");
  await fleet.worker({ leaseMs: 3000 });

  const sent = await fleet.say("three");
  expect(fleet.api.requests[2].body).toEqual(fleet.api.requests[1].body);
  expect([textsOf(sent).length, thoughtsIn(sent)]).toEqual([5, 2]);
});

test("a change of tools, system prompt or model leaves out earlier thinking from then on", async () => {
  const fleet = await start({ tools: { a: {}, b: {} }, script: inOrder(reply.toolCall("a"), echo) });
  await fleet.worker();
  const thoughts = [];
  const changes = [
    {},
    {},
    { tools: ["b"] },
    { tools: ["b"] },
    {},
    { system: "Be terse" },
    { model: "claude-opus-5-6" },
  ];
  for (const change of changes) thoughts.push(thoughtsIn(await fleet.say("go", change)));
  expect(thoughts).toEqual([1, 2, 0, 1, 0, 0, 0]);
});

test.each([
  ["at once", [], ["one", "work", "re work", "next"]],
  ["after the conversation went on", ["between"], ["one", "between", "work", "re work", "next"]],
])("a run retried %s takes its predecessor's place", async (_, between, expected) => {
  const fleet = await start({
    tools: { look: {} },
    script: inOrder(echo, reply.toolCall("look"), fault.http(500), echo),
  });
  await fleet.worker();
  await fleet.say("one");
  const failed = await fleet.run({ task: "work", sessionId, limits: { maxAttempts: 1 } });
  for (const task of between) await fleet.say(task);
  const retried = await fleet.client.wait((await fleet.client.retry(failed.runRef)).runRef);

  expect(retried.result).toBe("re work");
  expect(textsOf(await fleet.say("next")).filter((text) => !/re (one|between)/.test(text))).toEqual(expected);
  expect(fleet.effects).toHaveLength(1);
});

test("deleting a run takes it out of the conversation, even under a parked successor", async () => {
  const fleet = await start({
    tools: { refund: { needsApproval: true } },
    script: inOrder(echo, reply.toolCall("refund"), echo),
  });
  const { client } = fleet;
  await fleet.worker();
  const secret = await fleet.run({ task: "secret", sessionId });
  const { runRef } = await client.submit({ task: "two", sessionId });
  const { waitingFor } = await fleet.waitingFor(runRef, "approval");
  await client.delete(secret.runRef);
  await client.decide(runRef, waitingFor.calls[0].callId, { decision: "approve" });
  expect(textsOf(await fleet.say("three"))).toEqual(["two", "re two", "three"]);
});

test("a file or an image that the provider rejects does not fail the runs after it", async () => {
  const data = Buffer.from("GIF89a\x01\0\x01\0, and then nonsense").toString("base64");
  const fleet = await start({
    tools: { photo: { execute: () => ({ content: [{ type: "image", data }] }) } },
    script(request) {
      if (JSON.stringify(request.body).includes(data)) return fault.http(400, { message: "Bad data" });
      return latestTask(request) === "shoot" ? reply.toolCall("photo") : echo(request);
    },
  });
  await fleet.worker();
  await fleet.say("one");
  const attachments = [{ name: "a.gif", mediaType: "image/gif", data }];
  expect((await fleet.run({ task: "see", sessionId, attachments })).errorCode).toBe("INVALID_INPUT");
  expect(textsOf(await fleet.client.sessions.get(sessionId))).toEqual(["one", "re one"]);
  expect((await fleet.run({ task: "shoot", sessionId })).errorCode).toBe("INVALID_INPUT");
  expect(textsOf(await fleet.say("two"))).toEqual(["one", "re one", "shoot", "two"]);
});

async function storedBytes({ redis: { client }, store }) {
  const keys = await client.keys(`${store.prefix}:*`);
  const content = keys.filter((key) => /:(journal|request|files|session):/.test(key));
  const sizes = await Promise.all(content.map((key) => client.memory("USAGE", key, "SAMPLES", 0)));
  return sizes.reduce((sum, size) => sum + size, 0);
}

test("storage grows in step with the conversation", async () => {
  const fleet = await start();
  await fleet.worker();
  const sizes = [];
  for (let runs = 1; runs <= 30; runs++) {
    await fleet.say("x".repeat(2000));
    if (runs % 15 === 0) sizes.push(await storedBytes(fleet));
  }
  expect(sizes[1] / sizes[0]).toBeCloseTo(2, 1);
});

test("with compaction off, past maxSessionBytes the oldest runs go, and what stays outlives its runs' retention", async () => {
  const fleet = await start({ config: { maxSessionBytes: 10_000, compaction: false } });
  const { client, api } = fleet;
  await client.spaces.put("default", { retentionMs: 1000 });
  for (let run = 0; run < 20; run++) await client.submit({ task: `${run} ${"x".repeat(1000)}`, sessionId });
  await fleet.worker();
  await until(async () => (await client.list()).runs.length === 0);
  expect(api.requests.map(({ status }) => status)).toEqual(Array(20).fill(200));
  const sizes = api.requests.map(({ body }) => JSON.stringify(body.messages.slice(0, -1)).length);
  expect(Math.max(...sizes)).toBeLessThan(10_000);

  await client.spaces.put("default", {});
  const tasks = textsOf(await fleet.say("last")).filter((text) => /^\d/.test(text));
  expect(tasks.map((task) => Number.parseInt(task, 10))).toEqual([...Array(20).keys()].slice(-tasks.length));
  expect(tasks.length).toBeGreaterThan(2);
  expect(await storedBytes(fleet)).toBeLessThan(25_000);
});

test("a conversation is exported, imported elsewhere and continued, and erased with its runs", async () => {
  const fleet = await start({ tools: { look: {} }, script: inOrder(reply.toolCall("look"), echo) });
  const { call } = await startHttpApi(fleet.store);
  await fleet.worker();
  await fleet.say("one");
  const { body: json } = await call("GET /v1/sessions/chat");
  expect((await call("GET /v1/sessions/chat?space=b")).status).toBe(404);
  expect((await call("PUT /v1/sessions/chat?space=b", { json })).status).toBe(200);

  const sent = await fleet.say("two", { space: "b" });
  expect(blocksOf(sent).slice(0, -1)).toEqual(blocksOf(json).filter(({ type }) => type !== "thinking"));
  expect(thoughtsIn(await fleet.say("three", { space: "b" }))).toBe(1);

  for (const space of ["default", "b"]) {
    expect((await call(`DELETE /v1/sessions/chat?space=${space}`)).status).toBe(204);
    expect((await call(`DELETE /v1/sessions/chat?space=${space}`)).status).toBe(404);
  }
  expect((await fleet.client.list()).runs).toEqual([]);
  expect(await storedBytes(fleet)).toBe(0);
});

test("a transcript saved from the SDK, with breakpoints and an unanswered call, is continued", async () => {
  const fleet = await start();
  const cached = { type: "text", text: "hi", cache_control: { type: "ephemeral" } };
  const call = (id) => ({ role: "assistant", content: [{ type: "tool_use", id, name: "gone", input: {} }] });
  const result = { role: "user", content: [{ type: "tool_result", tool_use_id: "a", content: [cached] }] };
  const messages = [{ role: "user", content: Array(5).fill(cached) }, call("a"), result, call("b")];
  await fleet.client.sessions.put(sessionId, { messages });
  await fleet.worker();
  await fleet.say("go on");
  expect(fleet.api.requests[0].toolResults).toMatchObject([{ toolUseId: "b", isError: true }]);
});

test("a bad import, or a change under a live run, is refused and leaves the conversation as it was", async () => {
  const { client } = await start();
  const hi = { role: "user", content: "hi" };
  const block = (role, content) => ({ role, content: [content] });
  const use = block("assistant", { type: "tool_use", id: "a", name: "n", input: {} });
  const stored = await client.sessions.put(sessionId, { messages: [hi] });
  const cases = [
    [[], "messages"],
    [[{ role: "assistant", content: "hi" }], "messages[0] must be a user message"],
    [[hi, use, hi], 'messages[2] must begin with a tool_result for "a"'],
    [[block("user", { type: "tool_result", tool_use_id: "a" })], "answers no tool_use"],
    [[hi, block("assistant", { type: "tool_use", id: "a", name: "n", input: null })], "messages[1]"],
    [[block("user", { type: "text", text: " " })], "blank text"],
    [[block("assistant", { type: "thinking", thinking: "" })], "only thinking"],
  ];
  for (const [messages, named] of cases) {
    await expect(client.sessions.put(sessionId, { messages })).rejects.toThrow(named);
  }
  await client.submit({ task: "t", sessionId });
  await expect(client.sessions.put(sessionId, { messages: [hi, hi] })).rejects.toThrow("live run");
  await expect(client.sessions.delete(sessionId)).rejects.toThrow("live run");
  expect(await client.sessions.get(sessionId)).toEqual(stored);
});
