import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { filler, reading, readTool, sentText } from "../support/long-runs.js";

const startFleet = await fleetsOnOneRedis();

/** Its summaries name every mark that they were shown, so that a test can see what each stands for. */
const chatting = (request) => {
  if (request.isSummary) return `GIST of ${[...new Set(sentText(request).match(/Q-\d+/g))].join(" ")}`;
  return request.exchangeTurn === 1 && request.task === "Q-1"
    ? reply.toolCall("refund", { order: 7 })
    : filler("Answer", 500);
};

async function chat(options = {}) {
  const fleet = await startFleet({
    script: chatting,
    tools: { refund: {} },
    config: { maxSessionBytes: 10_000 },
    ...options,
  });
  await fleet.worker();
  const runs = [];
  async function say(count = 1) {
    for (let left = count; left > 0; left--) {
      runs.push(await fleet.run({ sessionId: "s", task: `Q-${runs.length + 1}` }));
      expect(runs.at(-1).error).toBeUndefined();
    }
    return fleet.api.requests.at(-1);
  }
  return { ...fleet, runs, say };
}

test("past maxSessionBytes a conversation is summarised, keeps its runs, and goes on from the summary", async () => {
  const { api, client, runs, say } = await chat();
  const last = await say(14);

  expect(api.requests.filter(({ status }) => status !== 200)).toEqual([]);
  const summaries = api.requests.filter(({ isSummary }) => isSummary);
  expect(summaries).toHaveLength(3);
  expect(runs.reduce((sum, { compactions }) => sum + compactions, 0)).toBe(3);
  expect(sentText(last).length).toBeLessThan(12_000);
  expect(sentText(last)).toContain("GIST of Q-1 Q-2");
  expect(sentText(last)).toContain('refund {\\"order\\":7}');
  expect(last.body.messages.at(-1).content).toEqual([{ type: "text", text: "Q-14" }]);
  expect(JSON.stringify(await client.sessions.get("s")).match(/"Q-\d+"/g)).toHaveLength(14);

  // The run after a summary sends what the summarising run did, so the cache and the thinking last.
  const [own, next] = api.requests.slice(api.requests.indexOf(summaries[0]) + 1);
  expect(next.body.messages.slice(0, own.body.messages.length)).toEqual(own.body.messages);
  expect(next.body.messages.at(-2).content[0].type).toBe("thinking");
  expect(next.usage.cacheRead).toBeGreaterThan(500);
});

test("a run that is deleted is gone from what later runs see, summary and all", async () => {
  const { api, client, runs, say } = await chat();
  expect(sentText(await say(7))).toContain("GIST of Q-1 Q-2");
  await client.delete(runs[1].runRef);
  const from = api.requests.length;
  expect(sentText(await say(2))).toContain("GIST of Q-1 Q-3");
  for (const request of api.requests.slice(from)) expect(sentText(request)).not.toMatch(/Q-2\b/);
});

test.each([
  ["shed", { script: reading(12), tools: { read: readTool(2000) } }],
  ["summarised", { script: reading(12, { talkTokens: 2000 }), tools: { read: readTool(10) } }],
])("the run after one that %s starts where that one ended, also without its record", async (_, options) => {
  const { api, client, run, redis, store } = await chat({ ...options, config: {}, contextTokens: 20_000 });
  await client.spaces.put("default", { retentionMs: 60_000 });
  const long = await run({ sessionId: "s", task: "Read" });
  expect(long.compactions).toBeGreaterThan(0);
  const ended = api.requests.at(-1).body.messages;
  api.script("Yes.");
  for (const task of ["Sure?", "Really?"]) {
    expect(await run({ sessionId: "s", task })).toMatchObject({ state: "completed", compactions: 0 });
    expect(api.requests.at(-1).body.messages.slice(0, ended.length)).toEqual(ended);
    await redis.client.hdel(`${store.prefix}:{s0}:run:${long.runRef}`, "compactedAt");
  }
});

test("an import of many times the window is summarised in pieces", async () => {
  const { api, client, say } = await chat({ contextTokens: 8000, config: {} });
  const messages = Array.from({ length: 30 }, (_, at) => [
    { role: "user", content: `Q-${100 + at}` },
    { role: "assistant", content: filler("Answer", at === 15 ? 12_000 : 700) },
  ]).flat();
  await client.sessions.put("s", { messages });
  const last = await say(2);
  expect(new Set(sentText(last).match(/Q-1\d\d/g)).size).toBe(30);
  expect(api.requests.filter(({ isSummary }) => isSummary).length).toBeLessThan(10);
});

test("a retry in a conversation that has been summarised since still completes, and is in it once", async () => {
  const { api, client, run, say } = await chat();
  api.script(reply.toolCall("refund", { order: 1 }));
  const failed = await run({ sessionId: "s", task: "Q-50", limits: { maxTurns: 1 } });
  api.script(chatting);
  await say(7);
  const retried = await client.wait((await client.retry(failed.runRef, { limits: { maxTurns: 5 } })).runRef);
  expect(retried.state).toBe("completed");
  await say();
  expect(JSON.stringify(await client.sessions.get("s")).match(/"Q-50"/g)).toHaveLength(1);
});

test("a run's own summary that told of a deleted run is undone before the run goes on", async () => {
  const pages = reading(8, { talkTokens: 1000, summary: chatting });
  const { api, client, run, runs, say } = await chat({
    config: { compaction: { atTokens: 4000 } },
    tools: { refund: {}, read: readTool(10) },
  });
  await say();
  api.script(pages);
  const stopped = await run({ sessionId: "s", task: "Read", limits: { maxTurns: 6 } });
  expect(sentText(api.requests.at(-1))).toContain("GIST of Q-1");
  await client.delete(runs[0].runRef);
  const from = api.requests.length;
  const retried = await client.wait(
    (await client.retry(stopped.runRef, { limits: { maxTurns: 20 } })).runRef,
  );
  expect(retried).toMatchObject({ state: "completed", toolCalls: 8 });
  for (const request of api.requests.slice(from)) expect(sentText(request)).not.toContain("Q-1");
});

test("a summary outlasts the failure of the run that paid for it, and that run's message does not", async () => {
  const { api, client, run, say } = await chat();
  await say(5);
  api.script((request) => (request.isSummary ? chatting(request) : reply.refusal()));
  expect(await run({ sessionId: "s", task: "REFUSED" })).toMatchObject({ state: "refused", compactions: 1 });
  api.script(chatting);
  const next = sentText(await say());
  expect(api.requests.filter(({ isSummary }) => isSummary)).toHaveLength(1);
  expect(next).toContain("GIST of Q-1");
  expect(next + JSON.stringify(await client.sessions.get("s"))).not.toContain("REFUSED");
});
