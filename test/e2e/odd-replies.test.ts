import { fault, inOrder, reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { metric } from "../support/fleet.js";
import { fleetsOnOneRedis } from "../support/fleets.js";

const startFleet = await fleetsOnOneRedis();

async function runWith(script, request = {}, tools = { pay: {} }) {
  const fleet = await startFleet({ script, tools });
  const worker = await fleet.worker();
  return { ...fleet, worker, done: await fleet.run({ task: "Pay", ...request }) };
}

const texts = (...parts) => reply.blocks(parts.map((text) => ({ type: "text", text })));
const raw = (rawInput) => reply.toolCalls([{ name: "pay", rawInput }]);

describe.concurrent("call ids", () => {
  test("equal, empty and odd ones each run once, in one turn and across turns and runs", async () => {
    const calls = (...ids) => reply.toolCalls(ids.map((id, n) => ({ name: "pay", id, input: { n } })));
    const script = ({ exchangeTurn }) =>
      [calls("call_0", "call_0", "", "pay:0"), calls("call_0"), "done"][exchangeTurn - 1];
    const { done, run, effects, worker } = await runWith(script, {
      sessionId: "s",
      limits: { maxToolCalls: 5 },
    });
    expect(done).toMatchObject({ result: "done", toolCalls: 5 });
    expect(effects.map(({ args }) => args.n)).toEqual([0, 1, 2, 3, 0]);
    expect(await run({ task: "Again", sessionId: "s" })).toMatchObject({ result: "done", toolCalls: 5 });
    expect(metric(await (await worker.get("/metrics")).text(), 'runlease_mends_total{kind="call-id"}')).toBe(
      4,
    );
  });

  test("an approval of one call is not its twin's", async () => {
    const twins = reply.toolCalls([1, 2].map((n) => ({ name: "pay", id: "call_0", input: { n } })));
    const { client, worker, waitingFor, effects } = await startFleet({
      script: [twins, "done"],
      tools: { pay: { needsApproval: true } },
    });
    await worker();
    const { runRef } = await client.submit({ task: "Pay" });
    const [first, second] = (await waitingFor(runRef, "approval")).waitingFor.calls;
    await client.decide(runRef, first.callId, { decision: "deny" });
    await client.decide(runRef, second.callId, { decision: "approve" });
    expect((await client.wait(runRef)).result).toBe("done");
    expect(effects.map(({ args }) => args)).toEqual([{ n: 2 }]);
  });
});

describe.concurrent("an answer in several blocks", () => {
  const object = { resultSchema: { type: "object" } };
  test.each([
    ["text", texts("Do not ship:", " ", "it leaks."), {}, "Do not ship: it leaks."],
    [
      "constrained text",
      texts("Do not ", "ship"),
      { resultSchema: { type: "string", maxLength: 50 } },
      "Do not ship",
    ],
    ["JSON after talk", texts("Here it is.", '{"a":1}'), object, { a: 1 }],
    ["JSON in pieces", texts('{"a":', "1}"), object, { a: 1 }],
    [
      "talk before thinking",
      reply.blocks([
        { type: "text", text: "Let me see." },
        { type: "thinking", thinking: "" },
        { type: "text", text: "Yes" },
      ]),
      {},
      "Yes",
    ],
    [
      "a paused turn",
      [
        reply.text("Do not ship: ", { stopReason: "pause_turn" }),
        reply.text("it leaks.", { thinking: false }),
      ],
      {},
      "Do not ship: it leaks.",
    ],
  ])("%s", async (_, script, request, result) => {
    const { done, client } = await runWith(script, request);
    expect(done.result).toEqual(result);
    expect((await client.list()).runs[0].result).toEqual(result);
  });
});

describe.concurrent("a whole reply, oddly framed, is used at once", () => {
  test.each([
    { stopReason: "end_turn" },
    { stopReason: "tool_calls" },
    { ending: "[DONE]" },
    { ending: "nothing" },
  ])("%j", async (options) => {
    const { done, api, effects } = await runWith([
      reply.toolCall("pay", { n: 1 }, options),
      reply.text("done", { ending: options.ending }),
    ]);
    expect(done).toMatchObject({ result: "done", attempts: 1, usage: { outputTokens: api.bill().output } });
    expect([api.requests.length, effects.length]).toEqual([2, 1]);
  });
});

describe.concurrent("a model's mistakes", () => {
  const inputSchema = {
    type: "object",
    properties: { ids: { type: "array", items: { type: "object" } }, note: { type: "string" } },
  };
  test.each([
    ['{"note":"one\ntwo"}', { note: "one\ntwo" }],
    ['{"ids":"[{\\"a\\":1}]","note":"[1]"}', { ids: [{ a: 1 }], note: "[1]" }],
    ['"{\\"note\\":\\"twice\\"}"', { note: "twice" }],
  ])("the evident value of %s is used", async (json, args) => {
    const { done, effects } = await runWith([raw(json), "done"], {}, { pay: { inputSchema } });
    expect(done).toMatchObject({ attempts: 1, modelTurns: 2 });
    expect(effects.map((effect) => effect.args)).toEqual([args]);
  });

  test.each([
    ["{'note': 1}", "not valid JSON"],
    ['{"id":1234567890123456789}', "id: The number 1234567890123456789 would be read as"],
    ['{"cents":1,"cents":100}', "given twice"],
    ["[1]", "must be a JSON object"],
  ])("it is told of %s, and the call does not run", async (json, told) => {
    const { done, api, effects } = await runWith([raw(json), "done"]);
    expect(done).toMatchObject({ result: "done", attempts: 1 });
    expect(api.requests[1].toolResults).toMatchObject([
      { isError: true, text: expect.stringContaining(told) },
    ]);
    expect(effects).toEqual([]);
  });

  test("a call that breaks off twice is the model's doing", async () => {
    const { done, api } = await runWith([fault.cutToolJson("pay", { cents: 123_456 }), "done"]);
    expect(done).toMatchObject({ result: "done", attempts: 2 });
    expect(api.requests[2].toolResults[0].text).toMatch("could not be read");
  });

  test("a result whose number would round is repaired", async () => {
    const { done, api } = await runWith(['{"id":1234567890123456789}', '{"id":"1234567890123456789"}'], {
      resultSchema: {},
    });
    expect(done.result).toEqual({ id: "1234567890123456789" });
    expect(JSON.stringify(api.requests[1].body.messages.at(-1))).toMatch("Put it in quotes");
  });

  test("the same failing call ends the run early, and a retry may go on", async () => {
    const { done, api, client } = await runWith(
      reply.toolCall("pay", { ids: 1 }),
      {},
      { pay: { inputSchema } },
    );
    expect(done).toMatchObject({
      errorCode: "PROVIDER_FAILURE",
      modelTurns: 5,
      error: expect.stringContaining('same failing call to "pay"'),
    });
    api.script("done");
    expect((await client.wait((await client.retry(done.runRef)).runRef)).result).toBe("done");
  });

  test("different unreadable calls are not the same failing call", async () => {
    const steps = Array.from({ length: 6 }, (_, n) => raw(`{'n': ${n}}`));
    expect((await runWith([...steps, "done"])).done.result).toBe("done");
  });

  test("a call of unknown outcome, spelt another way, is still a repeat", async () => {
    const pay = { inputSchema, timeoutMs: 20, execute: () => new Promise(() => {}) };
    const script = [reply.toolCall("pay", { ids: "[{}]" }), reply.toolCall("pay", { ids: [{}] })];
    const { client, worker, waitingFor, effects } = await startFleet({ script, tools: { pay } });
    await worker();
    const { waitingFor: wait } = await waitingFor((await client.submit({ task: "Pay" })).runRef, "approval");
    expect(effects).toMatchObject([{ idempotencyKey: wait.calls[0].idempotencyKey }]);
  });

  test("a failing call between others that succeed may be repeated", async () => {
    const steps = Array.from({ length: 6 }, () => [
      reply.toolCall("pay", { ids: 1 }),
      reply.toolCall("pay"),
    ]).flat();
    expect((await runWith(inOrder(...steps, "done"), {}, { pay: { inputSchema } })).done.result).toBe("done");
  });
});
