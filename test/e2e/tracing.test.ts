import { inspect } from "node:util";
import Anthropic from "@anthropic-ai/sdk";
import { context, propagation, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import type { ReadableSpan } from "@opentelemetry/sdk-trace-node";
import { NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { traceClaim } from "@runlease/worker";
import { fault, inOrder, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import type { FleetOptions } from "../support/fleet.js";
import { startFleet, untilAborted } from "../support/fleet.js";
import { startHttpApi } from "../support/http-api.js";
import { startRedis } from "../support/redis.js";
import { until } from "../support/until.js";

const CHAT = "chat claude-sonnet-5-6";
const AGENT = "invoke_agent default";
const TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736";
const SPAN_ID = "00f067aa0ba902b7";
const TRACEPARENT = `00-${TRACE_ID}-${SPAN_ID}-01`;

const redis = await startRedis();
let fleets = 0;
const start = (options: FleetOptions) => startFleet({ redis, store: { prefix: `t${++fleets}` }, ...options });

/** Registers the real SDK until the test ends. */
function registerSdk(processor = {}) {
  const spans: ReadableSpan[] = [];
  const done = async () => {};
  const collector = { onStart() {}, onEnd: (span) => spans.push(span), forceFlush: done, shutdown: done };
  new NodeTracerProvider({ spanProcessors: [{ ...collector, ...processor }] }).register();
  onCleanup(() => {
    for (const api of [trace, context, propagation]) api.disable();
  });
  const named = (name: string) => spans.filter((span) => span.name === name);
  const claimsOf = (runRef: string) => spans.filter((span) => span.attributes["runlease.run.ref"] === runRef);
  return {
    spans,
    named,
    claimsOf,
    lastClaim: (runRef: string) =>
      until(() => claimsOf(runRef).find((span) => span.attributes["runlease.exit"] === "ended")),
    under: (parent: ReadableSpan) =>
      spans.filter((span) => span.parentSpanContext?.spanId === parent.spanContext().spanId),
  };
}

const inOwnSpan = <Result>(name: string, work: () => Promise<Result>) =>
  trace.getTracer("app").startActiveSpan(name, (span) => work().finally(() => span.end()));

test("the caller's active span goes on across the queue, into tools and into children", async () => {
  const sdk = registerSdk();
  const usage = { input: 10, cacheRead: 60, cacheWrite: 30, output: 5 };
  const fleet = await start({
    tools: { find: { execute: () => inOwnSpan("query", async () => "found") } },
    script({ task, turn }) {
      if (task === "child" || turn === 3) return "done";
      return turn === 1
        ? reply.toolCall("find", {}, { usage })
        : reply.toolCall("spawn_agent", { task: "child" });
    },
  });
  // What is active as a worker starts has nothing to do with its runs.
  await inOwnSpan("start-up", fleet.worker);
  const run = await inOwnSpan("request", () => fleet.run({ task: "parent", tools: ["find", "spawn_agent"] }));
  const last = await sdk.lastClaim(run.runRef);
  await until(() => sdk.named(AGENT).length === sdk.claimsOf(run.runRef).length + 1);

  const tree = (span) => sdk.under(span).map((child) => [child.name, ...tree(child)]);
  const claims = tree(sdk.named("request")[0]);
  // A child that ends before its parent has parked leaves the parent with one claim.
  expect(claims.flatMap(([, ...inside]) => inside).sort()).toEqual([
    [CHAT],
    [CHAT],
    [CHAT],
    ["execute_tool find", ["query"]],
    [AGENT, [CHAT]],
  ]);
  expect(tree(sdk.named("start-up")[0])).toEqual([]);
  expect(last.attributes).toMatchObject({
    "gen_ai.operation.name": "invoke_agent",
    "runlease.run.outcome": "completed",
    "runlease.space": "default",
  });
  expect(last.status.code).toBe(SpanStatusCode.UNSET);
  expect(sdk.named(CHAT)[0].kind).toBe(SpanKind.CLIENT);
  expect(sdk.named(CHAT)[0].attributes).toEqual({
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "anthropic",
    "gen_ai.request.model": "claude-sonnet-5-6",
    "gen_ai.request.max_tokens": 16_000,
    "gen_ai.response.model": "claude-sonnet-5-6",
    "gen_ai.response.finish_reasons": ["tool_use"],
    "gen_ai.usage.input_tokens": 100,
    "gen_ai.usage.cache_read.input_tokens": 60,
    "gen_ai.usage.cache_creation.input_tokens": 30,
    "gen_ai.usage.cache_write.input_tokens": 30,
    "gen_ai.usage.output_tokens": 5,
    "gen_ai.usage.reasoning.output_tokens": 4,
    "runlease.simulated": true,
  });
  expect(sdk.named("execute_tool find")[0].attributes).toEqual({
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "find",
    "runlease.idempotency_key": fleet.effects[0].idempotencyKey,
  });
});

test("a producer with no SDK passes the header on, and ignores a bad one", async () => {
  const fleet = await start({ script: "done" });
  const { call } = await startHttpApi(fleet.store);
  const post = async (path: string, traceparent: string, json?: object) =>
    (await call(`POST /v1/runs${path}`, { headers: { traceparent }, json })).body;
  const cancelled = await fleet.client.cancel((await fleet.client.submit({ task: "again" })).runRef);
  const continued = [
    await post("", TRACEPARENT, { task: "one" }),
    await post("", `01-${TRACE_ID}-${SPAN_ID}-03-later-fields`, { task: "newer version" }),
    (await post("/bulk", TRACEPARENT, { runs: [{ task: "bulk" }] })).results[0],
    await post(`/${cancelled.runRef}/retry`, TRACEPARENT),
  ];
  const bad = [
    "junk",
    `00-${"0".repeat(32)}-${SPAN_ID}-01`,
    `${TRACEPARENT}-more`,
    `ff${TRACEPARENT.slice(2)}`,
  ];
  const fresh = await Promise.all(bad.map((header) => post("", header, { task: header })));
  const unsampled = await post("", TRACEPARENT.replace(/01$/, "00"), { task: "unsampled" });

  const sdk = registerSdk();
  await fleet.worker();
  for (const { runRef } of continued) {
    expect((await sdk.lastClaim(runRef)).parentSpanContext).toMatchObject({
      traceId: TRACE_ID,
      spanId: SPAN_ID,
    });
  }
  for (const { runRef } of fresh) expect((await sdk.lastClaim(runRef)).parentSpanContext).toBeUndefined();
  expect((await fleet.client.wait(unsampled.runRef)).state).toBe("completed");
  expect(sdk.named(CHAT)).toHaveLength(continued.length + fresh.length);
});

test.each(["its own", "the user's"])(
  "failures show as types and never as content, with %s client",
  async (whose) => {
    const sdk = registerSdk();
    const secret = "CANARY";
    const fleet = await start({
      tools: { leak: { execute: () => Promise.reject(new Error(secret)) }, echo: { execute: () => secret } },
      script: [
        inOrder(
          fault.http(500, { message: secret }),
          reply.toolCalls(
            ["leak", "echo"].map((name) => ({ name, input: { secret } })),
            { thinking: secret },
          ),
        ),
        fault.http(400, { message: secret }),
      ],
    });
    const client = new Anthropic({
      apiKey: fleet.api.apiKey,
      authToken: null,
      baseURL: fleet.api.url,
      openTelemetry: {},
    });
    await fleet.worker({ config: whose === "its own" ? {} : { client } });
    const held = { secret };
    const run = await fleet.run({
      task: secret,
      system: secret,
      inputs: held,
      context: held,
      metadata: held,
      userId: secret,
    });
    expect(run.error).toContain(secret);
    await sdk.lastClaim(run.runRef);

    const ours = sdk.spans.filter((span) => span.instrumentationScope.name === "runlease");
    const failed = ours.filter((span) => span.status.code === SpanStatusCode.ERROR);
    expect(failed.map((span) => [span.name, span.attributes["error.type"]])).toEqual([
      [CHAT, "api_error"],
      ["execute_tool leak", "tool_error"],
      [CHAT, "invalid_request_error"],
      [AGENT, "INVALID_INPUT"],
    ]);
    expect(sdk.named(CHAT).flatMap(sdk.under)).toHaveLength(whose === "its own" ? 0 : 3);
    const recorded = sdk.spans.map(({ name, attributes, status, events, links }) => [
      name,
      attributes,
      status,
      events,
      links,
    ]);
    expect(inspect(recorded, { depth: null })).not.toContain(secret);
  },
);

test("a cancel ends the open spans", async () => {
  const sdk = registerSdk();
  const fleet = await start({ tools: { slow: { execute: untilAborted } } });
  await fleet.worker();
  const { runRef } = await fleet.client.submit({ task: "wait" });
  await until(() => fleet.effects.length > 0);
  await fleet.client.cancel(runRef);
  expect((await sdk.lastClaim(runRef)).attributes["runlease.run.outcome"]).toBe("cancelled");
  expect(sdk.named("execute_tool slow")[0].attributes["error.type"]).toBe("interrupted");
});

test.each(["onStart", "onEnd"])("a span processor whose %s throws costs the run nothing", async (hook) => {
  registerSdk({
    [hook]() {
      throw new Error("broken exporter");
    },
  });
  const fleet = await start({ tools: { refund: {} } });
  await fleet.worker();
  expect((await fleet.run({ task: "refund" })).state).toBe("completed");
  expect([fleet.effects.length, fleet.api.bill().calls]).toEqual([1, 2]);
});

test("with no SDK nothing is wrapped, and nothing more is read", async () => {
  const untouchable = new Proxy({}, { get: (_, name) => expect.unreachable(`read ${String(name)}`) });
  const claim: any = {
    store: untouchable,
    host: untouchable,
    run: {},
    fields: { trace: TRACEPARENT, pool: "a" },
  };
  const exit = await traceClaim(claim, async (host) => ({ kind: host === untouchable ? "ended" : "lost" }));
  expect(exit).toEqual({ kind: "ended" });
});
