import { reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { startFleet } from "../support/fleet.js";
import { startHttpApi } from "../support/http-api.js";
import { until } from "../support/until.js";

// Each route is tried with such keys in api-access.test.ts. These are the ways round that a route's table cannot show.
const fleet = await startFleet({
  tools: { refund: { needsApproval: true } },
  config: {
    agents: [
      { name: "mine", task: "t", subAgents: ["helper"] },
      { name: "helper", tools: ["refund"] },
      { name: "theirs", task: "t" },
    ],
  },
  script: ({ task, exchangeTurn }) =>
    (exchangeTurn === 1 &&
      {
        delegate: reply.toolCall("spawn_agent", { agent: "helper", task: "pay" }),
        pay: reply.toolCall("refund"),
      }[task]) ||
    "done",
});
await fleet.worker();
const { client } = fleet;
const { call, open } = await startHttpApi({ ...fleet.store, adminKey: "the admin key of these tests" });
const inMs = (ms) => new Date(Date.now() + ms).toISOString();
const make = (settings, key?) =>
  call("POST /v1/keys", {
    json: { name: "k", scopes: ["read", "submit", "approve"], ...settings },
    ...(key && { key }),
  });
const { key } = (await make({ agents: ["mine", "unpublished"] })).body;
const submit = (json) => call("POST /v1/runs", { key, json: { agent: "mine", ...json } });
const refusal = (status, message) => ({
  status,
  body: { error: { message: expect.stringMatching(message) } },
});

test.each([
  [{ agent: undefined, task: "t" }, 403, /^agent: this key submits only to mine/],
  [{ agent: "theirs" }, 403, /^agent: /],
  [{ agent: { name: "theirs" } }, 403, /^agent: /],
  [{ model: "claude-opus-5-5" }, 403, /^model: /],
  [{ effort: "max" }, 403, /^effort: /],
  [{ pool: "default" }, 403, /^pool: /],
  [{ agentVersion: "abc" }, 403, /^agentVersion: /],
  [{ sessionId: "task:report" }, 403, /^sessionId: /],
  [{ tools: ["refund"] }, 400, /^tools: /],
  [{ agent: "unpublished" }, 400, /The agents are mine\. /],
])("it cannot submit %j, alone or in bulk", async (change, status, message) => {
  expect(await submit(change)).toMatchObject(refusal(status, message));
  const { results } = (
    await call("POST /v1/runs/bulk", {
      key,
      json: { runs: [{ agent: "mine", ...change }, { agent: "mine" }] },
    })
  ).body;
  expect(results).toMatchObject([
    { error: { message: expect.stringMatching(message) } },
    { runRef: expect.any(String) },
  ]);
});

test("it cannot start afresh a run for which someone else chose the model", async () => {
  const { runRef } = await fleet.run({ agent: "mine", model: "claude-opus-5-5" });
  expect(await call(`POST /v1/runs/${runRef}/retry`, { key, json: { fresh: true } })).toMatchObject(
    refusal(403, /^model: /),
  );
});

test("it reaches its runs' sub-agents, and not the same agent's other runs", async () => {
  const foreign = await client.submit({ agent: "helper", task: "pay" });
  const root = (await submit({ task: "delegate" })).body;
  await until(async () => (await client.approvals()).approvals.length === 2);
  const { approvals } = (await call("GET /v1/approvals", { key })).body;
  expect(approvals).toHaveLength(1);
  expect((await call(`GET /v1/runs/${approvals[0].runRef}`, { key })).body).toMatchObject({
    agent: "helper",
    parentRef: root.runRef,
  });
  expect((await call(`GET /v1/runs/${foreign.runRef}`, { key })).status).toBe(404);
});

describe("another's conversation", () => {
  test.each([
    ["an agent's", (sessionId) => fleet.run({ agent: "theirs", sessionId })],
    ["a plain run's", (sessionId) => fleet.run({ task: "t", sessionId })],
    ["a live run's", (sessionId) => client.submit({ task: "t", sessionId, pool: "nobody" })],
    [
      "one that starts later",
      (sessionId) => client.submit({ agent: "theirs", sessionId, startAt: inMs(3_600_000) }),
    ],
    [
      "an imported one",
      (sessionId) => client.sessions.put(sessionId, { messages: [{ role: "user", content: "secret" }] }),
    ],
  ])("cannot be joined: %s", async (sessionId, begin) => {
    await begin(sessionId);
    expect(await submit({ sessionId })).toMatchObject(refusal(403, /^sessionId: /));
    await client.tasks.put("joins", { request: { agent: "mine", sessionId }, sessionMode: "persistent" });
    expect(await call("POST /v1/tasks/joins/runs", { key })).toMatchObject(refusal(403, /^sessionId: /));
    await client.tasks.delete("joins");
  });

  test("is not shown to the model if it becomes one after the submission, nor by a retry", async () => {
    const { runRef } = (await submit({ task: "peek", sessionId: "shared", startAt: inMs(1500) })).body;
    await fleet.run({ task: "secret", sessionId: "shared" });
    expect((await client.wait(runRef)).state).toBe("refused");
    expect((await call(`POST /v1/runs/${runRef}/retry`, { key })).status).toBe(403);
    expect(fleet.api.requests.some(({ task }) => task === "peek")).toBe(false);
  });

  test("while its own goes on", async () => {
    for (const task of ["one", "two"])
      expect((await client.wait((await submit({ task, sessionId: "own" })).body.runRef)).state).toBe(
        "completed",
      );
  });
});

test("its list of tasks has a cursor only at its own", async () => {
  for (const id of ["a", "b", "c", "d"])
    await client.tasks.put(id, { request: { agent: "ac".includes(id) ? "mine" : "theirs" } });
  const page = async (query) => (await call(`GET /v1/tasks?limit=1${query}`, { key })).body;
  expect(await page("")).toMatchObject({ tasks: [{ id: "a" }], nextCursor: "a" });
  expect(await page("&cursor=a")).toEqual({ tasks: [expect.objectContaining({ id: "c" })] });
});

test("it cannot be admin, and a key cannot be made already expired, or outlast its maker", async () => {
  expect(await make({ agents: ["mine"], scopes: ["admin"] })).toMatchObject(refusal(400, /^scopes: /));
  expect(await make({ expiresAt: inMs(-1000) })).toMatchObject(refusal(400, /^expiresAt: is in the past/));
  const expiresAt = inMs(3_600_000);
  const maker = (await make({ scopes: ["admin"], expiresAt })).body.key;
  for (const settings of [{}, { expiresAt: inMs(7_200_000) }])
    expect(await make(settings, maker)).toMatchObject(refusal(403, /outlasts/));
  expect((await make({ expiresAt }, maker)).status).toBe(201);
});

test("a key that expires ends its open stream, says when it expired, and is listed until it is deleted", async () => {
  const { runRef } = await client.submit({ task: "stays", pool: "nobody" });
  const { body: made } = await make({ expiresAt: inMs(1500) });
  const stream = await open(`GET /v1/runs/${runRef}/stream`, { key: made.key });
  expect(stream.statusCode).toBe(200);
  await stream.body.text().catch(() => {});
  expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(made.expiresAt));
  expect(await call("GET /v1/caller", { key: made.key })).toMatchObject(
    refusal(401, `expired at ${made.expiresAt}`),
  );
  expect((await client.keys.list()).keys).toContainEqual(
    expect.objectContaining({ id: made.id, expiresAt: made.expiresAt }),
  );
  await client.keys.delete(made.id);
  expect((await client.keys.list()).keys.map(({ id }) => id)).not.toContain(made.id);
});
