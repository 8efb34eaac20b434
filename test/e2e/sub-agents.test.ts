import { createHash } from "node:crypto";
import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { latch, untilAborted } from "../support/fleet.js";
import { collect, fleetsOnOneRedis } from "../support/fleets.js";
import { holdWrite } from "../support/held-write.js";
import { startHttpApi } from "../support/http-api.js";
import { startRedisProxy } from "../support/redis-proxy.js";
import { until } from "../support/until.js";

const start = await fleetsOnOneRedis();
const spawn = (...children) =>
  reply.toolCalls(
    children.map((child) => ({
      name: "spawn_agent",
      input: typeof child === "string" ? { task: child } : child,
    })),
  );
/** A list of turns for each task. After its list, a run answers "<task> done". */
const byTask = (scripts) => (request) => scripts[request.task]?.[request.turn - 1] ?? `${request.task} done`;
const root = { task: "root", tools: ["spawn_agent"] };
const rootWith = (...tools) => ({ ...root, tools: [...root.tools, ...tools] });
const childrenOf = async ({ client }, parentRef) => (await client.list({ parentRef })).runs.reverse();
const told = ({ api }, task = "root") => api.requests.findLast((each) => each.task === task).toolResults;
const eventsOf = async ({ client }, runRef) =>
  (await collect<any>(client.events(runRef))).map(({ event }) => event);

function billed({ api }) {
  const { input, cacheRead, cacheWrite, output } = api.bill();
  return input + cacheRead + cacheWrite + output;
}

test("children run at once under a parked parent, inherit who is asking, and each gives a Session event", async () => {
  const lookups = latch();
  const callers = [];
  const execute = (_, { space, userId, context }) =>
    callers.push({ space, userId, context }) && lookups.opened;
  const usage = { input: 100, cacheRead: 20, cacheWrite: 3, output: 10 };
  const fleet = await start({
    tools: { look: { execute } },
    script: byTask({
      root: [spawn({ task: "a", inputs: { n: 1 }, resultSchema: { type: "array" } }, "b")],
      a: [reply.toolCalls([{ name: "look", id: "toolu_a" }], { usage }), reply.json([1], { usage })],
      b: [reply.toolCall("look")],
    }),
  });
  await fleet.worker({ concurrency: 2 });
  const caller = { space: "acme", userId: "u1", context: { tenant: 7 } };
  const { runRef } = await fleet.client.submit({ ...rootWith("look"), ...caller });
  await until(() => callers.length === 2);
  expect(await fleet.client.get(runRef)).toMatchObject({ state: "queued", waitingFor: { kind: "children" } });
  lookups.open("seen");

  const done = await fleet.client.wait(runRef);
  expect(done).toMatchObject({ result: "root done", modelTurns: 2, toolCalls: 2, attempts: 1 });
  expect(done).toMatchObject({
    usageCoverage: "including-descendants",
    usage: { totalTokens: billed(fleet) },
  });
  expect(told(fleet).map(({ text }) => text)).toEqual(["[1]", "b done"]);
  expect(callers).toEqual([caller, caller]);
  const [a] = await childrenOf(fleet, runRef);
  expect(a).toMatchObject({ parentRef: runRef, inputs: { n: 1 }, usageCoverage: "direct" });

  const events = await eventsOf(fleet, runRef);
  expect(events.map(({ kind }) => kind).join(" ")).toBe(
    "Route Turn ToolCall ToolCall Usage Session Session Turn Usage Terminal",
  );
  const { text } = await (await startHttpApi(fleet.store)).call(`GET /v1/runs/${a.runRef}/messages`);
  const [first, last] = [Date.parse(a.startedAt), Date.parse(a.finishedAt)];
  const tokens = {
    input_tokens: 200,
    output_tokens: 20,
    cache_read_input_tokens: 40,
    cache_creation_input_tokens: 6,
    cost_usd: a.usage.estimatedCostUsd,
  };
  expect(events).toContainEqual({
    kind: "Session",
    transcript_digest: createHash("sha256").update(text).digest("hex"),
    source: "runlease-journal/1",
    adapter: "anthropic",
    model: a.model,
    models: [{ name: a.model, ...tokens }],
    turns: 2,
    tokens_basis: "sum-of-requests",
    ...tokens,
    duration_ms: last - first,
    duration_api_ms: expect.any(Number),
    first_timestamp_ms: first,
    last_timestamp_ms: last,
    is_error: false,
    stop_reason: "Completed",
    tool_calls: [{ call_id: "toolu_a", name: "look", answered: true, error: false }],
    unk: 0,
  });
});

test("three levels of children complete in one slot, and in a space that allows one run", async () => {
  const fleet = await start({
    script: ({ task, turn }) => (turn === 1 && task.length < 7 ? spawn(`${task}l`, `${task}r`) : "done"),
  });
  await fleet.client.spaces.put("narrow", { maxConcurrent: 1 });
  await fleet.worker({ concurrency: 1 });
  const done = await fleet.run({ ...root, space: "narrow" });
  expect(done).toMatchObject({ state: "completed", usage: { totalTokens: billed(fleet) } });
  expect((await fleet.client.list({ state: "completed" })).runs).toHaveLength(15);

  await fleet.client.delete(done.runRef);
  expect((await fleet.client.list()).runs).toEqual([]);
});

test.each([
  ["maxTotalTokens", 30_000, (usage) => usage.totalTokens],
  ["maxCostUsd", 0.2, (usage) => usage.estimatedCostUsd],
])(
  "ten children that never stop share one %s, and every call is counted once",
  async (name, limit, spent) => {
    const more = reply.toolCall("look", {}, { usage: { output: 900 } });
    const fleet = await start({
      tools: { look: {} },
      script: ({ task }) => (task === "root" ? spawn(..."0123456789") : more),
    });
    await fleet.worker();
    const done = await fleet.run({ ...rootWith("look"), limits: { [name]: limit, maxOutputTokens: 1000 } });

    expect(done).toMatchObject({ errorCode: "LIMIT_REACHED", error: expect.stringContaining(name) });
    expect(done.usage.totalTokens).toBe(billed(fleet));
    expect(spent(done.usage)).toBeLessThanOrEqual(limit);
    expect(spent(done.usage)).toBeGreaterThan(limit * 0.8);
    const children = await childrenOf(fleet, done.runRef);
    expect(children.map(({ errorCode }) => errorCode)).toEqual(Array(10).fill("LIMIT_REACHED"));
  },
);

test("a spawn past a limit, with a tool that the parent lacks or with bad arguments is an error result", async () => {
  const fleet = await start({
    tools: { look: {}, refund: {} },
    script: byTask({
      root: [
        spawn(
          { task: "greedy", tools: ["refund"] },
          { task: "odd", resultSchema: { type: "nonsense" } },
          { task: "sly", space: "other" },
          { task: "bare", tools: [] },
          "deep",
          "third",
        ),
      ],
      bare: [reply.toolCall("look")],
      deep: [spawn("deeper")],
      plain: [spawn("uninvited")],
    }),
  });
  await fleet.worker();
  const { runRef } = await fleet.run({ ...rootWith("look"), limits: { maxDepth: 1, maxChildren: 2 } });
  const error = (text) => ({ isError: true, text: expect.stringContaining(text) });
  expect(told(fleet)).toMatchObject([
    error("you lack: refund"),
    error("resultSchema"),
    error("space"),
    { text: "bare done" },
    { text: "deep done" },
    error("maxChildren"),
  ]);
  expect(told(fleet, "bare")).toMatchObject([error("no tool named")]);
  expect(told(fleet, "deep")).toMatchObject([error("maxDepth")]);
  expect((await childrenOf(fleet, runRef)).map(({ tools }) => tools)).toEqual([[], ["look", "spawn_agent"]]);

  await fleet.run({ task: "plain" });
  expect(told(fleet, "plain")).toMatchObject([error("no tool named")]);
  expect(fleet.effects).toEqual([]);
});

test("a child that is refused or cancelled is an error result, and its parent goes on", async () => {
  const fleet = await start({
    tools: { refund: { execute: untilAborted } },
    script: byTask({ root: [spawn("a", "b")], a: [reply.refusal()], b: [reply.toolCall("refund")] }),
  });
  await fleet.worker();
  const { runRef } = await fleet.client.submit(rootWith("refund"));
  await fleet.client.cancel((await until(() => fleet.effects[0])).runRef);

  expect((await fleet.client.wait(runRef)).state).toBe("completed");
  expect(told(fleet)).toMatchObject([
    { isError: true, text: expect.stringContaining("REFUSED") },
    { isError: true, text: expect.stringMatching(/CANCELLED.*refund may or may not/) },
  ]);
  const sessions = (await eventsOf(fleet, runRef)).filter(({ kind }) => kind === "Session");
  expect(
    sessions.toSorted((x, y) => x.turns - y.turns || x.tool_calls.length - y.tool_calls.length),
  ).toMatchObject([
    { is_error: true, stop_reason: "Refused" },
    { is_error: true, stop_reason: "CANCELLED", tool_calls: [{ name: "refund", answered: false }] },
  ]);
});

test("a child's result that arrives while the parent is still parking wakes it", async () => {
  const fleet = await start({ script: byTask({ root: [spawn("a")] }) });
  const parking = await holdWrite(fleet.redis, (step) => step.kind === "children");
  await fleet.worker({ redis: parking.url, concurrency: 1 });
  const { runRef } = await fleet.client.submit(root);
  await parking.held;
  await fleet.worker();
  await fleet.client.wait((await childrenOf(fleet, runRef))[0].runRef);
  expect((await fleet.client.get(runRef)).state).toBe("running");
  parking.release();
  expect(await fleet.client.wait(runRef)).toMatchObject({ result: "root done", attempts: 1 });
});

test.each(["before", "after"])(
  "a worker killed just %s the write that spawns leaves each child once",
  async (when) => {
    const fleet = await start({ script: byTask({ root: [spawn("a", "b")] }) });
    const proxy = await startRedisProxy(fleet.redis);
    const doomed = await fleet.spawnWorker({ redis: proxy.url });
    const kill = async (verdict) => {
      doomed.kill("SIGKILL");
      await doomed.exited;
      return verdict;
    };
    proxy.onCommand(({ args }) => {
      if (!args.some((arg) => arg.includes('"type":"act"'))) return "forward";
      return when === "before" ? kill("drop") : { afterReply: () => kill("drop-reply") };
    });
    const { runRef } = await fleet.client.submit(root);
    await doomed.exited;
    expect(await childrenOf(fleet, runRef)).toHaveLength(when === "before" ? 0 : 2);
    await fleet.worker({ leaseMs: 3000 });

    expect(await fleet.client.wait(runRef)).toMatchObject({ state: "completed", attempts: 2 });
    expect((await childrenOf(fleet, runRef)).map(({ result }) => result)).toEqual(["a done", "b done"]);
    expect(fleet.api.requests.filter(({ task }) => task !== "root")).toHaveLength(2);
  },
);

test("a cancel reaches every level, and a retry takes up only the unfinished work", async () => {
  const fleet = await start({
    tools: { look: {}, refund: { execute: untilAborted }, mail: { needsApproval: true } },
    script: byTask({
      root: [spawn("quick", "middle")],
      quick: [reply.toolCall("look")],
      middle: [spawn("refunder", "mailer")],
      refunder: [reply.toolCall("look"), reply.toolCall("refund")],
      mailer: [reply.toolCall("mail")],
    }),
  });
  const { client } = fleet;
  const states = async () =>
    Object.fromEntries((await client.list()).runs.map((run) => [run.task, run.state]));
  await fleet.worker();
  const { runRef } = await client.submit(rootWith("look", "refund", "mail"));
  await until(async () => fleet.effects.length === 3 && (await client.approvals()).approvals.length);
  await until(async () => (await states()).quick === "completed");
  await client.cancel(runRef);

  expect(await client.wait(runRef)).toMatchObject({
    state: "cancelled",
    usage: { totalTokens: billed(fleet) },
  });
  const cancelled = { root: "cancelled", middle: "cancelled", refunder: "cancelled", mailer: "cancelled" };
  expect(await states()).toEqual({ ...cancelled, quick: "completed" });
  expect((await client.approvals()).approvals).toEqual([]);
  const ending = (await eventsOf(fleet, runRef)).slice(-3);
  expect(ending).toMatchObject([
    { is_error: false },
    { is_error: true },
    { kind: "Terminal", exit_status: 1 },
  ]);
  const [child] = await childrenOf(fleet, runRef);
  await expect(client.delete(child.runRef)).rejects.toThrow("child run");

  const asked = fleet.api.requests.length;
  const retried = await client.retry(runRef);
  const pending = await until(async () => {
    const { approvals } = await client.approvals();
    return approvals.length === 2 && approvals;
  });
  expect(pending.map(({ name, kind }) => `${name} ${kind}`).sort()).toEqual([
    "mail approval",
    "refund tool-outcome",
  ]);
  for (const { runRef, callId } of pending) await client.decide(runRef, callId, { decision: "deny" });

  expect(await client.wait(retried.runRef)).toMatchObject({
    state: "completed",
    usage: { totalTokens: billed(fleet) },
  });
  expect(told(fleet).map(({ text }) => text)).toEqual(["quick done", "middle done"]);
  expect(fleet.effects).toHaveLength(3);
  expect(fleet.api.requests.length - asked).toBe(4);
});
