import { getEventListeners } from "node:events";
import Anthropic from "@anthropic-ai/sdk";
import { trace } from "@opentelemetry/api";
import { fault, reply, startSimulatedApi } from "@runlease/simulator";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createAnthropicModel } from "./anthropic.js";

const PROMPT = {
  model: "claude-sonnet-5-6",
  system: "",
  tools: [],
  messages: [{ role: "user", content: [{ type: "text", text: "Hello" }] }],
};
const live = () => new AbortController().signal;

const CLIENTS = {
  own: (api) => ({ apiKey: api.apiKey, baseUrl: api.url }),
  injected: (api) => ({ client: new Anthropic({ apiKey: api.apiKey, baseURL: api.url, maxRetries: 5 }) }),
};

function open(options) {
  const model = createAnthropicModel(options);
  onTestFinished(() => model.close());
  const call = (more = {}, prompt = {}) =>
    model.call({ ...PROMPT, ...prompt }, { maxTokens: 1000, signal: live(), ...more });
  return { model, call };
}

describe.each(Object.keys(CLIENTS))("with the %s client", (kind) => {
  async function start(apiOptions = {}, options = {}) {
    const api = await startSimulatedApi(apiOptions);
    onTestFinished(() => api.close());
    return { api, ...open({ ...CLIENTS[kind](api), ...options }) };
  }

  test("a reply is streamed, and its counts equal the bill", async () => {
    const { api, call } = await start({ script: "Hello there", quota: { requestsPerMinute: 1 } });
    const listeners = { onText: vi.fn(), onFirstToken: vi.fn(), onQuota: vi.fn(), signal: live() };
    const outcome = await call(listeners, { system: "word".repeat(1000), cache: { setup: true } });
    const { calls, byModel, ...billed } = api.bill();
    expect(billed.cacheWrite).toBeGreaterThan(1000);
    expect(outcome).toEqual({
      kind: "reply",
      model: PROMPT.model,
      content: [
        { type: "thinking", thinking: "", signature: expect.stringContaining("simulated") },
        { type: "text", text: "Hello there" },
      ],
      stopReason: "end_turn",
      counts: { ...billed, cacheWrite1h: 0, reasoning: 4 },
      simulated: true,
    });
    expect(listeners.onText.mock.calls.join("")).toBe("Hello there");
    expect(listeners.onFirstToken).toHaveBeenCalledOnce();
    expect(getEventListeners(listeners.signal, "abort")).toEqual([]);

    expect(await call(listeners)).toMatchObject({ fault: "throttled", retryAfterMs: expect.any(Number) });
    const quota = { requests: { limit: 1, remaining: 0, resetAtMs: expect.any(Number) } };
    expect(listeners.onQuota.mock.calls).toEqual([[quota], [quota]]);
  });

  test("the request holds only what the prompt has", async () => {
    const { api, call } = await start();
    const schema = { type: "object", properties: {}, additionalProperties: false };
    const tools = [{ name: "look", input_schema: schema }];
    await call();
    await call({}, { system: "Be brief", tools, effort: "low", outputSchema: schema });
    const { model, messages } = PROMPT;
    const bare = { model, messages, max_tokens: 1000, stream: true };
    expect(api.requests.map((request) => request.body)).toEqual([
      bare,
      {
        ...bare,
        system: "Be brief",
        tools,
        output_config: { effort: "low", format: { type: "json_schema", schema } },
      },
    ]);
  });

  test("counts tokens, or gives undefined", async () => {
    const { api, model } = await start();
    expect(await model.countTokens(PROMPT, live())).toBe(8);
    expect(await model.countTokens(PROMPT, AbortSignal.abort())).toBeUndefined();
    api.refuseKey(api.apiKey);
    expect(await model.countTokens(PROMPT, live())).toBeUndefined();
  });

  const shouldRetry = (value) => ({ headers: { "x-should-retry": value } });
  test.each([
    [400, {}, "rejected"],
    [400, { message: "prompt is too long: 2 tokens > 1 maximum" }, "too-long"],
    [400, { message: "Your credit balance is too low to access the API" }, "account"],
    [400, { message: "You have reached your specified API usage limits." }, "account"],
    [400, { message: "You have reached your specified workspace API usage limits." }, "account"],
    [400, { message: "tools.0: 'credit balance is too low' is not permitted" }, "rejected"],
    [400, { errorCode: "request_body_timeout" }, "transient"],
    [400, shouldRetry("true"), "transient"],
    [401, {}, "account"],
    [402, {}, "account"],
    [403, {}, "forbidden"],
    [404, { message: "model: claude-none" }, "rejected"],
    [408, {}, "transient"],
    [409, {}, "transient"],
    [413, {}, "too-long"],
    [422, {}, "rejected"],
    [429, {}, "throttled"],
    [429, { errorCode: "ramp_limit_exceeded" }, "throttled"],
    [429, { errorCode: "schema_compilation_rate_limit_exceeded" }, "throttled"],
    [429, { errorCode: "enforced_spend_limit_reached", ...shouldRetry("false") }, "account"],
    [429, { errorCode: "contract_spend_limit_reached" }, "account"],
    [500, { type: "text from the wire" }, "transient"],
    [500, shouldRetry("false"), "rejected"],
    [503, {}, "transient"],
    [504, {}, "transient"],
    [529, {}, "overloaded"],
  ])("HTTP %i %j is %s, unbilled and not retried", async (status, options, expected) => {
    const { api, call } = await start({ script: fault.http(status, options) });
    const { blames: _, size: __, ...outcome } = await call();
    expect(outcome).toEqual({
      kind: "fault",
      fault: expected,
      type: expect.stringMatching(/^[a-z_]+$/),
      message: `HTTP ${status}: ${api.requests[0].error}`,
      mayBeBilled: false,
      simulated: true,
    });
    expect(api.requests).toHaveLength(1);
  });

  const toolCall = reply.toolCall("refund", { cents: 12_345, reason: "damaged" });
  test.each([
    ["transient", "incomplete_stream", fault.earlyEnd(toolCall)],
    ["transient", "connection_error", fault.destroySocket(toolCall)],
    ["transient", "api_error", fault.streamError("api_error", toolCall)],
    ["overloaded", "overloaded_error", fault.streamError("overloaded_error")],
    ["throttled", "rate_limit_error", fault.streamError("rate_limit_error")],
    ["transient", "incomplete_tool_call", fault.cutToolJson("refund", { cents: 12_345, reason: "damaged" })],
  ])("a broken stream is %s (%s) and keeps its counts", async (expected, type, script) => {
    const { api, call } = await start({ script });
    const outcome = await call();
    expect(outcome).toMatchObject({
      fault: expected,
      type,
      mayBeBilled: true,
      counts: api.requests[0].usage,
    });
    expect(api.requests).toHaveLength(1);
  });

  test.each([fault.html(), fault.hangUp()])("%j is transient, and may have been billed", async (script) => {
    const { call } = await start({ script });
    expect(await call()).toMatchObject({ fault: "transient", mayBeBilled: true });
  });

  test.each([
    ["max_tokens", toolCall, 8],
    ["max_tokens", toolCall, 4],
    ["refusal", fault.cutToolJson("refund", { cents: 1 }, { stopReason: "refusal" }), 1000],
    ["schema_enforcement_failed", { ...toolCall, stopReason: "schema_enforcement_failed" }, 1000],
  ])("a tool call cut by %s is left out of the reply", async (stopReason, script, maxTokens) => {
    const { api, call } = await start({ script });
    const outcome = await call({ maxTokens });
    expect(outcome).toMatchObject({
      stopReason,
      content: [{ type: "thinking" }],
      counts: api.requests[0].usage,
    });
  });

  test("a refusal has its details, and an unknown stop reason passes through", async () => {
    const { api, call } = await start({ script: reply.refusal({ category: "cyber" }) });
    expect((await call()).refusal).toEqual({ category: "cyber" });
    api.script(reply.text("So far", { stopReason: "server_timeout" }));
    expect((await call()).stopReason).toBe("server_timeout");
  });

  test.each([
    ["idle_timeout", fault.stall(), { idleTimeoutMs: 100 }],
    ["idle_timeout", fault.noResponse(), { idleTimeoutMs: 100 }],
    ["total_timeout", fault.endlessPings(5), { totalTimeoutMs: 100 }],
  ])("%s ends a call that would never end", async (type, script, limits) => {
    const { api, call } = await start({ script }, limits);
    expect(await call()).toMatchObject({ fault: "transient", type });
    await expect
      .poll(() => api.requests.every((request) => request.clientClosed), { timeout: 20_000 })
      .toBe(true);
  });

  test.each([fault.stall(), fault.noResponse()])("an abort closes the connection (%j)", async (script) => {
    const { api, call } = await start({ script });
    const controller = new AbortController();
    const outcome = call({ signal: controller.signal, onText: () => controller.abort() });
    if (script.kind === "no-response") await api.waitFor(() => true).then(() => controller.abort());
    const { usage } = await api.waitFor((request) => request.clientClosed);
    expect(await outcome).toMatchObject({
      fault: "aborted",
      mayBeBilled: true,
      ...(usage && { counts: usage }),
    });
  });

  test("an aborted signal sends nothing, and a refused connection is unbilled", async () => {
    const { api, call } = await start();
    expect(await call({ signal: AbortSignal.abort() })).toMatchObject({
      fault: "aborted",
      mayBeBilled: false,
    });
    await api.close();
    expect(await call()).toMatchObject({ fault: "transient", type: "connection_error", mayBeBilled: false });
    expect(api.requests).toEqual([]);
  });

  test("close() ends the calls in flight, and later ones", async () => {
    const { api, model, call } = await start({ script: fault.stall() });
    const outcome = call();
    await api.waitFor((request) => request.status);
    await model.close();
    expect(await outcome).toMatchObject({ fault: "transient", type: "closed" });
    expect(await call()).toMatchObject({ type: "closed", mayBeBilled: false });
    await api.waitFor((request) => request.clientClosed);
  });

  test.each(["onText", "onFirstToken", "onQuota"])(
    "a throwing %s gives a fault, not an exception",
    async (name) => {
      const { call } = await start({ quota: { requestsPerMinute: 1 } });
      const listener = () => {
        throw new Error("listener");
      };
      expect(await call({ [name]: listener })).toMatchObject({ fault: "transient" });
      expect(await call({ [name]: listener })).toMatchObject({ fault: "throttled" });
    },
  );
});

describe("the own client", () => {
  async function start(options = {}) {
    const api = await startSimulatedApi();
    onTestFinished(() => api.close());
    return { api, ...open({ ...CLIENTS.own(api), ...options }) };
  }

  test("an abort before the connection is made sends nothing", async () => {
    const { api, call } = await start();
    const controller = new AbortController();
    const outcome = call({ signal: controller.signal });
    controller.abort();
    expect(await outcome).toMatchObject({ fault: "aborted", mayBeBilled: false });
    await call({ maxTokens: 7 });
    expect(api.requests.map((request) => request.body.max_tokens)).toEqual([7]);
  });

  test("sends an auth token, and takes an unusable key as an account fault", async () => {
    const { api, call } = await start({ apiKey: undefined, authToken: "dummy-token" });
    await call();
    expect(api.requests[0].apiKey).toBe("dummy-token");
    const outcome = await open({ apiKey: "dummy\nkey", baseUrl: api.url }).call();
    expect(outcome).toMatchObject({ fault: "account", type: "credentials", mayBeBilled: false });
    expect(outcome.message).not.toContain("dummy");
  });

  test("starts no span and logs nothing", async () => {
    const getTracer = vi.fn();
    trace.setGlobalTracerProvider({ getTracer });
    vi.stubEnv("ANTHROPIC_LOG", "debug");
    const logs = ["debug", "info", "warn", "error"].map((level) => vi.spyOn(console, level));
    onTestFinished(() => {
      trace.disable();
      vi.unstubAllEnvs();
      vi.restoreAllMocks();
    });
    const { call } = await start();
    expect((await call({}, { model: "claude-opus-4-5" })).kind).toBe("reply");
    for (const spy of [getTracer, ...logs]) expect(spy).not.toHaveBeenCalled();
  });

  test.each([
    { baseUrl: "" },
    { baseUrl: "localhost:1" },
    { proxy: { httpsProxy: "proxy" } },
    { idleTimeoutMs: 0 },
  ])("refuses %j", (options) => {
    const create = () => createAnthropicModel({ apiKey: "dummy", baseUrl: "http://127.0.0.1:1", ...options });
    expect(create).toThrow(expect.objectContaining({ code: "INVALID_INPUT" }));
  });
});

describe("a client whose stream is not server-sent events", () => {
  const clientOf = (events) => ({
    messages: {
      create: () => ({ withResponse: async () => ({ data: events(), response: new Response(null) }) }),
    },
  });
  const start = {
    type: "message_start",
    message: { model: "cloud", usage: { input_tokens: 3, output_tokens: 1 } },
  };
  const stop = (reason) => [
    { type: "message_delta", delta: { stop_reason: reason }, usage: { output_tokens: 2 } },
    { type: "message_stop" },
  ];
  const outcomeOf = (events, error?) =>
    open({
      client: clientOf(async function* () {
        yield* events;
        if (error) throw error;
      }),
    }).call();

  test("is read through its iterator, and a whole reply survives a later error", async () => {
    expect(await outcomeOf([start, ...stop("end_turn")], new Error("reset"))).toEqual({
      kind: "reply",
      model: "cloud",
      content: [],
      stopReason: "end_turn",
      counts: { input: 3, output: 2 },
      simulated: false,
    });
    expect(await open({ client: clientOf(() => []) }).model.countTokens(PROMPT, live())).toBeUndefined();
  });

  const opened = { type: "content_block_start", index: 0, content_block: { type: "tool_use", input: {} } };
  const json = (index) => ({
    type: "content_block_delta",
    index,
    delta: { type: "input_json_delta", partial_json: "{}" },
  });
  test.each([
    ["incomplete_tool_call", [start, opened, ...stop("tool_use")]],
    [
      "malformed_stream",
      [start, opened, json(1), { type: "content_block_stop", index: 0 }, ...stop("tool_use")],
    ],
    ["malformed_stream", [start, opened, start]],
    ["incomplete_stream", [start, { type: "message_stop" }]],
    [
      "incomplete_stream",
      [start, opened, json(0), { type: "content_block_stop", index: 0 }, { type: "message_stop" }],
    ],
  ])("events out of order are %s", async (type, events) => {
    expect(await outcomeOf(events)).toMatchObject({ fault: "transient", type, counts: { input: 3 } });
  });

  test.each([
    [
      "a second start",
      [start, start, opened, json(0), { type: "content_block_stop", index: 0 }, ...stop("tool_use")],
    ],
    ["a block that is never closed", [start, opened, json(0), ...stop("tool_use")]],
    [
      "blocks counted from 1",
      [
        start,
        { ...opened, index: 1 },
        json(1),
        { type: "content_block_stop", index: 1 },
        ...stop("tool_use"),
      ],
    ],
    ["no stop reason", [start, opened, json(0), { type: "content_block_stop", index: 0 }, ...stop(null)]],
  ])("a whole call is used in spite of %s", async (_, events) => {
    expect(await outcomeOf(events)).toMatchObject({
      content: [{ type: "tool_use", input: {} }],
      mended: [expect.any(String)],
    });
  });

  test("output that was never counted is unknown, and not the opening count", async () => {
    const { counts } = await outcomeOf([
      start,
      { type: "message_delta", delta: { stop_reason: "end_turn" } },
    ]);
    expect(counts).toEqual({ input: 3 });
  });

  test("missing credentials are an account fault", async () => {
    const outcome = await outcomeOf([], new Anthropic.CredentialsError("none"));
    expect(outcome).toMatchObject({ fault: "account", type: "credentials", mayBeBilled: false });
  });
});
