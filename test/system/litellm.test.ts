import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fault, inOrder, reply, startSimulatedApi } from "runlease/testing";
import { expect, test } from "vitest";
import { onCleanup, tempDir } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";
import { freePort } from "../support/ports.js";
import { spawnProcess } from "../support/process.js";
import { until } from "../support/until.js";

const KEY = "sk-dummy-key-of-this-test";
/** Each of these stops a download, or a look for a metadata service. */
const OFFLINE = {
  ...Object.fromEntries(
    ["MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES"].map(
      (name) => [`LITELLM_LOCAL_${name}`, "True"],
    ),
  ),
  ...{
    LITELLM_TELEMETRY: "False",
    HF_HUB_OFFLINE: "1",
    AWS_EC2_METADATA_DISABLED: "true",
    NO_GCE_CHECK: "true",
  },
};

// LiteLLM's proxy, from PyPI, stands in front of the simulated API. .ci/run puts `litellm` on PATH.
const api = await startSimulatedApi();
onCleanup(api.close);
const [cwd, port] = [tempDir(), await freePort()];
const upstream = { model: "anthropic/claude-sonnet-4-6", api_base: api.url, api_key: api.apiKey };
const settings = {
  model_list: [{ model_name: "claude-sonnet-4-6", litellm_params: upstream }],
  router_settings: { num_retries: 0, disable_cooldowns: true },
  litellm_settings: { telemetry: false },
  general_settings: { master_key: KEY },
};
writeFileSync(join(cwd, "litellm.yaml"), JSON.stringify(settings));
const args = [
  "--config",
  "litellm.yaml",
  "--host",
  "127.0.0.1",
  "--port",
  String(port),
  "--telemetry",
  "False",
];
await spawnProcess("litellm", args, { ...OFFLINE, HOME: cwd }, { cwd }).waitForOutput(/Uvicorn running/, {
  timeoutMs: 180_000,
});

async function start(script, apiKey = KEY) {
  api.script(script);
  api.requests.length = 0;
  const fleet = await startFleet({ tools: { look: {} }, config: { model: "claude-sonnet-4-6" } });
  return { ...fleet, own: await fleet.worker({ provider: { baseUrl: `http://127.0.0.1:${port}`, apiKey } }) };
}

test("tools, thinking, structured output and the cache pass through, and usage equals the bill", async () => {
  const { run, effects } = await start();
  const resultSchema = {
    type: "object",
    properties: { n: { type: "integer" } },
    required: ["n"],
    additionalProperties: false,
  };
  const request = { task: "Look", system: "A rule. ".repeat(1000), resultSchema };
  const runs = [await run({ ...request, inputs: { n: 1 } }), await run({ ...request, inputs: { n: 2 } })];
  expect(runs).toMatchObject([1, 2].map((n) => ({ result: { n }, attempts: 1 })));
  expect(effects).toHaveLength(2);
  expect(api.requests.map(({ status, usage }) => [status, usage.cacheRead > 2000, usage.input])).toEqual([
    [200, false, 0],
    [200, true, 0],
    [200, true, 0],
    [200, true, 0],
  ]);
  const { input, cacheRead, cacheWrite, output } = api.bill();
  expect(runs[0].usage.totalTokens + runs[1].usage.totalTokens).toBe(input + cacheRead + cacheWrite + output);
});

test.each([
  ["a 429", fault.http(429, { retryAfterSeconds: 0 })],
  ["a 529", fault.http(529)],
])("%s behind it spends no attempt", async (_, refusal) => {
  const { run } = await start(inOrder(refusal, "done"));
  expect(await run({ task: "Go", limits: { maxAttempts: 1 } })).toMatchObject({ result: "done" });
});

test("a broken stream behind it runs no tool", async () => {
  const { run, effects } = await start(
    inOrder(fault.earlyEnd(reply.toolCall("look", { cents: 123_456 })), "done"),
  );
  expect((await run({ task: "Go" })).result).toBe("done");
  expect(effects).toEqual([]);
});

test.each([
  [
    "too long a prompt",
    {},
    fault.http(400, { message: "prompt is too long: 9 tokens > 1 maximum" }),
    "LIMIT_REACHED",
  ],
  ["a wrong request", {}, fault.http(400), "INVALID_INPUT"],
  ["a model that it lacks", { model: "unheard-of" }, "done", "INVALID_INPUT"],
])("%s fails only that run", async (_, request, script, errorCode) => {
  const { run, own } = await start(script);
  expect((await run({ task: "Go", ...request })).errorCode).toBe(errorCode);
  expect((await own.get("/readyz")).status).toBe(200);
});

test.each([
  ["its refusal of our key", "done", "sk-wrong"],
  ["a spent account behind it", fault.http(400, { message: "Your credit balance is too low" }), KEY],
])("%s stops the worker, and fails no run", async (_, script, key) => {
  const { client, own, waitingFor } = await start(script, key);
  await waitingFor((await client.submit({ task: "Go" })).runRef, "provider");
  await until(async () => (await own.get("/readyz")).status === 503);
});
