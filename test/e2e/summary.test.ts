import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.js";
import { until } from "../support/until.js";

/** What `read` gives, and how many ranges of a list Redis read meanwhile. */
async function counted({ client }, read) {
  await client.config("RESETSTAT");
  const value = await read();
  return {
    value,
    ranges: Number((await client.info("commandstats")).match(/cmdstat_lrange:calls=(\d+)/)?.[1] ?? 0),
  };
}

test("a list of finished runs reads no journal", async () => {
  const script = ({ task }) => (task === "fails" ? reply.toolCall("look", {}) : "The answer.");
  const { client, redis, run, worker } = await startFleet({ tools: { look: {} }, script });
  const { close } = await worker();
  const records = [await run({ task: "completes" }), await run({ task: "fails", limits: { maxTurns: 1 } })];
  await close();
  expect(records).toMatchObject([{ result: "The answer." }, { state: "failed", error: expect.any(String) }]);
  const { value, ranges } = await counted(redis, () => client.list());
  expect(value.runs.toReversed()).toEqual(records);
  expect(ranges).toBe(0);
});

test("a run that a script ended gets its summary from its first reader, and it goes with the run", async () => {
  const script = reply.toolCall("refund", {});
  const { client, redis, worker, waitingFor } = await startFleet({
    tools: { refund: { needsApproval: true } },
    script,
  });
  const { close } = await worker();
  const { runRef } = await client.submit({ task: "t" });
  await waitingFor(runRef, "approval");
  await close();
  await client.cancel(runRef);
  const first = await client.get(runRef);
  expect(first).toMatchObject({ state: "cancelled", error: "The run was cancelled." });
  await until(() => redis.client.hget(`runlease:{s0}:run:${runRef}`, "summarised"));
  expect(await counted(redis, () => client.get(runRef))).toEqual({ value: first, ranges: 0 });

  await client.delete(runRef);
  expect(await redis.client.keys(`*${runRef}*`)).toEqual([]);
});
