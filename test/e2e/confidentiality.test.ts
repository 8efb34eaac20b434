import { fault, inOrder, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { latch, untilAborted } from "../support/fleet.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { startHttpApi } from "../support/http-api.js";
import { until } from "../support/until.js";

const start = await fleetsOnOneRedis();
const tools = {
  orders: { label: ["sales"], execute: () => "ORDERS" },
  salaries: { label: ["hr"], execute: () => "SALARIES" },
};
const both = reply.toolCalls([{ name: "orders" }, { name: "salaries" }]);
const withheld = { text: expect.stringContaining("withheld") };

test("data that does not fit the run's or the space's ceiling is refused at submission, and nothing is stored", async () => {
  const { client, store } = await start();
  const { call } = await startHttpApi(store);
  await client.spaces.put("strict", { maxConfidentiality: ["sales"] });
  await client.sessions.put("chat", { messages: [{ role: "user", content: "hi" }], label: ["hr"] });
  const pay = { inputs: { pay: 1 }, inputLabels: { pay: ["hr"] } };
  const scan = { name: "scan", mediaType: "image/png", url: "https://example.com/a.png", label: ["hr"] };
  const cases = [
    [{ ...pay, maxConfidentiality: [] }, 403, `input "pay" does not fit the request's`],
    [{ ...pay, maxConfidentiality: ["hr"], space: "strict" }, 403, "the space's"],
    [{ attachments: [scan], space: "strict" }, 403, 'attachment "scan"'],
    [{ sessionId: "chat", maxConfidentiality: ["sales"] }, 403, 'session "chat"'],
    [{ maxConfidentiality: "hr" }, 400, "maxConfidentiality"],
    [{ ...pay, inputLabels: { pay: [{ anyOf: [] }] } }, 400, "inputLabels.pay"],
    [{ ...pay, inputLabels: { pey: ["hr"] } }, 400, "pey"],
  ];
  for (const [request, status, named] of cases) {
    const error = {
      code: status === 403 ? "REFUSED" : "INVALID_INPUT",
      message: expect.stringContaining(named),
    };
    expect(await call("POST /v1/runs", { json: { task: "t", ...request } })).toMatchObject({
      status,
      body: { error },
    });
  }
  expect((await client.list()).runs).toEqual([]);
});

test.each([
  ["run", { maxConfidentiality: ["sales", "eu"] }],
  ["space", { space: "strict" }],
])("a tool's result above the %s's ceiling reaches neither the journal nor the model", async (_, request) => {
  const fleet = await start({ tools, script: [both, "done"] });
  await fleet.client.spaces.put("strict", { maxConfidentiality: ["sales", "eu"] });
  await fleet.worker();
  const label = [{ anyOf: ["eu", "us"] }];
  const done = await fleet.run({ task: "t", inputs: { a: 1 }, inputLabels: { a: label }, ...request });

  expect(done).toMatchObject({ state: "completed", resultLabel: [...label, "sales"] });
  expect(fleet.api.requests[1].toolResults).toMatchObject([{ text: "ORDERS" }, withheld]);
  expect(JSON.stringify(await fleet.client.journal(done.runRef))).not.toContain("SALARIES");
});

test("a result that a person supplies for an interrupted call has its tool's label", async () => {
  const fleet = await start({
    tools: { salaries: { label: ["hr"], execute: untilAborted } },
    script: [reply.toolCalls([{ name: "salaries", id: "c" }]), "done"],
  });
  const first = await fleet.worker();
  const { runRef } = await fleet.client.submit({ task: "t", maxConfidentiality: [] });
  await until(() => fleet.effects.length);
  await first.close();
  await fleet.worker();
  await fleet.waitingFor(runRef, "tool-outcome");
  await fleet.client.decide(runRef, "c", { decision: "resolve", result: "SALARIES" });
  await fleet.client.wait(runRef);
  expect(fleet.api.requests[1].toolResults).toMatchObject([withheld]);
});

test("lowering the space's ceiling refuses a running run's result and a queued run's inputs", async () => {
  const answer = latch();
  const fleet = await start({ tools, script: [both, reply.text("SALARIES", { hold: answer.opened })] });
  const { client } = fleet;
  await fleet.worker({ concurrency: 1 });
  const running = await client.submit({ task: "running" });
  await fleet.api.waitFor(({ turn }) => turn === 2);
  const queued = await client.submit({ task: "queued", inputs: { a: 1 }, inputLabels: { a: ["hr"] } });
  await client.spaces.put("default", { maxConfidentiality: ["sales"] });
  answer.open();

  for (const { runRef } of [running, queued]) {
    const ended = await client.wait(runRef);
    expect(ended).toMatchObject({ state: "refused", errorCode: "REFUSED" });
    expect(JSON.stringify(ended)).not.toContain("SALARIES");
  }
  expect(fleet.api.requests).toHaveLength(2);
});

test("a child has its parent's ceiling and what its parent had seen, and its label comes back", async () => {
  const spawn = reply.toolCall("spawn_agent", { task: "child" });
  const fleet = await start({ tools, script: [({ task }) => (task === "child" ? both : spawn), "done"] });
  await fleet.worker();
  const done = await fleet.run({
    task: "parent",
    tools: ["spawn_agent", "orders", "salaries"],
    inputs: { a: 1 },
    inputLabels: { a: ["eu"] },
    maxConfidentiality: ["eu", "sales"],
  });
  const [child] = (await fleet.client.list({ parentRef: done.runRef })).runs;
  expect(child).toMatchObject({ maxConfidentiality: ["eu", "sales"], resultLabel: ["eu", "sales"] });
  expect(fleet.api.requests[2].toolResults).toMatchObject([{ text: "ORDERS" }, withheld]);
  expect(done.resultLabel).toEqual(["eu", "sales"]);
});

test("a conversation keeps the label of all it has seen, also from runs and retries that were waiting", async () => {
  const turn = latch();
  const salaries = reply.toolCall("salaries", {}, { hold: turn.opened });
  const fleet = await start({ tools, script: inOrder(fault.http(500), salaries, "done") });
  const { client } = fleet;
  await fleet.worker();
  const low = { sessionId: "chat", maxConfidentiality: [] };
  const failed = await fleet.run({ task: "fails", ...low, limits: { maxAttempts: 1 } });
  await client.submit({ task: "reads", sessionId: "chat" });
  const waiting = [await client.submit({ task: "waits", ...low }), await client.retry(failed.runRef)];
  turn.open();

  for (const { runRef } of waiting) expect((await client.wait(runRef)).state).toBe("refused");
  expect(fleet.api.requests).toHaveLength(3);
  expect((await client.sessions.get("chat")).label).toEqual(["hr"]);
  expect((await fleet.run({ task: "later", sessionId: "chat" })).resultLabel).toEqual(["hr"]);
});
