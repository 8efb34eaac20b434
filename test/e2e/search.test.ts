import { fault, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { allRefs } from "../support/archive.js";
import { startFleet as startOwnFleet } from "../support/fleet.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { until } from "../support/until.js";

const startFleet = await fleetsOnOneRedis();
const KEY = `k1:${Buffer.alloc(32, 1).toString("base64")}`;
const refsOf = (...runs) => runs.map(({ runRef }) => runRef);

test.each([
  ["in the clear", {}],
  ["encrypted, on three shards", { encryptionKeys: KEY, shards: 3 }],
])("runs are found by tag, user, agent, error and time, %s", async (_, store) => {
  const { client, run, worker } = await startFleet({
    store,
    config: { agents: [{ name: "triage" }] },
    script: ({ task }) => (task === "bad" ? fault.http(400) : "Done"),
  });
  await worker();
  const a = await run({ task: "a", userId: "ann", tags: { order: "1234", shop: "x" }, space: "one" });
  const b = await run({ task: "bad", userId: "bob", tags: { order: "1234" }, space: "two" });
  const c = await run({ agent: "triage", task: "c", userId: "ann", tags: { order: "12", shop: "x" } });
  const cases = [
    [{ tag: "order:1234" }, b, a],
    [{ tag: ["shop:x", "order:1234"] }, a],
    [{ tag: "order:123" }],
    [{ tag: "order:1234", space: "two" }, b],
    [{ userId: "ann" }, c, a],
    [{ userId: "ann", agent: "triage" }, c],
    [{ errorCode: b.errorCode }, b],
    [{ tag: "order:1234", state: "completed" }, a],
    [{ since: b.submittedAt }, c, b],
    [{ since: new Date(b.submittedAt), until: b.submittedAt }, b],
    [{ until: c.submittedAt.slice(0, 10), tag: "shop:x" }, c, a],
    [{ until: "2001-01-01" }],
  ];
  for (const [query, ...found] of cases)
    expect(await allRefs(client, { ...query, limit: 1 }), JSON.stringify(query)).toEqual(refsOf(...found));
});

test("tags are not hashed, a hit adds its own, and a retry keeps them", async () => {
  const { client, run, worker } = await startFleet({ script: fault.http(400) });
  await worker();
  const { runRef } = await run({ task: "t", tags: { order: "1" }, reuse: "any" });
  const hit = await client.submit({ task: "t", tags: { order: "2", shop: "x" }, reuse: "any" });
  expect(hit).toMatchObject({ runRef, tags: { order: "1", shop: "x" }, otherTags: ["order:2"] });
  const retried = await client.retry(runRef);
  for (const tag of ["order:1", "order:2", "shop:x"])
    expect(await allRefs(client, { tag })).toEqual([retried.runRef, runRef]);
});

test("a tag is data, whatever it holds, and a bad one is refused by name", async () => {
  const { client } = await startFleet();
  const tags = JSON.parse(`{"__proto__": "*", "a b": "x:y,{z}", "a": "b x:y", "é": "'; --"}`);
  const { runRef } = await client.submit({ task: "t", tags });
  await client.submit({ task: "other", tags: { a: "b" } });
  expect(Object.entries((await client.get(runRef)).tags).sort()).toEqual(Object.entries(tags).sort());
  for (const tag of Object.entries(tags))
    expect(await allRefs(client, { tag: tag.join(":") })).toEqual([runRef]);

  const eleven = Object.fromEntries(Array.from({ length: 11 }, (_, at) => [at, "v"]));
  for (const bad of [{ order: 1234 }, { "a:b": "c" }, { a: "" }, { a: "\0" }, ["a"], eleven])
    await expect(client.submit({ task: "t", tags: bad })).rejects.toThrow(/^tags: /);
  await expect(client.list({ tag: "order" })).rejects.toThrow(/name:value/);
  await expect(client.list({ since: "yesterday" })).rejects.toThrow(/^since: /);
});

test("a search reads its index, and not the runs that do not match", async () => {
  const { client, redis } = await startOwnFleet();
  const { runRef } = await client.submit({ task: "t", userId: "ann", tags: { order: "1234", shop: "x" } });
  await client.submitBulk(Array.from({ length: 600 }, (_, at) => ({ task: `${at}`, tags: { shop: "x" } })));
  for (const query of [{ tag: ["shop:x", "order:1234"] }, { userId: "ann", state: "queued" }]) {
    await redis.client.config("RESETSTAT");
    expect(await client.list(query)).toEqual({ runs: [expect.objectContaining({ runRef })] });
    const calls = (await redis.client.info("commandstats")).matchAll(/:calls=(\d+)/g);
    expect([...calls].reduce((sum, [, count]) => sum + Number(count), 0)).toBeLessThan(60);
  }
});

test("conversations are listed by last use, and expire only when idle", async () => {
  const { client, run, worker, waitingFor } = await startFleet({
    tools: { pay: { needsApproval: true } },
    script: ({ task }) => (task === "pay" ? reply.toolCall("pay") : "Done"),
  });
  await worker();
  const first = await run({ task: "one", sessionId: "a", userId: "ann" });
  await client.sessions.put("b", { messages: [{ role: "user", content: "Hi" }], userId: "bob" });
  await run({ task: "two", sessionId: "a", userId: "ann" });
  await run({ task: "elsewhere", sessionId: "a", space: "other" });
  await waitingFor((await client.submit({ task: "pay", sessionId: "c" })).runRef, "approval");
  const page = await client.sessions.list({ limit: 2 });
  expect(page.sessions).toMatchObject([
    { sessionId: "c", runs: 0, liveRuns: 1 },
    { sessionId: "a", runs: 2, liveRuns: 0, userId: "ann", task: "two" },
  ]);
  expect(await client.sessions.list({ cursor: page.nextCursor })).toMatchObject({
    sessions: [{ sessionId: "b" }],
  });
  expect((await client.sessions.list({ userId: "bob" })).sessions).toMatchObject([{ sessionId: "b" }]);

  await client.spaces.put("default", { sessionRetentionMs: 1 });
  await until(async () => (await client.sessions.list()).sessions.length === 1);
  expect((await client.sessions.list()).sessions).toMatchObject([{ sessionId: "c" }]);
  await expect(client.sessions.get("a")).rejects.toMatchObject({ code: "NOT_FOUND" });
  expect((await client.get(first.runRef)).result).toBe("Done");
  expect((await client.sessions.get("a", { space: "other" })).messages).toHaveLength(2);
});

test("without an archive, usage by user says what it needs", async () => {
  const { client } = await startFleet();
  await expect(client.usage({ groupBy: "userId" })).rejects.toThrow(/RUNLEASE_ARCHIVE_URL/);
});
