import { randomBytes } from "node:crypto";
import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { latch, startFleet } from "../support/fleet.js";
import { reading, readTool, sentText, sonnetUsd } from "../support/long-runs.js";

const LONG = { task: "Read every page", limits: { maxTurns: 50 } };
const pages = reading(12, { talkTokens: 2500, summary: () => "THE-GIST" });

/** Kills the worker in the middle of the first call that `isVictim`, and gives the run to another. */
async function runWithKill(isVictim) {
  const encryptionKeys = `k1:${randomBytes(32).toString("base64")}`;
  const fleet = await startFleet({
    contextTokens: 20_000,
    tools: { read: readTool(10) },
    store: { encryptionKeys },
  });
  const { api, client, spawnWorker } = fleet;
  let victim;
  api.script((request) => {
    if (victim || !isVictim(request)) return pages(request);
    victim = request;
    return reply.text("Half of this is never sent.", { hold: latch().opened });
  });
  const first = await spawnWorker();
  const { runRef } = await client.submit(LONG);
  await api.waitFor((request) => request === victim && request.usage);
  first.kill("SIGKILL");
  await spawnWorker();
  const done = await client.wait(runRef);
  expect(done).toMatchObject({
    state: "completed",
    attempts: 2,
    modelTurns: 13,
    usage: { unmeteredCalls: 1 },
  });
  expect(done.usage.estimatedCostUsd).toBeCloseTo(sonnetUsd(api.bill()) - sonnetUsd(victim.usage), 9);
  expect(fleet.effects).toHaveLength(12);
  expect(api.requests[api.requests.indexOf(victim) + 1].body).toEqual(victim.body);
  return { ...fleet, done, summaries: api.requests.filter(({ isSummary }) => isSummary) };
}

test("a summary that died with its worker is asked for again, and has replaced nothing", async () => {
  const { done, summaries } = await runWithKill(({ isSummary }) => isSummary);
  expect(summaries).toHaveLength(done.compactions + 1);
});

test("a summary that was journalled is not paid for again, and is stored encrypted", async () => {
  const { done, summaries, redis } = await runWithKill((request) => sentText(request).includes("THE-GIST"));
  expect(summaries).toHaveLength(done.compactions);
  const [journal] = await redis.client.keys("*:journal:*");
  expect((await redis.client.lrange(journal, 0, -1)).join()).not.toMatch(/GIST|TALK/);
});
