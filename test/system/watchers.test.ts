import { connect } from "node:net";
import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { latch, startFleet } from "../support/fleet.js";
import { startHttpApi } from "../support/http-api.js";
import { recordPublished } from "../support/published.js";
import { draft, watch } from "../support/sse.js";
import { until } from "../support/until.js";

test("1,000 watchers share one subscription connection, and one copy of the live text", async () => {
  const rest = latch();
  const fleet = await startFleet({ script: reply.text("halfdone", { hold: rest.opened, deltas: 2 }) });
  const { redis } = fleet;
  const published = await recordPublished(redis, "*:live:*");
  const http = await startHttpApi(fleet.store);
  await fleet.worker();
  const runRefs = [await http.submit({ task: "a" }), await http.submit({ task: "b" })];
  const subscribers = async () => String(await redis.client.client("LIST")).match(/ sub=[1-9]/g).length;
  const before = await subscribers();

  const watchers = [];
  for (let batch = 0; batch < 10; batch++) {
    watchers.push(...(await Promise.all(Array.from({ length: 100 }, (_, n) => watch(http, runRefs[n % 2])))));
  }
  await until(() => watchers.every(({ events }) => draft(events) === "half"), { timeoutMs: 120_000 });
  expect(await subscribers()).toBeLessThanOrEqual(before + 1);
  expect((await published()).length).toBeLessThan(100);

  rest.open();
  for (const { ended } of watchers) expect((await ended).at(-1).data.result).toBe("halfdone");
  await until(async () => (await redis.client.pubsub("CHANNELS", "*:live:*")).length === 0);
});

test("the producer makes no events for a socket that is not read, and goes on when it is", async () => {
  const [begun, rest] = [latch(), latch()];
  const answer = reply.text("halfdone", { hold: rest.opened, deltas: 2 });
  const fleet = await startFleet({ script: () => begun.opened.then(() => answer) });
  const http = await startHttpApi(fleet.store);
  // The first message holds this, which is more than the kernel will buffer.
  const data = Buffer.alloc(16 * 1024 * 1024).toString("base64");
  const runRef = await http.submit({
    task: "t",
    attachments: [{ name: "a", mediaType: "application/pdf", data }],
  });
  await fleet.worker();
  await fleet.api.waitFor(() => true);

  const { hostname, port } = new URL(http.url);
  const stalled = connect(Number(port), hostname);
  onCleanup(() => stalled.destroy());
  stalled.write(`GET /v1/runs/${runRef}/stream HTTP/1.1\r\nHost: ${hostname}\r\nConnection: close\r\n\r\n`);
  await until(() => stalled.readableLength > 1000 || stalled.read(0));
  const reading = await watch(http, runRef);
  await until(() => reading.events.some(({ event }) => event === "state"));
  begun.open();
  await until(() => draft(reading.events) === "half");
  rest.open();
  await reading.ended;

  const sent = Buffer.concat(await stalled.toArray()).toString();
  expect(sent.match(/^data: \{"text".*$/gm)).toEqual(['data: {"text":"halfdone"}']);
  expect(sent.match(/^event: message$/gm)).toHaveLength(2);
});
