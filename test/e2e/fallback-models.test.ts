import { fault, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { metric } from "../support/fleet.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { reading, readTool, sonnetUsd } from "../support/long-runs.js";

const startFleet = await fleetsOnOneRedis();
const [SONNET, OPUS, HAIKU] = ["claude-sonnet-5-6", "claude-opus-5-6", "claude-haiku-4-5"];
const NOT_FOUND = fault.http(404, { message: "model: none" });

/** `troubles` has, for a model, what it answers in place of `script`. */
async function fleetWith(troubles, { script = () => "Done.", config = {}, ...options } = {}) {
  const fleet = await startFleet({
    script: (request) => troubles[request.body.model] ?? script(request),
    config: { fallbackModels: [OPUS], ...config },
    ...options,
  });
  const worker = await fleet.worker();
  const asked = () => fleet.api.requests.filter(({ task }) => task !== "ping").map(({ body }) => body.model);
  return { ...fleet, asked, metrics: async () => (await worker.get("/metrics")).text() };
}

test.each([
  ["overloaded", fault.http(529)],
  ["overloaded", fault.streamError("overloaded_error")],
  ["not-found", NOT_FOUND],
  ["throttled", fault.http(429, { retryAfterSeconds: 60 })],
])(
  "a model that is %s is passed over at once, and the turn has the next one's price",
  async (reason, trouble) => {
    const { api, run, asked, metrics } = await fleetWith({ [SONNET]: trouble });
    const done = await run({ task: "Go" });
    expect(done).toMatchObject({ state: "completed", model: SONNET, models: [OPUS], attempts: 1 });
    expect(asked()).toEqual([SONNET, OPUS]);
    const { [OPUS]: opus, [SONNET]: sonnet } = api.bill().byModel;
    const opusUsd = (opus.input * 4 + opus.output * 20) / 1e6;
    expect(done.usage.estimatedCostUsd).toBeCloseTo(
      opusUsd + (reason === "overloaded" && sonnet ? sonnetUsd(sonnet) : 0),
      9,
    );
    expect(metric(await metrics(), `runlease_fallbacks_total{model="${SONNET}",reason="${reason}"}`)).toBe(1);
  },
);

test("while the fleet knows of an overload, other runs do not ask that model", async () => {
  const { run, asked } = await fleetWith({ [SONNET]: fault.http(529, { retryAfterSeconds: 60 }) });
  for (const task of ["A", "B", "C"]) expect((await run({ task })).models).toEqual([OPUS]);
  expect(asked()).toEqual([SONNET, OPUS, OPUS, OPUS]);
});

test("a throttled model is waited for until fallbackAfterMs, and not again at each turn", async () => {
  const { api, run } = await fleetWith(
    { [SONNET]: fault.http(429, { headers: { "retry-after-ms": "100" } }) },
    { script: reading(3), tools: { read: readTool(5) }, config: { fallbackAfterMs: 1000 } },
  );
  expect(await run({ task: "Go" })).toMatchObject({ state: "completed", models: [OPUS], attempts: 1 });
  const triesAt = (turn) =>
    api.requests.filter((each) => each.turn === turn && each.body.model === SONNET).length;
  const [first, fallen] = [api.requests[0], api.requests.find(({ body }) => body.model === OPUS)];
  expect(triesAt(1)).toBeGreaterThan(1);
  expect(fallen.receivedAtMs - first.receivedAtMs).toBeGreaterThanOrEqual(800);
  for (const turn of [2, 3, 4]) expect(triesAt(turn)).toBeLessThanOrEqual(1);
});

test("the run returns to its own model once that is well", async () => {
  const troubles = { [SONNET]: fault.http(529, { headers: { "retry-after-ms": "50" } }) };
  const script = ({ body }) => {
    delete troubles[SONNET];
    return body.model === SONNET ? "Back." : reply.toolCall("read", {}, { deltaMs: 20 });
  };
  const { run } = await fleetWith(troubles, { script, tools: { read: {} } });
  expect(await run({ task: "Go", limits: { maxTurns: 200 } })).toMatchObject({
    result: "Back.",
    models: [OPUS, SONNET],
  });
});

test("the list is gone through in order, and a run fails only if no model is found", async () => {
  const troubles = { [SONNET]: NOT_FOUND, [OPUS]: NOT_FOUND };
  const { run, asked } = await fleetWith(troubles, { config: { fallbackModels: [OPUS, HAIKU] } });
  expect((await run({ task: "A" })).models).toEqual([HAIKU]);
  troubles[HAIKU] = NOT_FOUND;
  expect(await run({ task: "B" })).toMatchObject({ errorCode: "INVALID_INPUT" });
  expect(asked()).toEqual([SONNET, OPUS, HAIKU, SONNET, OPUS, HAIKU]);
});

test.each([
  ["is overloaded too", { [OPUS]: fault.http(529) }, {}, {}],
  ["fails", { [OPUS]: fault.http(500) }, {}, { maxAttempts: 1 }],
  ["hangs up", { [OPUS]: fault.hangUp() }, {}, { maxAttempts: 1 }],
  ["is not found", { [OPUS]: NOT_FOUND }, {}, {}],
  ["refuses the request", { [OPUS]: fault.http(400) }, {}, {}],
  ["has no price under a cap", {}, { fallbackModels: ["own-model"] }, { maxCostUsd: 1 }],
  ["is too dear for the cap", {}, { prices: { [OPUS]: { input: 1e6, output: 1e6 } } }, { maxCostUsd: 1 }],
])("if the fallback %s, the run waits for its own model", async (_, own, config, limits) => {
  const troubles = { [SONNET]: fault.http(529, { headers: { "retry-after-ms": "50" } }), ...own };
  const { client, waitingFor } = await fleetWith(troubles, { config });
  const { runRef } = await client.submit({ task: "Go", limits });
  await waitingFor(runRef, "provider");
  delete troubles[SONNET];
  expect(await client.wait(runRef)).toMatchObject({ state: "completed", models: [SONNET], attempts: 1 });
});

test("an agent's list replaces the config's, and a smaller window is compacted for", async () => {
  const troubles = {};
  const pages = reading(10);
  const script = (request) => {
    if (request.turn === 9) troubles[SONNET] = fault.http(529, { retryAfterSeconds: 60 });
    return pages(request);
  };
  const agents = [{ name: "reader", task: "Read", tools: ["read"], fallbackModels: [HAIKU] }];
  const { api, run } = await fleetWith(troubles, {
    script,
    config: { agents },
    tools: { read: readTool(24_000) },
  });
  expect(await run({ agent: "reader" })).toMatchObject({
    state: "completed",
    models: [SONNET, HAIKU],
    compactions: 1,
  });
  expect(api.requests.filter(({ status }) => status === 400)).toEqual([]);
});

test("a fallback that is too dear for the day's cap does not park the run until midnight", async () => {
  const troubles = { [SONNET]: fault.http(529, { headers: { "retry-after-ms": "50" } }) };
  const { client, waitingFor } = await fleetWith(troubles, {
    config: { prices: { [OPUS]: { input: 1e4, output: 1e4 } } },
  });
  await client.spaces.put("default", { maxCostUsdPerDay: 0.3 });
  const { runRef } = await client.submit({ task: "Go" });
  await waitingFor(runRef, "provider");
  delete troubles[SONNET];
  expect((await client.wait(runRef)).models).toEqual([SONNET]);
});

test("a fallback's lower max_tokens does not stick to the run's own model", async () => {
  const troubles = { [SONNET]: fault.http(529, { headers: { "retry-after-ms": "50" } }) };
  const script = ({ body }) => {
    if (body.model === SONNET) return "Back.";
    if (body.max_tokens > 4096)
      return fault.http(400, { message: `max_tokens: ${body.max_tokens} > 4096, which is the maximum` });
    delete troubles[SONNET];
    return reply.toolCall("read", {}, { deltaMs: 20 });
  };
  const { api, run } = await fleetWith(troubles, { script, tools: { read: {} } });
  expect((await run({ task: "Go", limits: { maxTurns: 200 } })).models).toEqual([OPUS, SONNET]);
  expect(api.requests.at(-1).body.max_tokens).toBe(16_000);
});
