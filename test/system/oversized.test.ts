import { expect, test } from "vitest";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { CLI, spawnProducer } from "../support/process.js";

const start = await fleetsOnOneRedis();
const rows = (megabytes) => `[${'{"id":1,"v":"a"},'.repeat((megabytes * 2 ** 20) / 17)}{}]`;
const requestWith = (megabytes, task = "t") => `{"task":"${task}","inputs":{"rows":${rows(megabytes)}}}`;

test("a producer with a small heap refuses each oversized body, and takes a bulk call of large requests", async () => {
  const { store } = await start();
  const env = {
    REDIS_URL: store.redis,
    RUNLEASE_PREFIX: store.prefix,
    NODE_OPTIONS: "--max-old-space-size=160",
  };
  const { url } = await spawnProducer(CLI, env);
  async function send(route, body) {
    const [method, path] = route.split(" ");
    const response = await fetch(url + path, {
      method,
      body,
      headers: { "content-type": "application/json" },
    });
    return { status: response.status, ...(await response.json()) };
  }
  const refused = (limit) => ({ error: { code: "INVALID_INPUT", message: expect.stringContaining(limit) } });

  expect(await send("POST /v1/runs", requestWith(31))).toEqual({ status: 413, ...refused("4194304") });
  expect(await send("POST /v1/runs", `{"task":"t","inputs":{"data":"${"x".repeat(31e6)}"}}`)).toMatchObject({
    status: 413,
  });
  expect(await send("POST /v1/runs", "[".repeat(31e6))).toMatchObject({ status: 413 });
  expect(await send("PUT /v1/sessions/s", `{"messages":${rows(31)}}`)).toEqual({
    status: 413,
    ...refused("1000000"),
  });
  expect(await send("POST /v1/runs/bulk", `{"runs":${rows(31)}}`)).toEqual({
    status: 400,
    ...refused("1000"),
  });
  expect(await send("POST /v1/runs/bulk", `{"runs":{"rows":${rows(31)}}}`)).toMatchObject({ status: 413 });
  expect(
    await send("POST /v1/runs/bulk", `{"runs":[{"task":"kept back"},${requestWith(3)},${requestWith(3)}x]}`),
  ).toEqual({
    status: 400,
    ...refused("not valid JSON"),
  });

  const items = [
    requestWith(24),
    '{"task":"t","inputs":{"id":1234567890123456789}}',
    ...[..."abc"].map((task) => requestWith(2, task)),
  ];
  const accepted = expect.objectContaining({ state: "queued" });
  expect(await send("POST /v1/runs/bulk", `\ufeff{ "runs": [\n${items.join(" ,\n")}\n] }`)).toEqual({
    status: 200,
    results: [refused("4194304"), refused("runs[0].inputs.id"), accepted, accepted, accepted],
  });
  expect(await send("GET /v1/spaces/default")).toMatchObject({ queued: 3 });
});

test("the library refuses an oversized value before it has read all of it", async () => {
  const { client } = await start();
  const { runRef } = await client.submit({ task: "t" });
  const row = "x".repeat(1000);
  const endless = Object.defineProperty(Array(40_000).fill(row), 39_999, { get: expect.unreachable });
  for (const call of [
    () => client.submit({ task: "t", inputs: { endless } }),
    () => client.submit({ task: "t", attachments: endless }),
    () => client.steer(runRef, { messages: endless }),
    () => client.decide(runRef, "call", { decision: "resolve", result: endless }),
    () => client.sessions.put("s", { messages: endless }),
    () => client.tasks.put("t", { request: { task: "t", inputs: { endless } } }),
  ]) {
    await expect(call()).rejects.toMatchObject({ status: 413, message: expect.stringMatching(/limit/) });
  }
});
