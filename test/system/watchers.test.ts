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

test("the producer stops making events for a socket that is not read, and goes on when it is", async () => {
  const turns = 60;
  const text = "x".repeat(400_000);
  const talk = reply.blocks(
    [
      { type: "text", text },
      { type: "tool_use", name: "look" },
    ],
    { deltaMs: 5 },
  );
  const fleet = await startFleet({
    log: false,
    contextTokens: Number.POSITIVE_INFINITY,
    tools: { look: {} },
    script: ({ turn }) => (turn <= turns ? talk : "done"),
  });
  const http = await startHttpApi(fleet.store);
  const runRef = await http.submit({ task: "t", limits: { maxTurns: 100, maxOutputTokens: 110_000 } });
  const { hostname, port } = new URL(http.url);
  const socket = connect(Number(port), hostname);
  onCleanup(() => socket.destroy());
  socket.write(`GET /v1/runs/${runRef}/stream HTTP/1.1\r\nHost: ${hostname}\r\nConnection: close\r\n\r\n`);
  await until(() => http.openStreams());
  await fleet.worker();
  expect((await fleet.client.wait(runRef)).state).toBe("completed");

  // Had the events been buffered, each turn's text would be there twice: as deltas, and as its message.
  const sent = Buffer.concat(await socket.toArray()).toString();
  expect(sent.match(/^event: message$/gm)).toHaveLength(2 * turns + 2);
  expect(sent.length).toBeLessThan(1.4 * turns * text.length);
});
