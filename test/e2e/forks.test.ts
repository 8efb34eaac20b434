import { fault, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { latch, untilAborted } from "../support/fleet.js";
import { collect, fleetsOnOneRedis } from "../support/fleets.js";
import { until } from "../support/until.js";

const startFleet = await fleetsOnOneRedis();
const OTHER_MODEL = "claude-haiku-4-5";
const says = ({ body }, word: string) => JSON.stringify(body.system ?? "").includes(word);
const told = ({ toolResults }) => toolResults.map(({ text }) => text).join();

/** Looks, refunds and answers. A fork's system prompt changes what it refunds. */
function script(request) {
  const { exchangeTurn } = request;
  if (exchangeTurn === 1) return reply.toolCall("look", { order: 1 });
  if (exchangeTurn === 2)
    return reply.toolCall("refund", { order: 1, cents: says(request, "GENEROUS") ? 900 : 500 });
  if (exchangeTurn === 3 && says(request, "TWICE")) return reply.toolCall("refund", { cents: 500, order: 1 });
  return told(request);
}

async function start(options = {}) {
  let receipts = 0;
  const fleet = await startFleet({
    script,
    tools: { look: {}, refund: { execute: () => `receipt ${++receipts}` } },
    ...options,
  });
  await fleet.worker();
  const { client } = fleet;
  return {
    ...fleet,
    forked: async ({ runRef }, how) => client.wait((await client.fork(runRef, how)).runRef),
    async asked({ runRef }, how) {
      const fork = await fleet.waitingFor((await client.fork(runRef, how)).runRef, "approval");
      const [call] = fork.waitingFor.calls;
      const decide = async (decision) => {
        await client.decide(fork.runRef, call.callId, { decision });
        return client.wait(fork.runRef);
      };
      return { fork, call, decide };
    },
  };
}

test.each([1, 2, 3])("a fork at turn %i pays from there on, and runs no tool", async (atTurn) => {
  const { client, run, forked, effects, api } = await start();
  const request = { task: "t", tags: { order: "1" }, userId: "ann", group: "g" };
  const original = await run(request);
  const fork = await forked(original, { atTurn, system: "Be brief" });
  expect(fork).toMatchObject({
    forkOf: original.runRef,
    result: "receipt 1",
    tags: request.tags,
    userId: "ann",
  });
  expect(effects.map(({ name }) => name)).toEqual(["look", "refund"]);
  const calls = api.requests.slice(3);
  expect(calls.map((call) => [call.turn, says(call, "Be brief")])).toEqual(
    [1, 2, 3].slice(atTurn - 1).map((turn) => [turn, true]),
  );
  expect(fork.usage.outputTokens).toBe(calls.reduce((sum, { usage }) => sum + usage.output, 0));
  expect((await collect(client.events(fork.runRef))).at(-1).event.kind).toBe("Terminal");

  expect((await client.fork(original.runRef, { atTurn, system: "Be brief" })).runRef).toBe(fork.runRef);
  expect(await client.submit(request)).toEqual(original);
  expect((await client.groups.get("g")).counts.completed).toBe(1);
});

test.each([
  ["with other arguments", "GENEROUS", 900],
  ["a second time", "TWICE", 500],
])("a call %s waits for a person", async (_, system, cents) => {
  const { run, asked, effects } = await start();
  const original = await run({ task: "t" });
  const denied = await asked(original, { atTurn: 1, system });
  expect(denied.call).toMatchObject({ name: "refund", arguments: { cents } });
  await denied.decide("deny");
  expect(effects).toHaveLength(2);

  const approved = await asked(original, { atTurn: 1, system, dedupeKey: "again" });
  expect((await approved.decide("approve")).result).toBe("receipt 2");
  expect(new Set(effects.map(({ idempotencyKey }) => idempotencyKey)).size).toBe(3);
});

test("a retry of a fork still asks, also a fresh one", async () => {
  const { client, run, asked, effects, waitingFor } = await start();
  const { fork } = await asked(await run({ task: "t" }), { atTurn: 1, system: "GENEROUS" });
  let { runRef } = fork;
  for (const fresh of [false, true]) {
    await client.cancel(runRef);
    await client.wait(runRef);
    ({ runRef } = await client.retry(runRef, { fresh }));
    expect((await waitingFor(runRef, "approval")).forkOf).toBe(fork.forkOf);
  }
  expect(effects).toHaveLength(2);
});

test("a live fork needs a dedupeKey, and runs its tools once for each", async () => {
  const { run, forked, effects } = await start();
  const original = await run({ task: "t" });
  const live = { atTurn: 2, toolMode: "live" };
  await expect(forked(original, live)).rejects.toThrow(/^dedupeKey: /);
  for (const _ of [1, 2])
    expect((await forked(original, { ...live, dedupeKey: "k" })).result).toBe("receipt 2");
  expect(effects.map(({ name }) => name)).toEqual(["look", "refund", "refund"]);
  await expect(forked(original, { atTurn: 4 })).rejects.toThrow("atTurn: must be from 1 to 3");
  await expect(forked(original, { atTurn: 0 })).rejects.toThrow("atTurn: counts from 1");
});

test("a call of unknown outcome needs a person in both modes", async () => {
  const { client, asked, effects } = await start({ tools: { look: {}, refund: { execute: untilAborted } } });
  const original = await client.submit({ task: "t" });
  await until(() => effects.length === 2);
  await client.cancel(original.runRef);
  await client.wait(original.runRef);
  for (const toolMode of ["recorded", "live"])
    expect((await asked(original, { atTurn: 2, toolMode, dedupeKey: "k" })).call.name).toBe("refund");
  expect(effects).toHaveLength(2);
});

test("a sub-agent's result is recorded, and a new sub-agent's calls need a person too", async () => {
  const { client, run, forked, asked, effects } = await start({
    script(request) {
      if (request.toolResults.length > 0) return told(request);
      if (request.task !== "t") return reply.toolCall("refund");
      return reply.toolCall("spawn_agent", { task: says(request, "NEW") ? "new job" : "job" });
    },
  });
  const original = await run({ task: "t", tools: ["spawn_agent", "refund"] });
  expect((await forked(original, { atTurn: 1 })).result).toBe(original.result);

  const { fork, call } = await asked(original, { atTurn: 1, system: "NEW" });
  await client.decide(fork.runRef, call.callId, { decision: "approve" });
  await until(async () => (await client.approvals()).approvals[0]?.name === "refund");
  expect(effects).toHaveLength(1);
});

test("a fork sees the conversation as its original did, and leaves it alone", async () => {
  const { client, run, forked, api } = await start({ script: ({ task }) => `Heard ${task}` });
  const runs = [];
  for (const task of ["one", "two", "three"]) runs.push(await run({ task, sessionId: "s" }));
  const before = await client.sessions.get("s");
  const fork = await forked(runs[1], { atTurn: 1, model: OTHER_MODEL });
  const textsOf = ({ body }) => body.messages.map(({ content }) => content.at(-1).text);
  expect(textsOf(api.requests[3])).toEqual(textsOf(api.requests[1]));
  expect([fork.model, fork.sessionId, fork.fork.lacksHistory]).toEqual([OTHER_MODEL, undefined, undefined]);
  expect(await client.sessions.get("s")).toEqual(before);

  await client.delete(runs[0].runRef);
  expect((await forked(runs[2], { atTurn: 1 })).fork.lacksHistory).toBe(true);
});

test("a fork keeps the labels of its turns and of recorded results", async () => {
  const { run, forked } = await start({ tools: { look: { label: ["secret"] }, refund: {} } });
  const original = await run({ task: "t" });
  expect(original.resultLabel).toEqual(["secret"]);
  for (const atTurn of [1, 3]) expect((await forked(original, { atTurn })).resultLabel).toEqual(["secret"]);
});

test("a fork takes up an agent's new version, with thinking that the provider accepts", async () => {
  const agent = { name: "clerk", tools: ["look", "refund"], system: "OLD" };
  const fleet = await start({
    config: { agents: [agent] },
    script: (request) =>
      request.turn === 1
        ? reply.toolCall("look", {}, { thinking: "Hm" })
        : says(request, "NEW")
          ? "new"
          : "old",
  });
  const original = await fleet.run({ agent: "clerk", task: "t" });
  await fleet.worker({ config: { agents: [{ ...agent, system: "NEW" }] } });
  expect((await fleet.forked(original, { atTurn: 2 })).result).toBe("old");
  const fork = await fleet.forked(original, { atTurn: 2, agentVersion: "current" });
  expect([fork.result, fork.agentVersion === original.agentVersion]).toEqual(["new", false]);
  const tried = await fleet.forked(original, { atTurn: 2, system: "TRY" });
  expect((await fleet.forked(tried, { atTurn: 2, agentVersion: "current" })).result).toBe("new");
  await fleet.forked(tried, { atTurn: 2 });
  expect(fleet.api.requests.filter(({ status }) => status !== 200)).toEqual([]);
});

test("a fork whose worker is killed goes on, and gets each recorded result once", async () => {
  const hold = latch();
  const fleet = await startFleet({
    tools: { look: {}, refund: {} },
    script: (request) =>
      says(request, "TWICE") && request.turn === 3
        ? reply.toolCall("refund", { order: 1, cents: 500 }, { hold: hold.opened })
        : script(request),
  });
  const first = await fleet.spawnWorker();
  const original = await fleet.run({ task: "t" });
  const { runRef } = await fleet.client.fork(original.runRef, { atTurn: 1, system: "TWICE" });
  await until(() => fleet.api.requests.length === 6);
  first.kill("SIGKILL");
  await first.exited;
  hold.open();
  await fleet.worker();
  await fleet.waitingFor(runRef, "approval");
  expect(fleet.effects).toHaveLength(2);
});

test("a retry goes on with another model, and the old record names it", async () => {
  const { client, run, effects, api } = await start({
    script: (request) =>
      request.turn === 3 && request.body.model !== OTHER_MODEL ? fault.http(400) : script(request),
  });
  const failed = await run({ task: "t" });
  const retried = await client.wait((await client.retry(failed.runRef, { model: OTHER_MODEL })).runRef);
  expect(retried).toMatchObject({ result: "receipt 1", model: OTHER_MODEL });
  expect([effects.length, api.requests.at(-1).turn]).toEqual([2, 3]);
  expect((await client.get(failed.runRef)).retriedAs).toBe(retried.runRef);
});

test("an expired conversation is rebuilt from its runs, without an earlier one of its name", async () => {
  const { client, run, forked, api } = await start({ script: "Done" });
  let last;
  for (const tasks of [["Ann's secret"], ["Bob's first", "Bob's second"]]) {
    await client.spaces.put("default", {});
    for (const task of tasks) last = await run({ task, sessionId: "s" });
    await client.spaces.put("default", { sessionRetentionMs: 1 });
    await until(async () => (await client.sessions.list()).sessions.length === 0);
  }
  expect((await forked(last, { atTurn: 1 })).fork.lacksHistory).toBeUndefined();
  expect(JSON.stringify(api.requests[3].body.messages).match(/(Ann|Bob)'s \w+/g)).toEqual([
    "Bob's first",
    "Bob's second",
  ]);
});

test("a recorded result is only for exactly its arguments", async () => {
  const { run, asked } = await start({
    script: (request) =>
      request.turn > 1
        ? "Done"
        : reply.toolCall("refund", { to: { [says(request, "NEW") ? "李四" : "张三"]: 5 } }),
  });
  const { call } = await asked(await run({ task: "t" }), { atTurn: 1, system: "NEW" });
  expect(call.arguments).toEqual({ to: { 李四: 5 } });
});

test("a fork leaves a live original its deferred call", async () => {
  const started = latch();
  const { client, forked, effects, waitingFor } = await start({
    tools: { look: {}, refund: { deferred: true, execute: (_, call) => started.open(call.completionToken) } },
  });
  const original = await waitingFor((await client.submit({ task: "t" })).runRef, "result");
  expect((await forked(original, { atTurn: 1 })).result).toContain("was not made");
  await client.complete(await started.opened, { result: "paid" });
  expect([(await client.wait(original.runRef)).result, effects.length]).toEqual(["paid", 2]);
});

test("a live fork asks before it repeats what a live sub-agent has in flight", async () => {
  const { client, effects } = await start({
    tools: { refund: { execute: untilAborted } },
    script: (request) =>
      request.task === "t"
        ? reply.toolCall("spawn_agent", { task: says(request, "NEW") ? "reworded" : "job" })
        : reply.toolCall("refund"),
  });
  const { runRef } = await client.submit({ task: "t", tools: ["spawn_agent", "refund"] });
  await until(() => effects.length === 1);
  await client.fork(runRef, { atTurn: 1, system: "NEW", toolMode: "live", dedupeKey: "k" });
  await until(async () => (await client.approvals()).approvals[0]?.name === "refund");
  expect(effects).toHaveLength(1);
});
