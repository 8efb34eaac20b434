import { decodeRunEventLine, encodeRunEventLine } from "runlease";
import { fault, inOrder, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { latch } from "../support/fleet.js";
import { collect, fleetsOnOneRedis } from "../support/fleets.js";
import { startHttpApi } from "../support/http-api.js";
import { until } from "../support/until.js";

const start = await fleetsOnOneRedis();
const eventsOf = async ({ client }, runRef, options?) =>
  (await collect<any>(client.events(runRef, options))).map(({ event }) => event);
const kinds = (events) => events.map(({ kind }) => kind).join(" ");

test("the route gives flat lines with sorted keys, and following gives the same bytes as they happen", async () => {
  const answer = latch();
  const fleet = await start({
    tools: { get_order: {} },
    script: [
      reply.toolCalls([{ name: "get_order", input: { id: 7 }, id: "toolu_1" }], {
        usage: { input: 300, cacheRead: 7, cacheWrite: 3, output: 22 },
      }),
      reply.text("done", { hold: answer.opened, usage: { input: 400, output: 5 } }),
    ],
  });
  const http = await startHttpApi(fleet.store);
  const runRef = await http.submit({ task: "t" });
  expect((await http.call(`GET /v1/runs/${runRef}/events`)).text).toBe("");

  const { body, headers } = await http.open(`GET /v1/runs/${runRef}/events?follow=true`);
  const chunks = [];
  const followed = collect(body, chunks);
  await fleet.worker();
  await until(() => chunks.join("").includes('"Usage"'));
  expect(chunks.join("")).not.toContain("Terminal");
  answer.open();
  await followed;

  const model = '"model":"claude-sonnet-5-6"';
  const lines = chunks
    .join("")
    .replaceAll(/"reasoning_output_tokens":\d+,/g, "")
    .split("\n");
  expect(lines).toEqual([
    '{"accepted":true,"kind":"Route","protocol":"agent-run@1","schema_version":1}',
    `{"kind":"Turn",${model},"phase":"Selection","schema_version":1,"turn":1,"turn_stop":"ToolCalls"}`,
    '{"arguments":"{\\"id\\":7}","call_id":"toolu_1","kind":"ToolCall","name":"get_order","schema_version":1,"turn":1}',
    `{"cache_creation_input_tokens":3,"cached_input_tokens":7,"final_usage":true,"input_tokens":310,"kind":"Usage",${model},"output_tokens":22,"schema_version":1,"turn":1}`,
    `{"kind":"Turn",${model},"phase":"Selection","schema_version":1,"turn":2,"turn_stop":"EndTurn"}`,
    `{"cache_creation_input_tokens":0,"cached_input_tokens":0,"final_usage":true,"input_tokens":400,"kind":"Usage",${model},"output_tokens":5,"schema_version":1,"turn":2}`,
    '{"exit_status":0,"kind":"Terminal","protocol":"agent-run@1","schema_version":1,"steps":1,"stop_reason":"Completed"}',
    "",
  ]);
  expect(headers["content-type"]).toBe("application/x-ndjson");
  expect((await http.call(`GET /v1/runs/${runRef}/events`)).text).toBe(chunks.join(""));
  for (const line of lines.slice(0, -1)) expect(encodeRunEventLine(decodeRunEventLine(line))).toBe(line);
});

test("three attempts give one Route and one Terminal, and the Usage lines add up to the bill", async () => {
  const fleet = await start({
    script: inOrder(fault.earlyEnd(), fault.http(500), "not a number", reply.json(7)),
  });
  await fleet.worker();
  const { runRef } = await fleet.client.submit({ task: "t", resultSchema: { type: "integer" } });
  const events = await eventsOf(fleet, runRef, { follow: true });

  expect(await fleet.client.get(runRef)).toMatchObject({ attempts: 3, result: 7 });
  expect(kinds(events)).toBe("Route Usage Turn Usage Turn Usage Terminal");
  expect(events[1]).toMatchObject({ turn: 1, final_usage: false });
  expect([events[2].phase, events[4].phase]).toEqual(["Selection", "Arguments"]);
  const total = (name) => events.reduce((sum, event) => sum + (event[name] ?? 0), 0);
  const { input, cacheRead, cacheWrite, output } = fleet.api.bill();
  expect([total("input_tokens"), total("output_tokens")]).toEqual([input + cacheRead + cacheWrite, output]);
});

test.each([
  {
    end: "a limit",
    script: reply.toolCall("look"),
    request: { limits: { maxTurns: 2 } },
    terminal: { exit_status: 3, stop_reason: "StepBudget", steps: 1 },
  },
  {
    end: "a cut reply",
    script: reply.text("long", { usage: { output: 5000 } }),
    request: { limits: { maxOutputTokens: 1000 } },
    turnStop: "MaxOutputTokens",
    terminal: { exit_status: 3, stop_reason: "StepBudget" },
  },
  {
    end: "a refusal",
    script: reply.refusal({ content: [{ type: "tool_use", name: "look" }] }),
    turnStop: "Incomplete",
    terminal: { exit_status: 3, stop_reason: "Refused" },
  },
  {
    end: "a tool that no worker has",
    request: { tools: ["look", "fly"] },
    accepted: false,
    terminal: { exit_status: 3, stop_reason: "NoLocalExecutor", unperformed_actions: ["fly"] },
  },
  {
    end: "an approval that expires",
    script: reply.toolCall("refund"),
    request: { limits: { approvalTimeoutMs: 1 } },
    terminal: { exit_status: 4, stop_reason: "ApprovalRequired", unperformed_actions: ["refund"] },
  },
  {
    end: "provider errors",
    script: fault.http(500),
    request: { limits: { maxAttempts: 2 } },
    terminal: { exit_status: 1, error: expect.stringContaining("maxAttempts") },
  },
])("the Terminal after $end", async ({ script, request, terminal, turnStop, accepted = true }) => {
  const fleet = await start({
    script,
    tools: { look: {}, refund: { needsApproval: true } },
    config: { missingToolsGraceMs: 1 },
  });
  await fleet.worker({ leaseMs: 3000 });
  const { runRef } = await fleet.client.submit({ task: "t", ...request });
  const events = await eventsOf(fleet, runRef, { follow: true });

  expect(events[0]).toEqual({ kind: "Route", protocol: "agent-run@1", accepted });
  expect(events.at(-1)).toEqual({ kind: "Terminal", protocol: "agent-run@1", steps: 0, ...terminal });
  if (turnStop) expect(events.slice(1, -1)).toMatchObject([{ turn_stop: turnStop }, { kind: "Usage" }]);
  expect(await eventsOf(fleet, runRef)).toEqual(events);
});

test("a run cancelled before any worker saw it has a Route and a Terminal with the error", async () => {
  const fleet = await start();
  const { runRef } = await fleet.client.submit({ task: "t" });
  const followed = eventsOf(fleet, runRef, { follow: true });
  await fleet.client.cancel(runRef);
  expect(await followed).toEqual([
    { kind: "Route", protocol: "agent-run@1", accepted: true },
    { kind: "Terminal", protocol: "agent-run@1", exit_status: 1, steps: 0, error: "The run was cancelled." },
  ]);
});
