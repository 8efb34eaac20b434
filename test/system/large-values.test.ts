import { randomBytes } from "node:crypto";
import { createClient, toolContent } from "runlease";
import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { startHttpApi } from "../support/http-api.js";
import { meterReplies, startSlowLink } from "../support/links.js";
import { startRedis } from "../support/redis.js";
import { controlOf, startRedisProxy } from "../support/redis-proxy.js";
import { until } from "../support/until.js";

const MB = 1024 * 1024;
/** No command or script's reply is larger, but for one journal entry. */
const BOUND = 512 * 1024;
const pdf = (bytes) => ({
  name: "a.pdf",
  mediaType: "application/pdf",
  data: Buffer.concat([Buffer.from("%PDF-1.4\n"), randomBytes(bytes)]).toString("base64"),
});
const gif = (bytes) => Buffer.concat([Buffer.from("GIF89a\x01\x00\x01\x00"), randomBytes(bytes)]);
const showImage = { execute: () => toolContent([{ type: "image", data: gif(MB) }]) };
const start = await fleetsOnOneRedis();

function clientAt(redis, store) {
  const client = createClient({ ...store, redis });
  onCleanup(() => client.close());
  return client;
}

test.each([
  ["in the clear", undefined],
  ["encrypted", `k:${randomBytes(32).toString("base64")}`],
])("large content travels in pieces, once, and arrives whole, %s", async (_, encryptionKeys) => {
  const fleet = await start({
    store: { encryptionKeys },
    tools: { read: { execute: () => "é😀".repeat(15_000) }, pay: { needsApproval: true } },
    script: [reply.toolCalls(Array(10).fill({ name: "read" })), reply.toolCall("pay"), "done"],
  });
  const { url, bytes } = await meterReplies(fleet.redis);
  const client = clientAt(url, fleet.store);
  const first = await fleet.worker({ redis: url });
  const request = { task: "t", context: { rows: "ü😀".repeat(100_000) }, attachments: [pdf(2 * MB)] };
  const old = await client.submit(request);
  await fleet.waitingFor(old.runRef, "approval");
  await first.close();
  await client.cancel(old.runRef);
  const { runRef } = await client.retry(old.runRef);
  await fleet.worker({ redis: url });
  const { waitingFor, request: stored } = await fleet.waitingFor(runRef, "approval");
  expect(stored.context).toEqual(request.context);

  const before = bytes.read;
  await fleet.client.decide(runRef, waitingFor.calls[0].callId, { decision: "approve" });
  expect(await fleet.client.wait(runRef)).toMatchObject({ result: "done", attempts: 1 });
  const { messages } = fleet.api.requests[2].body;
  expect(messages[0].content.at(-1).source.data).toBe(request.attachments[0].data);
  expect(messages[2].content.map(({ content }) => content)).toEqual(Array(10).fill("é😀".repeat(15_000)));
  expect(bytes.read - before).toBeLessThan(4.3 * MB * (encryptionKeys ? 1.45 : 1.1));
  expect(Math.max(bytes.largestCommand, bytes.largestReply)).toBeLessThan(BOUND);
  expect(await fleet.redis.client.keys("*upload:*")).toEqual([]);
});

test("large runs that wake together take turns to be fetched, and a small one passes them", async () => {
  const fleet = await start({ script: "done" });
  const attachments = [pdf(2 * MB)];
  const { results } = await fleet.client.submitBulk([..."abcdef"].map((task) => ({ task, attachments })));
  await fleet.worker({ redis: await startSlowLink(fleet.redis, 20 * MB), concurrency: 3 });
  await until(async () => (await fleet.client.overview()).waiting.capacity >= 3);
  await fleet.run({ task: "small" });
  for (const { runRef } of results)
    expect(await fleet.client.wait(runRef)).toMatchObject({ result: "done", attempts: 1 });
  expect(fleet.api.requests.findIndex(({ task }) => task === "small")).toBeLessThan(4);
});

test("lists read no tool results, and a conversation no context", async () => {
  const fleet = await start({
    tools: { read: { execute: () => "x".repeat(90_000) }, pay: { needsApproval: true } },
    script: ({ task }) =>
      task === "chat"
        ? "hi"
        : reply.toolCalls([{ name: "read" }, { name: "read" }, { name: "pay", input: { task } }]),
  });
  await fleet.worker();
  for (const task of "abcde")
    await fleet.waitingFor((await fleet.client.submit({ task })).runRef, "approval");
  for (let at = 0; at < 5; at++) {
    await fleet.run({
      task: "chat",
      inputs: { at },
      space: "chat",
      sessionId: "s",
      context: { rows: "x".repeat(100_000) },
    });
  }
  const { url, bytes } = await meterReplies(fleet.redis);
  const client = clientAt(url, fleet.store);
  expect((await client.approvals()).approvals.map((call) => call.arguments.task).join("")).toBe("edcba");
  const { messages } = await client.sessions.get("s", { space: "chat" });
  const texts = (some) => some.map(({ content }) => content.flatMap(({ text }) => text ?? []).join());
  expect(texts(messages.slice(0, -1))).toEqual(texts(fleet.api.requests.at(-1).body.messages));
  expect(texts(messages)[0]).toMatch('{"at":0}');
  expect(bytes.read).toBeLessThan(40_000);
});

test("over a slow link an upload finishes, and other calls are answered meanwhile", async () => {
  const { redis, store } = await start();
  const client = clientAt(await startSlowLink(redis, MB), store);
  let isDone = false;
  const uploading = client
    .submit({ task: "large", attachments: [pdf(4.5 * MB)] })
    .finally(() => (isDone = true));
  let answered = 0;
  for (; !isDone; answered++) await client.submit({ task: `small ${answered}` });
  expect((await uploading).state).toBe("queued");
  expect(answered).toBeGreaterThan(3);
});

test("a Redis that hangs up on a command of 1 MB takes a larger image", async () => {
  const fleet = await startFleet({
    redis: await startRedis({ args: ["--client-query-buffer-limit", "1mb"] }),
    tools: { show: showImage },
    script: [reply.toolCall("show"), "done"],
  });
  await fleet.worker();
  expect(await fleet.run({ task: "t", attachments: [pdf(MB)] })).toMatchObject({
    result: "done",
    attempts: 1,
  });
  expect(fleet.api.requests[1].body.messages[2].content[0].content[0].type).toBe("image");
});

test("where Redis limits a value, only that request or run suffers, and it is told", async () => {
  const fleet = await startFleet({
    redis: await startRedis({ args: ["--proto-max-bulk-len", "1mb"] }),
    tools: { show: showImage },
    script: [({ task }) => (task === "small" ? "done" : reply.toolCall("show"))],
  });
  const told = expect.stringMatching(/refused a value of \d{7} bytes.*proto-max-bulk-len/);
  const producer = await startHttpApi(fleet.store);
  const answer = await producer.call("POST /v1/runs", { json: { task: "t", attachments: [pdf(MB)] } });
  expect(answer).toMatchObject({ status: 413, body: { error: { message: told } } });
  await fleet.worker();
  expect(await fleet.run({ task: "t" })).toMatchObject({
    errorCode: "LIMIT_REACHED",
    error: told,
    attempts: 1,
    unresolvedCalls: [{ name: "show" }],
  });
  expect((await fleet.run({ task: "small" })).result).toBe("done");
});

test.each([
  ["Redis loses its pieces", async ({ client }) => void (await client.del(await client.keys("*upload:*")))],
  ["the reply to its script is lost", () => "drop-reply"],
])("an upload makes one whole run when %s", async (_, mishap) => {
  const fleet = await start();
  let isFirst = true;
  const proxy = await startRedisProxy(fleet.redis, (command) => {
    if (!isFirst || !controlOf(command)?.specs) return "forward";
    isFirst = false;
    return mishap(fleet.redis);
  });
  const inputs = { text: randomBytes(MB / 2).toString("hex") };
  await clientAt(proxy.url, fleet.store).submit({ task: "t", inputs, reuse: "live" });
  expect((await fleet.client.list()).runs).toMatchObject([{ inputs }]);
  expect(await fleet.redis.client.keys("*upload:*")).toEqual([]);
});

test("attachments too large to be set aside at once are stored in pieces, and reach the model whole after a retry", async () => {
  const fleet = await startFleet();
  const data = Buffer.concat([Buffer.from("%PDF-1.4\n"), randomBytes(4e6)]).toString("base64");
  const first = await fleet.client.submit({
    task: "t",
    attachments: [{ name: "📄.pdf", mediaType: "application/pdf", data }],
  });
  expect(await fleet.redis.client.type(`runlease:{s0}:files:${first.runRef}`)).toBe("list");
  await fleet.client.cancel(first.runRef);
  const { runRef } = await fleet.client.retry(first.runRef);
  await fleet.worker();
  await fleet.client.wait(runRef);
  const { title, source } = fleet.api.requests[0].body.messages[0].content.at(-1);
  expect([title, source.data === data]).toEqual(["📄.pdf", true]);
});
