import { join } from "node:path";
import { findLocalModel, startLocalModel } from "@runlease/cli/local";
import { expect, test, vi } from "vitest";
import { onCleanup, tempDir } from "../support/cleanup.js";
import { metric, startFleet } from "../support/fleet.js";
import { startHttpApi } from "../support/http-api.js";
import { isRunning, ROOT, runCli, runProcess, spawnCli, spawnProcess } from "../support/process.js";
import { until } from "../support/until.js";

// Real weights on the real llama-server. The model is tiny and answers badly, so these assert what runlease
// owes whatever it says. .ci/local-model installs both.
const GGUF = process.env.LOCAL_MODEL_GGUF!;
const RUNS = 20;
const TEAMS = ["billing", "shipping", "product"];

async function start() {
  vi.stubEnv("LLAMA_ARG_ENDPOINT_METRICS", "1");
  const source = findLocalModel(GGUF);
  const server = await startLocalModel(source);
  onCleanup(server.stop);
  const { baseUrl, apiKey } = server.provider;
  const fleet = await startFleet();
  const env = { REDIS_URL: fleet.redis.url, ANTHROPIC_BASE_URL: baseUrl, ANTHROPIC_API_KEY: apiKey };
  const flags = [
    "--config",
    "examples/support-triage/runlease.config.ts",
    "--concurrency",
    "2",
    "--metrics-port",
    "0",
  ];
  const serverMetrics = async () =>
    (await fetch(`${baseUrl}/metrics`, { headers: { authorization: `Bearer ${apiKey}` } })).text();
  return {
    ...fleet,
    http: await startHttpApi(fleet.store),
    model: source.name,
    counted: async (name) => metric(await serverMetrics(), `llamacpp:${name} `),
    async spawnWorker() {
      const worker = spawnCli(["worker", ...flags, "--lease-ms", "4000"], env);
      await worker.waitForOutput(/worker started/);
      return worker;
    },
  };
}

/** The support-triage example's request. */
const triage = (model, n) => ({
  task: "Triage this support ticket.",
  inputs: { ticketId: `T-100${(n % 3) + 1}` },
  resultSchema: {
    type: "object",
    properties: {
      ticketId: { type: "string" },
      team: { enum: TEAMS },
      urgency: { enum: ["low", "normal", "high"] },
      summary: { type: "string", description: "One sentence for the person who takes the ticket." },
    },
    required: ["ticketId", "team", "urgency", "summary"],
    additionalProperties: false,
  },
  limits: { maxTotalTokens: 50_000, maxOutputTokens: 300 },
  ...{ model, dedupeKey: String(n) },
});

function expectResultOrClearFailure(run) {
  expect(run.simulated).toBeUndefined();
  expect(run.modelTurns).toBeGreaterThan(0);
  if (run.state !== "completed")
    expect(run.error).toMatch(/no valid result|maxOutputTokens|same failing call/);
  else {
    expect(Object.keys(run.result).sort()).toEqual(["summary", "team", "ticketId", "urgency"]);
    expect(TEAMS).toContain(run.result.team);
  }
}

test(`${RUNS} runs end in a valid result or a clear failure, with usage equal to the server's`, async () => {
  const { http, client, model, counted, spawnWorker } = await start();
  await spawnWorker();
  const refs = await Promise.all(Array.from({ length: RUNS }, (_, n) => http.submit(triage(model, n))));
  const runs = await Promise.all(refs.map((runRef) => client.wait(runRef)));
  console.log(`${model}: ${runs.filter(({ result }) => result).length} of ${RUNS} runs completed.`);
  runs.forEach(expectResultOrClearFailure);
  const total = (of) => runs.reduce((sum, { usage }) => sum + of(usage), 0);
  expect(total((usage) => usage.outputTokens)).toBe(await counted("tokens_predicted_total"));
  expect(total((usage) => usage.inputTokens - usage.cachedInputTokens)).toBe(
    await counted("prompt_tokens_total"),
  );
});

test("a run whose worker is killed in mid-call is finished by another", async () => {
  const { http, client, model, counted, spawnWorker } = await start();
  const first = await spawnWorker();
  const runRef = await http.submit(triage(model, 0));
  await until(() => counted("requests_processing"));
  first.kill("SIGKILL");
  await spawnWorker();
  const run = await client.wait(runRef);
  expectResultOrClearFailure(run);
  expect(run).toMatchObject({ attempts: 2, usage: { unmeteredCalls: 1 } });
});

test("a conversation that outgrows the model's window learns it from the refusal, and is compacted", async () => {
  vi.stubEnv("LLAMA_ARG_CTX_SIZE", "4096");
  const { client, run, model, spawnWorker } = await start();
  await spawnWorker();
  const lookup = (id) => [
    { role: "user", content: `What is in box ${id}?` },
    { role: "assistant", content: [{ type: "tool_use", id, name: "open_box", input: { id } }] },
    {
      role: "user",
      content: [{ type: "tool_result", tool_use_id: id, content: "A red ball and a cup. ".repeat(100) }],
    },
    { role: "assistant", content: "Red balls and cups." },
  ];
  const chat = (id) => [
    { role: "user", content: `Box ${id} holds a red ball and a cup. `.repeat(25) },
    { role: "assistant", content: "I have noted that." },
  ];
  const outcomes = {};
  for (const [sessionId, exchange] of Object.entries({ lookup, chat })) {
    await client.sessions.put(sessionId, { messages: [..."abcdefghij"].flatMap(exchange) });
    const ended = await run({
      task: "Say hello.",
      model,
      sessionId,
      tools: [],
      limits: { maxOutputTokens: 500 },
    });
    const { entries } = await client.journal(ended.runRef);
    expect(entries.find(({ type }) => type === "fault").tooLong).toMatchObject({ window: 2048 });
    outcomes[sessionId] = {
      kinds: entries.flatMap(({ kind }) => kind ?? []),
      turns: ended.modelTurns,
      error: ended.error,
    };
  }
  console.log(`${model}: ${JSON.stringify(outcomes)}`);
  expect(outcomes.lookup).toMatchObject({ kinds: ["shed"], turns: 1 });
  // A model this small may never end its summary.
  if (outcomes.chat.turns === 0) expect(outcomes.chat.error).toMatch("summaries of it could not be used");
  else expect(outcomes.chat.kinds).toContain("summary");
});

test("npm start -- --local runs the example, refuses a budget in dollars, and leaves nothing running", async () => {
  const dataDir = tempDir();
  const args = ["start", "--", "--local", GGUF, "--port", "0", "--metrics-port", "0", "--data-dir", dataDir];
  const dev = spawnProcess("npm", args, { npm_config_update_notifier: "false" }, { cwd: ROOT });
  const [, url] = await dev.waitForOutput(/still running\.\s+API +(\S+)/, { timeoutMs: 500_000 });
  expect(dev.stdout()).toMatch("on llama-server");
  expect(dev.stdout() + dev.stderr()).toMatch(/"team": "|The run ended failed: The (model|run)/);

  const capped = await runCli(["run", "Hello", "--max-cost-usd", "1"], { RUNLEASE_URL: url });
  expect(capped.stderr).toMatch(/has no price.*Add prices/);
  const { stdout } = await runProcess("ps", ["-A", "-o", "pid=,args="]);
  const pids = [...stdout.matchAll(/^ *(\d+) llama-server --model/gm)].map(([, pid]) => Number(pid));
  expect(pids).toHaveLength(1);
  dev.killGroup("SIGINT");
  await dev.exited;
  await until(async () => !(await isRunning(pids[0])));
});

test.each([
  ["absent.gguf", /no file "absent.gguf"/],
  [join(ROOT, "README.md"), /could not load README.md/],
])("--local %s says what is wrong", async (model, why) => {
  const { code, stderr } = await runCli(
    ["dev", "--local", model, "--port", "0", "--metrics-port", "0"],
    {},
    { cwd: tempDir() },
  );
  expect([code > 0, stderr]).toEqual([true, expect.stringMatching(why)]);
});
