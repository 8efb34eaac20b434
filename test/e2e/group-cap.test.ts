import { reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { QUICK_BATCHES } from "../support/batches.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { sonnetUsd } from "../support/long-runs.js";
import { until } from "../support/until.js";

const startFleet = await fleetsOnOneRedis();
const limits = { maxOutputTokens: 1000 };
/** Each reply is as long as it may be, which at live prices is a cent. */
const script = ({ body }) => reply.text("Done.", { usage: { output: body.max_tokens } });

async function start(options = {}) {
  const fleet = await startFleet({ script, config: { batch: QUICK_BATCHES }, ...options });
  await Promise.all([fleet.worker(), fleet.worker()]);
  /** Once every run has ended, or waits at the cap. */
  const stalled = (group: string) =>
    until(async () => {
      const read = await fleet.client.groups.get(group);
      return (
        read.waitingAtCap > 0 && read.waitingAtCap === read.counts.queued && !read.counts.running && read
      );
    });
  return { ...fleet, stalled };
}

describe.each(["live", "batch"] as const)("in the %s lane", (lane) => {
  test("a cap is never passed, and raising or removing it lets the rest go on", async () => {
    const { client, api, stalled, waitingFor } = await start();
    expect(await client.groups.put("g", { maxCostUsd: 0.05 })).toMatchObject({
      maxCostUsd: 0.05,
      spentUsd: 0,
    });
    const { results } = await client.submitBulk(
      Array.from({ length: 40 }, (_, at) => ({ task: `t${at}`, group: "g", lane, limits })),
    );
    for (const maxCostUsd of [0.05, 0.1]) {
      await client.groups.put("g", { maxCostUsd });
      const group = await until(async () => {
        const read = await stalled("g");
        return read.spentUsd > maxCostUsd - 0.02 && read;
      });
      expect(sonnetUsd(api.bill())).toBeLessThanOrEqual(maxCostUsd);
      expect(group.spentUsd).toBeCloseTo(sonnetUsd(api.bill()), 9);
      expect(group.counts.failed).toBe(0);
    }
    const [waiting] = (await client.list({ group: "g", state: "queued" })).runs;
    await waitingFor(waiting.runRef, "budget");

    expect(await client.groups.put("g", {})).not.toHaveProperty("maxCostUsd");
    for (const { runRef } of results as any) expect((await client.wait(runRef)).state).toBe("completed");
  });
});

test("children count against the cap, and a run that the group only reused does not", async () => {
  const { client, run, api } = await start({
    script: (request) =>
      request.task === "root" && request.turn === 1
        ? reply.toolCalls([..."abcdef"].map((task) => ({ name: "spawn_agent", input: { task } })))
        : script(request),
  });
  const { usage } = await run({ task: "old", limits });
  await client.groups.put("g", { maxCostUsd: 0.035 });
  await run({ task: "old", limits, group: "g" });
  expect((await client.groups.get("g")).spentUsd).toBe(0);

  const { runRef } = await client.submit({ task: "root", tools: ["spawn_agent"], limits, group: "g" });
  await until(
    async () => (await client.groups.get("g")).spentUsd > 0.03 && (await client.groups.get("g")).waitingAtCap,
  );
  expect(sonnetUsd(api.bill()) - usage.estimatedCostUsd).toBeLessThanOrEqual(0.035);
  await client.groups.put("g", { maxCostUsd: 1 });
  expect(await client.wait(runRef)).toMatchObject({ state: "completed", toolCalls: 6 });
});

test("a cap of 0 holds its own group in its own space, and a cancel still ends the runs", async () => {
  const { client, run, stalled } = await start();
  await client.groups.put("g", { maxCostUsd: 0 });
  const { runRef } = await client.submit({ task: "held", group: "g" });
  await stalled("g");
  for (const other of [{ group: "h" }, { group: "g", space: "other" }])
    expect((await run({ task: "free", ...other })).state).toBe("completed");
  await client.groups.cancel("g");
  expect((await client.wait(runRef)).state).toBe("cancelled");
});

test("what was spent still counts when the runs are erased, and before the cap was set", async () => {
  const { client, run } = await start();
  const { runRef, usage } = await run({ task: "Go", group: "g", limits });
  await client.groups.put("g", { maxCostUsd: 1 });
  await client.delete(runRef);
  expect(await client.groups.get("g")).toMatchObject({ maxCostUsd: 1, spentUsd: usage.estimatedCostUsd });
  await client.groups.put("g", {});
  await expect(client.groups.get("g")).rejects.toMatchObject({ code: "NOT_FOUND" });
});

test.each([{ maxCostUsd: -1 }, { maxCostUsd: "5" }, { maxCost: 5 }])(
  "%j is refused by name",
  async (settings) => {
    const { client } = await startFleet();
    await expect(client.groups.put("g", settings as any)).rejects.toMatchObject({
      code: "INVALID_INPUT",
      message: expect.stringContaining("maxCost"),
    });
  },
);
