import { expect, test } from "vitest";
import { latch, startFleet } from "../support/fleet.js";
import { until } from "../support/until.js";

test("an interactive run takes the next free slot ahead of 50,000 bulk runs", async () => {
  const first = latch();
  const fleet = await startFleet({ script: () => first.opened.then(() => "done") });
  await fleet.worker({ concurrency: 1 });
  for (let page = 0; page < 50; page++) {
    await fleet.client.submitBulk(Array.from({ length: 1000 }, (_, n) => ({ task: `Bulk ${page}.${n}` })));
  }
  expect(await fleet.client.scale()).toEqual({ demand: 50_000 });
  const { runRef } = await fleet.client.submit({ task: "Interactive" });
  await until(() => fleet.redis.client.exists(`runlease:{s0}:queue:default@2:r-${runRef}-1`));
  first.open();
  await fleet.client.wait(runRef);
  expect(fleet.api.requests.slice(0, 2).map(({ task }) => task)).toEqual(["Bulk 0.0", "Interactive"]);
});
