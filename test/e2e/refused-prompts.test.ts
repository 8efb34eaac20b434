import { toolContent } from "runlease";
import { fault, inOrder, reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { pngOf } from "../support/png.js";
import { until } from "../support/until.js";

const startFleet = await fleetsOnOneRedis();
const refuse = (message, more = {}) => fault.http(400, { message, ...more });
const image = (png) => ({ type: "image", data: png, mimeType: "image/png" });
const sent = (request) => JSON.stringify(request.body.messages);
const LINKED = { name: "a.png", mediaType: "image/png", url: "https://files.example/a.png" };

async function started(options) {
  const fleet = await startFleet({ tools: { look: {} }, ...options });
  return { ...fleet, own: await fleet.worker() };
}

describe.concurrent("a bad block", () => {
  test("an image that is too tall becomes a note before it is sent", async () => {
    const { run, api } = await started({
      tools: { look: { execute: () => toolContent([image(pngOf(1280, 9000))]) } },
    });
    expect((await run({ task: "Look" })).state).toBe("completed");
    expect(api.requests[1].toolResults[0].text).toMatch("1280×9000");
  });

  test("one that the provider refuses later goes, with the thinking after it, for the whole conversation", async () => {
    // It is too large only once the request has over 20 images.
    const batches = [[pngOf(3000, 10)], Array.from({ length: 20 }, (_, n) => pngOf(10, n + 1))];
    const tools = { look: { execute: () => toolContent(batches.shift().map(image)) } };
    const { run, api, client } = await started({
      tools,
      script: [reply.toolCall("look"), reply.toolCall("look"), "seen", "again"],
    });
    const done = await run({ task: "Look", sessionId: "s" });
    expect(done).toMatchObject({ result: "seen", attempts: 1 });
    expect((await run({ task: "And?", sessionId: "s" })).result).toBe("again");
    expect(api.requests.map(({ status }) => status)).toEqual([200, 200, 400, 200, 200]);
    expect(sent(api.requests[4]).match(/"type":"image"/g)).toHaveLength(20);
    expect(sent(api.requests[4])).toMatch("An image was left out");
    expect(JSON.stringify(await client.messages(done.runRef)).match(/"type":"image"/g)).toHaveLength(21);
  });

  test("thinking that is bound to a file that has changed is left out", async () => {
    const bound = refuse("messages.1.content.0: The block is bound to a different conversation.");
    const { run, api } = await started({
      script: [reply.toolCall("look"), inOrder(bound, reply.toolCall("look")), "done"],
    });
    expect(await run({ task: "Look", attachments: [LINKED] })).toMatchObject({ result: "done", attempts: 1 });
    expect(api.requests.map((request) => sent(request).match(/"thinking",/g)?.length ?? 0)).toEqual([
      0, 1, 0, 1,
    ]);
  });

  test("an attachment that has gone is dropped once read, and fails a run that never read it", async () => {
    const gone = refuse("Unable to download the file. Please verify the URL and try again.");
    const script = (request) =>
      sent(request).includes(LINKED.url) && (request.turn > 1 || request.task === "Never") ? gone : undefined;
    const { run } = await started({ script });
    expect((await run({ task: "Once", attachments: [LINKED] })).state).toBe("completed");
    expect(await run({ task: "Never", attachments: [LINKED] })).toMatchObject({
      errorCode: "INVALID_INPUT",
      error: expect.stringContaining("Unable to download"),
    });
  });

  test("a dead link in the history costs a new run neither its own image nor the same link later", async () => {
    let isDead = false;
    const script = (request) =>
      isDead && sent(request).includes(LINKED.url) ? refuse("Unable to download the file.") : "seen";
    const { run, api } = await started({ script, tools: {} });
    const data = pngOf(1, 1).toString("base64");
    await run({ task: "One", sessionId: "s", attachments: [LINKED] });
    isDead = true;
    expect(
      (await run({ task: "Two", sessionId: "s", attachments: [{ name: "b", mediaType: "image/png", data }] }))
        .result,
    ).toBe("seen");
    isDead = false;
    await run({ task: "Three", sessionId: "s", attachments: [LINKED] });
    const last = api.requests.at(-1);
    expect([last.status, sent(last).includes(data), sent(last).split(LINKED.url).length - 1]).toEqual([
      200,
      true,
      1,
    ]);
  });

  test("a refusal that nothing mends ends the run", async () => {
    const { run, api } = await started({
      script: [reply.toolCall("look"), refuse("bound to a different conversation")],
    });
    expect((await run({ task: "Look" })).errorCode).toBe("INVALID_INPUT");
    expect(api.requests).toHaveLength(3);
  });
});

describe.concurrent("output room", () => {
  test.each([
    [{ effort: "xhigh" }, [64_000]],
    [{ effort: "max", limits: { maxOutputTokens: 500 } }, [500]],
    [{ effort: "high" }, [16_000]],
    [{ model: "claude-haiku-4-5", limits: { maxOutputTokens: 100_000 } }, [100_000, 64_000]],
  ])("%j asks for %j", async (request, asked) => {
    const { run, api } = await started({ tools: {} });
    expect((await run({ task: "Think", ...request })).state).toBe("completed");
    expect(api.requests.map(({ body }) => body.max_tokens)).toEqual(asked);
  });
});

describe.concurrent("account trouble", () => {
  test.each([
    refuse("Budget has been exceeded! Current cost: 1.2, Max budget: 1.0", { type: "budget_exceeded" }),
    refuse("anthropic-workspace-id is required when authenticating with this key"),
    refuse("This workspace must set a region", { errorCode: "inference_geo_required" }),
    fault.http(422, { message: "Words that nobody has seen before" }),
    fault.http(404, { type: "gateway_error", message: "No such route" }),
  ])("$message stops the claiming, and fails no run", async (trouble) => {
    const { client, api, own } = await started({ script: trouble });
    const { results } = await client.submitBulk(Array.from({ length: 20 }, (_, n) => ({ task: `Run ${n}` })));
    await until(async () => (await own.get("/readyz")).status === 503);
    await until(() => own.logs.some((line) => line.includes(trouble.message)));
    api.script("done");
    for (const { runRef } of results)
      expect(await client.wait(runRef)).toMatchObject({ result: "done", attempts: 1 });
    expect((await own.get("/readyz")).status).toBe(200);
  });

  test("a probe that says nothing costs an attempt, so the run does not loop", async () => {
    const { run } = await started({
      script: ({ task }) => (task === "ping" ? fault.http(500) : refuse("No")),
    });
    expect(await run({ task: "Go", limits: { maxAttempts: 2 } })).toMatchObject({
      errorCode: "PROVIDER_FAILURE",
      attempts: 2,
    });
  });

  test("a key that the provider quotes stays out of the log", async () => {
    const { client, api, own } = await started({
      script: ({ apiKey }) => fault.http(401, { message: `Bad key ${apiKey}` }),
    });
    await client.submit({ task: "Go" });
    await until(() => own.logs.join().includes("Bad key [hidden]"));
    expect(own.logs.join()).not.toContain(api.apiKey);
  });

  test("the same words for one run alone fail only that run", async () => {
    const { run, own } = await started({
      script: ({ task }) => (task === "Bad" ? refuse("Words that nobody has seen before") : "done"),
    });
    expect((await run({ task: "Bad" })).errorCode).toBe("INVALID_INPUT");
    expect((await own.get("/readyz")).status).toBe(200);
  });
});
