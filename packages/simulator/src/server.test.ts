import Anthropic from "@anthropic-ai/sdk";
import { describe, expect, onTestFinished, test } from "vitest";
import { fault, inOrder, reply } from "./script.js";
import { startSimulatedApi } from "./server.js";

const MODEL = "claude-sonnet-5-6";
const user = (content) => ({ role: "user", content });
const assistant = (content) => ({ role: "assistant", content });
const text = (value, more = {}) => ({ type: "text", text: value, ...more });
const tool = (name, more = {}) => ({ name, input_schema: { type: "object" }, ...more });
const use = (id) => ({ type: "tool_use", id, name: "look", input: {} });
const result = (id, more = {}) => ({ type: "tool_result", tool_use_id: id, content: "found", ...more });
const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } };
const ephemeral = { type: "ephemeral" };

async function start(options = {}) {
  const api = await startSimulatedApi(options);
  onTestFinished(() => api.close());
  const sdk = new Anthropic({ baseURL: api.url, apiKey: api.apiKey, maxRetries: 0 });
  const params = (more) => ({ model: MODEL, max_tokens: 1000, messages: [user("Hello")], ...more });
  const stream = (more = {}) => sdk.messages.stream(params(more));
  return {
    api,
    sdk,
    stream,
    ask: (more = {}) => stream(more).finalMessage(),
    create: (more = {}) => sdk.messages.create(params(more)),
  };
}

describe("replies", () => {
  test("a stream adds up to the plain reply, and both are billed once", async () => {
    const blocks = [
      text("One 😀😀😀 moment"),
      { type: "tool_use", id: "toolu_1", name: "look", input: { id: 7 } },
    ];
    const { api, ask, create } = await start({
      script: reply.blocks(blocks, { thinking: "Hm", deltas: 50 }),
    });
    const streamed = await ask();
    const { data: plain, response } = await create().withResponse();
    expect(streamed.content).toEqual(plain.content);
    expect(streamed.usage).toEqual(plain.usage);
    expect(plain.content).toMatchObject([{ thinking: "Hm" }, ...blocks]);
    expect(plain.stop_reason).toBe("tool_use");
    expect(response.headers.get("runlease-simulated")).toBe("true");
    expect([...response.headers.keys()].join()).not.toContain("ratelimit");
    const { input_tokens: input, output_tokens: output } = plain.usage;
    const line = { calls: 2, input: 2 * input, cacheRead: 0, cacheWrite: 0, output: 2 * output };
    expect(api.bill()).toEqual({ ...line, byModel: { [MODEL]: line } });
  });

  test("unscripted, each run of a conversation calls a tool and then fits its own schema", async () => {
    const { api, ask } = await start();
    const schema = { type: "object", properties: { id: { type: "integer" }, q: {} }, required: ["id"] };
    const tools = [tool("spawn_agent"), tool("look", { input_schema: schema })];
    const messages = [];
    async function run(id, ...more) {
      messages.push(user([text(`Task ${id}`), text(`<inputs>\n{"id":${id}}\n</inputs>`), ...more]));
      const { content } = await ask({ tools, messages });
      expect(content).toMatchObject([{ type: "thinking", thinking: "" }, { name: "look" }]);
      expect(content[1].input).toEqual({ id });
      messages.push(assistant(content), user([result(content[1].id)]));
      messages.push(assistant((await ask({ tools, messages })).content));
      return messages.at(-1).content[1].text;
    }
    expect(await run(1, text('<result_schema>\n{"const":"\\u003cb>"}\n</result_schema>'))).toBe('"<b>"');
    expect(await run(2)).toContain("simulated");
    expect(api.requests[3]).toMatchObject({
      turn: 4,
      exchangeTurn: 2,
      firstUserText: "Task 1",
      task: "Task 2",
      toolResults: [{ name: "look", text: "found", isError: false }],
    });
  });

  test("a repair continues its run, and a bare question starts a new one", async () => {
    const { api, ask } = await start({ thinking: false });
    const opening = user([
      text("Count"),
      text('Answer with this.\n<result_schema>\n{"const":3}\n</result_schema>'),
    ]);
    const followedBy = (next) =>
      ask({ tools: [tool("look")], messages: [opening, assistant("three"), user(next)] });
    expect((await followedBy("That is not valid JSON.")).content).toEqual([text("3")]);
    expect((await followedBy("And now?")).stop_reason).toBe("tool_use");
    expect(api.requests[1]).toMatchObject({ task: "And now?", exchangeTurn: 1, resultSchema: undefined });
  });

  test("a list is indexed by turn, and inOrder by call", async () => {
    const { ask } = await start({ thinking: false, script: ["one", inOrder(fault.http(500), "two")] });
    const messages = [user("a"), assistant("one"), user("b")];
    await expect(ask({ messages })).rejects.toMatchObject({ status: 500 });
    expect((await ask({ messages })).content).toEqual([text("two")]);
    expect((await ask()).content).toEqual([text("one")]);
  });

  test.each([{}, { usage: { output: 5000 } }])(
    "max_tokens cuts the output and the bill (%j)",
    async (options) => {
      const { api, ask } = await start({ thinking: false, script: reply.text("word".repeat(100), options) });
      const message = await ask({ max_tokens: 50 });
      expect(message.stop_reason).toBe("max_tokens");
      expect(message.content[0].text).toBe("word".repeat(options.usage ? 1 : 50));
      expect(api.bill().output).toBe(50);
    },
  );

  test("a refusal carries its details", async () => {
    const { ask } = await start({ script: reply.refusal({ category: "cyber" }) });
    expect(await ask()).toMatchObject({
      content: [],
      stop_reason: "refusal",
      stop_details: { category: "cyber" },
    });
  });

  test("a held stream goes on when released", async () => {
    let release;
    const hold = new Promise((resolve) => {
      release = resolve;
    });
    const { api, stream } = await start({ script: reply.text("abcd", { hold, deltas: 2, deltaMs: 1 }) });
    const call = stream();
    expect(await call.emitted("text")).toBe("ab");
    expect(api.bill().output).toBe(1);
    release();
    expect(await call.finalText()).toBe("abcd");
    expect(api.bill()).toMatchObject({ calls: 1, output: 5 });
  });

  test("counting tokens is free, and media has a fixed price", async () => {
    const { api, sdk } = await start();
    const count = await sdk.messages.countTokens({ model: MODEL, messages: [user([image])] });
    expect(count.input_tokens).toBe(1500);
    expect([api.requests.length, api.bill().calls]).toEqual([0, 0]);
  });

  test("without a log there is still a bill", async () => {
    const { api, ask } = await start({ log: false });
    await ask();
    expect([api.requests.length, api.bill().calls]).toEqual([0, 1]);
  });

  test("an error in a script is a 500, and fails close()", async () => {
    const { api, ask } = await start({ script: () => Promise.reject(new Error("bad script")) });
    await expect(ask()).rejects.toMatchObject({ status: 500 });
    await expect(api.close()).rejects.toThrow("bad script");
  });

  test("waitFor gives up, saying what it saw", async () => {
    const { api, ask } = await start();
    await ask();
    await expect(api.waitFor((request) => request.turn === 2, { timeoutMs: 1 })).rejects.toThrow(
      "turn 1: 200",
    );
  });
});

describe("faults", () => {
  test("an HTTP error has its type, code and retry-after", async () => {
    const { api, ask } = await start({
      script: fault.http(429, { errorCode: "ramp", retryAfterSeconds: 5 }),
    });
    const error = await ask().catch((thrown) => thrown);
    expect(error).toMatchObject({ status: 429, type: "rate_limit_error", errorCode: "ramp" });
    expect(error.headers.get("retry-after")).toBe("5");
    expect(api.bill().calls).toBe(0);
  });

  test.each([
    ["earlyEnd", fault.earlyEnd()],
    ["destroySocket", fault.destroySocket()],
    ["streamError", fault.streamError()],
  ])("%s is billed for what it reported", async (_, script) => {
    const { api, ask, create } = await start({ script });
    await expect(ask()).rejects.toThrow();
    await expect(create()).rejects.toThrow();
    expect(await api.waitFor((request) => request.endedAtMs)).toMatchObject({ clientClosed: false });
    expect(api.bill()).toMatchObject({ calls: 1, output: 1 });
  });

  test.each([
    ["stall", fault.stall(), 200],
    ["endlessPings", fault.endlessPings(1), 200],
    ["noResponse", fault.noResponse(), undefined],
  ])("%s lasts until the client closes", async (_, script, status) => {
    const { api, stream } = await start({ script });
    const call = stream();
    const ended = expect(call.done()).rejects.toThrow("aborted");
    await api.waitFor((request) => request.status === status);
    call.abort();
    await ended;
    const request = await api.waitFor((each) => each.clientClosed);
    expect(request.clientClosedAtMs).toBeGreaterThanOrEqual(request.receivedAtMs);
    expect(api.bill().calls).toBe(status ? 1 : 0);
  });
});

describe("rejections", () => {
  const format = (schema) => ({ output_config: { format: { type: "json_schema", schema } } });
  const closed = (properties) => ({ type: "object", properties, additionalProperties: false });
  const afterUse = (...content) => ({ messages: [user("a"), assistant([use("t1")]), user(content)] });
  const marked = (ttl) => text("a", { cache_control: { ...ephemeral, ttl } });
  const many = (count, schema) =>
    closed(Object.fromEntries(Array.from({ length: count }, (_, n) => [n, schema])));

  test.each([
    ["temperature: Extra inputs", { temperature: 1 }],
    ["at least one message", { messages: [] }],
    ["non-empty content", { messages: [user([])] }],
    ["content.0.text: text content", { messages: [user([text(" ")])] }],
    ["system: text content", { system: "" }],
    ["lone surrogate", { messages: [user("\ud83d")] }],
    ["prefill", { messages: [user("a"), assistant("b")] }],
    ["tool_choice", { tools: [tool("a")], tool_choice: { type: "any" } }],
    ["thinking.type", { thinking: { type: "disabled" } }],
    ["without `tool_result`", afterUse(text("b"))],
    ["without `tool_result`", afterUse(text("b"), result("t1"))],
    ["unexpected `tool_use_id`", afterUse(result("t1"), result("t2"))],
    ["ids must be unique", { messages: [user("a"), assistant([use("t"), use("t")]), user([result("t")])] }],
    ["cannot be empty", afterUse(result("t1", { is_error: true, content: "" }))],
    ["must be text", afterUse(result("t1", { is_error: true, content: [image] }))],
    ["inside `tool_result`", afterUse(result("t1", { content: [marked()] }))],
    ["not permitted in assistant", { messages: [user("a"), assistant([image]), user("b")] }],
    ["citations", { messages: [user([text("a", { citations: [{}] })])] }],
    ["maximum of 4", { messages: [user(Array(5).fill(marked()))] }],
    ["must not come after", { messages: [user([marked("5m"), marked("1h")])] }],
    ["names must be unique", { tools: [tool("a"), tool("a")] }],
    ["tools.0.name", { tools: [tool("a.b")] }],
    ["top level", { tools: [tool("a", { input_schema: { type: "object", anyOf: [] } })] }],
    ["'additionalProperties'", { tools: [tool("a", { strict: true })] }],
    ["'minimum'", format(closed({ a: { type: "integer", minimum: 1 } }))],
    ["'minItems'", format(closed({ a: { type: "array", minItems: 2 } }))],
    ["lookaround", format(closed({ a: { type: "string", pattern: "(?=a)" } }))],
    ["recursive", format(closed({ a: { $ref: "#" } }))],
    ["local '$ref'", format(closed({ a: { $ref: "other.json" } }))],
    ["optional parameters", format(many(25, { type: "string" }))],
    ["union types", format(many(17, { type: ["string", "null"] }))],
    ["prompt is too long", { messages: [user("word".repeat(2001))] }],
  ])("400: %s", async (message, params) => {
    const { api, create } = await start({ contextTokens: 2000 });
    await expect(create(params)).rejects.toMatchObject({ status: 400 });
    expect(api.requests[0].error).toContain(message);
    expect(api.bill().calls).toBe(0);
  });

  test("a body past 32 MB, a missing key and a refused key", async () => {
    const { api, create } = await start();
    await expect(create({ system: "x".repeat(33 * 2 ** 20) })).rejects.toMatchObject({ status: 413 });
    expect((await fetch(`${api.url}/v1/messages`, { method: "POST", body: "{" })).status).toBe(401);
    api.refuseKey(api.apiKey);
    await expect(create()).rejects.toMatchObject({ status: 401 });
    api.acceptKey(api.apiKey);
    expect((await create()).stop_reason).toBe("end_turn");
  });

  test.each([true, "Because", { redacted: true }])(
    "thinking (%j) is bound to its prefix",
    async (thinking) => {
      const { content } = await (await start({ thinking })).ask();
      const { ask } = await start();
      const messages = [
        user([text("Hello", { cache_control: ephemeral })]),
        assistant(content),
        user("More"),
      ];
      await ask({ messages });
      for (const change of [
        { system: "New" },
        { tools: [tool("a")] },
        { messages: messages.with(0, user("Hi")) },
      ]) {
        await expect(ask({ messages, ...change })).rejects.toThrow("bound to a different conversation");
      }
      const replay = (...blocks) => ask({ messages: messages.with(1, assistant(blocks)) });
      const edited = { ...content[0], [content[0].data ? "data" : "thinking"]: "edited" };
      await expect(replay(edited, content[1])).rejects.toThrow("Invalid `signature`");
      await expect(replay(content[0])).rejects.toThrow("final block");
      await ask({ system: "New", messages: messages.with(1, assistant([content[1]])) });
    },
  );

  test("a paused turn may be sent back without a user message", async () => {
    const { ask } = await start({ script: [reply.text("So far", { stopReason: "pause_turn" })] });
    const { content } = await ask();
    expect((await ask({ messages: [user("Hello"), assistant(content)] })).stop_reason).toBe("end_turn");
  });
});

describe("caching and quota", () => {
  const long = { system: "word".repeat(1000), cache_control: ephemeral };

  test("the next turn reads what the last one wrote, for the same model and a long prompt only", async () => {
    const { api, ask } = await start();
    const { content } = await ask(long);
    await ask({ ...long, messages: [user("Hello"), assistant(content), user("More")] });
    await ask({ ...long, model: "claude-opus-5-6" });
    await ask({ cache_control: ephemeral });
    const [first, second, otherModel, short] = api.requests.map((request) => request.usage);
    expect(first).toMatchObject({ input: 0, cacheRead: 0, cacheWrite: 1015 });
    expect(second.cacheRead).toBe(1015);
    expect(second.cacheWrite).toBeGreaterThan(0);
    expect(otherModel).toEqual(first);
    expect(short).toMatchObject({ input: 8, cacheRead: 0, cacheWrite: 0 });
  });

  test.each([
    ["requests", { requestsPerMinute: 1 }],
    ["input-tokens", { inputTokensPerMinute: 8 }],
    ["output-tokens", { outputTokensPerMinute: 2 }],
  ])("an empty bucket of %s throttles that model alone", async (name, quota) => {
    const { ask } = await start({ quota });
    await ask();
    const { status, headers } = await ask().catch((thrown) => thrown);
    expect(status).toBe(429);
    expect(Number(headers.get("retry-after"))).toBeGreaterThan(1);
    expect(headers.get(`anthropic-ratelimit-${name}-limit`)).toBe(String(Object.values(quota)[0]));
    expect(Date.parse(headers.get(`anthropic-ratelimit-${name}-reset`))).toBeGreaterThan(Date.now());
    await ask({ model: "claude-opus-5-6" });
  });

  test("cache reads are free of the input limit", async () => {
    const { api, ask } = await start({ quota: { inputTokensPerMinute: 1100 } });
    for (let call = 0; call < 3; call++) await ask(long);
    expect(api.bill().cacheRead).toBe(2030);
  });

  test("a bucket refills", async () => {
    const { api, ask } = await start({ quota: { requestsPerMinute: 600, burstSeconds: 0.1 } });
    await expect
      .poll(
        () =>
          ask()
            .catch(() => {})
            .then(() => api.bill().calls),
        { timeout: 30_000 },
      )
      .toBe(3);
  });
});
