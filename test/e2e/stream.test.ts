import { fault, inOrder, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { latch } from "../support/fleet.js";
import { collect, fleetsOnOneRedis } from "../support/fleets.js";
import { startHttpApi } from "../support/http-api.js";
import { recordPublished } from "../support/published.js";
import { draft, watch } from "../support/sse.js";
import { until } from "../support/until.js";

const start = await fleetsOnOneRedis();

const named = (events, name) => events.filter(({ event }) => event === name);

test("a watcher who joins mid-turn gets the text from its start, then the messages and the last state", async () => {
  const rest = latch();
  const fleet = await start({
    tools: { look: {} },
    script: [reply.toolCall("look"), reply.text("aaaa🙂bbbb🙂", { hold: rest.opened, deltas: 2 })],
  });
  const http = await startHttpApi(fleet.store);
  await fleet.worker();
  const runRef = await http.submit({ task: "t" });
  await fleet.api.waitFor(({ turn, status }) => turn === 2 && status);

  const { events, ended } = await watch(http, runRef);
  await until(() => draft(events) === "aaaa🙂");
  rest.open();
  await ended;

  expect(draft(named(events, "delta"))).toBe("aaaa🙂bbbb🙂");
  expect(named(events, "reset")).toEqual([]);
  expect(named(events, "message").map(({ data }) => data)).toEqual(
    (await fleet.client.messages(runRef)).messages,
  );
  expect(events.at(-1)).toMatchObject({ event: "state", data: await fleet.client.get(runRef) });
  for (const { event, id } of events) expect(id === undefined).toBe(event === "delta");
});

test("text from a killed worker is reset before the next attempt's", async () => {
  const rest = latch();
  const fleet = await start({
    deltas: 2,
    script: inOrder(fault.stall(reply.text("lostlost")), reply.text("keptkept", { hold: rest.opened })),
  });
  const http = await startHttpApi(fleet.store);
  const doomed = await fleet.spawnWorker();
  const { events, ended } = await watch(http, await http.submit({ task: "t" }));
  await until(() => draft(events) === "lost");
  doomed.kill("SIGKILL");
  await fleet.worker();
  await until(() => draft(events) === "kept");
  rest.open();
  await ended;

  const text = events.filter(({ id }) => !id).map(({ event, data }) => data.text ?? event);
  expect(text).toEqual(["lost", "reset", "kept", "kept"]);
  expect(events.at(-1).data).toMatchObject({ attempts: 2, result: "keptkept" });
});

test("text of a turn that is discarded or cancelled is reset too", async () => {
  const rest = latch();
  const fleet = await start({
    deltas: 2,
    script: inOrder(
      reply.text("oopsoops", { stopReason: "schema_enforcement_failed", hold: rest.opened }),
      fault.stall(reply.text("halfhalf")),
    ),
  });
  await fleet.worker();
  const { runRef } = await fleet.client.submit({ task: "t" });
  const events = [];
  const ended = collect(fleet.client.stream(runRef), events);
  await until(() => draft(events) === "oops");
  rest.open();
  await until(() => draft(events) === "half");
  await fleet.client.cancel(runRef);
  await ended;
  expect(named(events, "reset")).toHaveLength(2);
  expect(draft(events)).toBe("");
});

test("resuming after any id gives each later message once, and 204 after the last", async () => {
  const rest = latch();
  const fleet = await start({
    tools: { look: {} },
    script: [reply.toolCall("look"), reply.text("halfdone", { hold: rest.opened, deltas: 2 })],
  });
  const http = await startHttpApi(fleet.store);
  const runRef = await http.submit({ task: "t" });
  const whole = await watch(http, runRef);
  await fleet.worker();
  await until(() => draft(whole.events) === "half");

  // This reader held the same text when its connection broke.
  const resumed = await watch(http, runRef, whole.events.findLast(({ id }) => id).id);
  await until(() => named(resumed.events, "delta").length > 0);
  expect(draft([...whole.events, ...resumed.events])).toBe("half");
  rest.open();
  expect(named(await resumed.ended, "message")).toHaveLength(1);

  const marked = (await whole.ended).filter(({ id }) => id);
  const messages = (events) => named(events, "message").map(({ data }) => data);
  for (const [index, { id }] of marked.slice(0, -1).entries()) {
    const later = await (await watch(http, runRef, id)).ended;
    expect(messages(later)).toEqual(messages(marked.slice(index + 1)));
    expect(later.at(-1)).toEqual(marked.at(-1));
  }
  expect((await watch(http, runRef, marked.at(-1).id)).statusCode).toBe(204);
  const bad = await http.call(`GET /v1/runs/${runRef}/stream`, { headers: { "last-event-id": "x" } });
  expect(bad).toMatchObject({
    status: 400,
    body: { error: { message: expect.stringContaining("Last-Event-ID") } },
  });
});

test("nothing queues for a reader who stops reading: it later gets the messages and one turn's text", async () => {
  const rest = latch();
  const talk = reply.blocks([
    { type: "text", text: "word ".repeat(200) },
    { type: "tool_use", name: "look" },
  ]);
  const last = "x".repeat(2000);
  const fleet = await start({
    deltas: 100,
    tools: { look: {} },
    script: ({ turn }) => (turn <= 10 ? talk : reply.text(last, { hold: rest.opened })),
  });
  const { runRef } = await fleet.client.submit({ task: "t" });
  const slow = fleet.client.stream(runRef);
  await slow.next();
  const quick = [];
  const quickEnded = collect(fleet.client.stream(runRef), quick);
  await fleet.worker();
  await until(() => draft(quick) === last.slice(0, 1000));

  const late = [];
  const lateEnded = collect(slow, late);
  await until(() => draft(late));
  expect(named(late, "delta")).toEqual([{ event: "delta", data: { text: last.slice(0, 1000) } }]);
  rest.open();
  await Promise.all([quickEnded, lateEnded]);
  expect(named(late, "message")).toHaveLength(22);
});

test("text is published only while someone watches, and not again for each watcher", async () => {
  const rest = latch();
  const fleet = await start({
    script: inOrder("unseen", reply.text("halfdone", { hold: rest.opened, deltas: 2 })),
  });
  const published = await recordPublished(fleet.redis, `${fleet.store.prefix}:*:live:*`);
  await fleet.worker();
  await fleet.run({ task: "unwatched" });
  expect(await published()).toEqual([]);

  const { runRef } = await fleet.client.submit({ task: "watched" });
  const endings = [];
  for (let watchers = 0; watchers < 50; watchers++) {
    const events = [];
    endings.push(collect(fleet.client.stream(runRef), events));
    await until(() => draft(events) === "half", { intervalMs: 1 });
  }
  expect((await published()).length).toBeLessThan(25);
  rest.open();
  await Promise.all(endings);
});
