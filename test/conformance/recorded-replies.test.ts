import { once } from "node:events";
import { createServer } from "node:http";
import Anthropic from "@anthropic-ai/sdk";
import { createAnthropicModel } from "@runlease/worker/provider";
import { expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { RECORDINGS } from "./recordings.js";

const REPLIES = RECORDINGS.filter(({ route }) => route === "/v1/messages");

// The model's name is the number of the recording to answer with. Streams go in small pieces.
const server = createServer(async (request, response) => {
  const { model } = JSON.parse(Buffer.concat(await request.toArray()).toString());
  const { status, response: body } = REPLIES[Number(model)];
  const isStream = typeof body === "string";
  response.writeHead(status, { "content-type": isStream ? "text/event-stream" : "application/json" });
  const bytes = Buffer.from(isStream ? body : JSON.stringify(body));
  for (let at = 0; at < bytes.length; at += 97) response.write(bytes.subarray(at, at + 97));
  response.end();
});
await once(server.listen(0, "127.0.0.1"), "listening");
onCleanup(() => server.close().closeAllConnections());
const baseUrl = `http://127.0.0.1:${server.address().port}`;
const sdk = new Anthropic({ apiKey: "dummy", baseURL: baseUrl, maxRetries: 0, logLevel: "off" });
const ours = createAnthropicModel({ apiKey: "dummy", baseUrl, proxy: { noProxy: "*" } });
onCleanup(ours.close);

const messages = [{ role: "user", content: [{ type: "text", text: "Hello" }] }];
const replay = (recording) =>
  ours.call(
    { model: String(REPLIES.indexOf(recording)), system: "", tools: [], messages },
    { maxTokens: 100_000, signal: new AbortController().signal },
  );

async function bySdk(recording) {
  const body = { model: String(REPLIES.indexOf(recording)), max_tokens: 1000, messages };
  const isStream = typeof recording.response === "string";
  const message = await (isStream
    ? sdk.beta.messages.stream(body).finalMessage()
    : sdk.beta.messages.create(body));
  return JSON.parse(JSON.stringify(message));
}

/** What is billed: every iteration where there are several, and otherwise the top-level counts. */
function billed({ iterations, ...top }) {
  const sum = (field) => {
    const reported = (iterations?.length ? iterations : [top])
      .map((each) => each[field])
      .filter(Number.isInteger);
    return reported.length > 0 ? reported.reduce((total, count) => total + count) : undefined;
  };
  return {
    input: sum("input_tokens"),
    output: sum("output_tokens"),
    cacheRead: sum("cache_read_input_tokens"),
    cacheWrite: sum("cache_creation_input_tokens"),
    cacheWrite1h: top.cache_creation?.ephemeral_1h_input_tokens,
    reasoning: top.output_tokens_details?.thinking_tokens,
    searches: top.server_tool_use?.web_search_requests || undefined,
  };
}

test("there are replies of both kinds", () => {
  expect(new Set(REPLIES.map(({ response }) => typeof response))).toEqual(new Set(["string", "object"]));
});

test.for(REPLIES.filter(({ status }) => status === 200))(
  "$name is read as the SDK reads it",
  async (recording) => {
    const [reply, message] = await Promise.all([replay(recording), bySdk(recording)]);
    expect(reply).toMatchObject({ kind: "reply", model: message.model, stopReason: message.stop_reason });
    const isCodeAlone =
      message.usage.input_tokens === 0 && message.content.some(({ caller }) => caller?.tool_id);
    expect(reply.counts).toEqual({
      ...billed(message.usage),
      ...(isCodeAlone && { cacheRead: 0, cacheWrite: 0 }),
    });
    // The SDK makes a plausible object of a call that was cut short. We leave it out, so that it can never run.
    const isCut = message.stop_reason === "max_tokens" && message.content.at(-1)?.type === "tool_use";
    expect(reply.content).toEqual(isCut ? message.content.slice(0, -1) : message.content);
    expect(reply.unreadable).toBeUndefined();
  },
);

const FAULTS = [
  [/rate limit/, { fault: "throttled" }],
  [/invalid x-api-key/, { fault: "account" }],
  [/prompt is too long/, { fault: "too-long" }],
  [/^model: /, { fault: "rejected", blames: { part: "model" } }],
  [/^messages\./, { fault: "rejected", blames: { part: "other-content" } }],
  [/effort level/, { fault: "rejected" }],
];

test.for(REPLIES.filter(({ status }) => status !== 200))(
  "$name is a fault of the right kind",
  async (recording) => {
    const { message } = recording.response.error;
    await expect(bySdk(recording)).rejects.toMatchObject({ status: recording.status });
    expect(await replay(recording)).toMatchObject({
      ...FAULTS.find(([wording]) => wording.test(message))[1],
      message: `HTTP ${recording.status}: ${message}`,
      mayBeBilled: false,
    });
  },
);
