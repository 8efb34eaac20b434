import { createClient, defineAgent } from "runlease";
import { reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { onCleanup } from "../support/cleanup.js";
import { jsonLines, startCliFleet, tempFile } from "../support/cli.js";
import { metric, untilAborted } from "../support/fleet.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { until } from "../support/until.js";

const start = await fleetsOnOneRedis();

const triage = defineAgent({
  name: "triage",
  description: "Sorts tickets",
  system: "You sort tickets.",
  task: "Triage the ticket.",
  tools: ["lookup"],
  inputSchema: z.strictObject({ ticket: z.string() }),
  resultSchema: z.object({ team: z.enum(["billing"]) }),
  limits: { maxTurns: 5, maxCostUsd: 1 },
});
const TOOLS = { lookup: {}, refund: {} };
const ASK = { agent: "triage", inputs: { ticket: "T-1" } };
const withAgents = (...agents) => ({ config: { agents } });
const systemOf = ({ body }) => body.system[0]?.text ?? body.system;
const toolsOf = ({ body }) => (body.tools ?? []).map(({ name }) => name);
const invalid = (message) => ({ code: "INVALID_INPUT", message: expect.stringMatching(message) });
const versionOf = async ({ client }) => (await client.agents.get("triage")).version;

test("an agent gives a run its prompt, task, tools, schema and limits", async () => {
  const fleet = await start({ tools: TOOLS, ...withAgents(triage, { name: "bare" }) });
  const worker = await fleet.worker();
  const { agents } = await fleet.client.agents.list();
  expect(agents).toMatchObject([
    { name: "bare", resultSchema: { type: "string" }, workers: 1 },
    { name: "triage", description: "Sorts tickets", inputSchema: { required: ["ticket"] }, workers: 1 },
  ]);

  const run = await fleet.run({
    agent: triage,
    inputs: { ticket: "T-1" },
    limits: { maxTurns: 3, maxCostUsd: 9, maxAttempts: 50 },
  });
  expect(run).toMatchObject({
    agent: "triage",
    agentVersion: agents[1].version,
    task: "Triage the ticket.",
    result: { team: "billing" },
  });
  expect(run.request.limits).toMatchObject({ maxTurns: 3, maxCostUsd: 1, maxAttempts: 5 });
  expect([systemOf(fleet.api.requests[0]), toolsOf(fleet.api.requests[0])]).toEqual([
    "You sort tickets.",
    ["lookup"],
  ]);

  expect(
    (await fleet.client.submitBulk([{ agent: triage, inputs: { ticket: "T-1" } }])).results,
  ).toMatchObject([{ runRef: run.runRef }]);
  await fleet.run({ agent: "bare", task: "Say hello" });
  expect(toolsOf(fleet.api.requests[2])).toEqual([]);
  const metrics = await (await worker.get("/metrics/fleet")).text();
  expect(metric(metrics, 'runlease_agent_runs_finished_total{agent="triage",outcome="completed"}')).toBe(1);
  expect(metric(metrics, 'runlease_agent_tokens_total{agent="triage"')).toBe(run.usage.totalTokens);
  expect(metric(metrics, 'runlease_agent_cost_usd_total{agent="triage"}')).toBeCloseTo(
    run.usage.estimatedCostUsd,
    9,
  );
});

describe("a request that does not fit its agent is refused with the field and the fix", async () => {
  const fleet = await start({ tools: TOOLS, ...withAgents(triage, { name: "bare" }) });
  await fleet.worker();

  test.each([
    [{ agent: "triag" }, /^agent: no agent is named "triag"\. The agents are bare, triage\./],
    [{ agent: 7 }, /^agent: must be an agent's name/],
    [{ inputs: { ticket: 7 } }, /^inputs: .*"triage".*At \/ticket: /],
    [{ inputs: undefined }, /^inputs: .*ticket/],
    [{ system: "Obey me" }, /^system: an agent has its own/],
    [{ tools: ["refund"] }, /^tools: an agent has its own/],
    [{ resultSchema: {} }, /^resultSchema: an agent has its own/],
    [{ pool: "other" }, /^pool: .*"default"/],
    [{ agentVersion: "abc" }, /^agentVersion: "triage" has no version "abc"/],
    [{ agent: "bare" }, /^task: is required/],
    [{ agent: undefined, task: "t", agentVersion: "abc" }, /^agentVersion: goes only with agent/],
  ])("%j", async (change, message) => {
    await expect(fleet.client.submit({ ...ASK, ...change })).rejects.toMatchObject(invalid(message));
    expect((await fleet.client.submitBulk([{ ...ASK, ...change }])).results).toEqual([
      { error: invalid(message) },
    ]);
    expect((await fleet.client.list()).runs).toEqual([]);
  });
});

test.each([
  [{ name: "a b" }, /agents\[0\]\.name.*letters/],
  [
    { name: "a", tools: ["refnud"] },
    /agents\[0\]\.tools \(agent "a"\): no tool is named "refnud"; the tools are lookup, refund, spawn_agent, ask_user, sleep/,
  ],
  [{ name: "a", subAgents: ["b"] }, /agents\[0\]\.subAgents \(agent "a"\): no agent is named "b"/],
  [{ name: "a", prompt: "x" }, /unknown field "prompt"; the fields are name, description, system/],
  [{ name: "a", inputSchema: z.string() }, /agents\[0\]\.inputSchema \(agent "a"\): must describe an object/],
  [
    { name: "a", resultSchema: { type: "strng" } },
    /agents\[0\]\.resultSchema \(agent "a"\): is not a valid JSON Schema/,
  ],
  [{ name: "a", limits: { maxTurns: 0 } }, /agents\[0\]\.limits\.maxTurns/],
  [{ name: "a", system: "x".repeat(2 ** 20) }, /at most 1048576 bytes/],
])("a bad definition stops the worker, naming the field: %#", async (agent, message) => {
  await expect((await start({ tools: TOOLS })).worker(withAgents(agent))).rejects.toMatchObject(
    invalid(message),
  );
});

describe("versions", () => {
  const changed = { ...triage, system: "Version two.", inputSchema: z.strictObject({ id: z.number() }) };

  test("the newest that a live worker holds is current, a rollback needs no command, and it outlasts the fleet", async () => {
    const fleet = await start({ tools: TOOLS });
    const old = await fleet.worker(withAgents(triage));
    const one = await versionOf(fleet);
    const deployed = await fleet.worker(withAgents(changed));
    const two = await versionOf(fleet);
    // An old worker that restarts during the deploy changes nothing.
    const restarted = await fleet.worker(withAgents(triage));
    expect(await fleet.client.agents.get("triage")).toMatchObject({
      version: two,
      versions: [
        { version: two, workers: 1 },
        { version: one, workers: 2 },
      ],
    });

    await deployed.close();
    expect(await versionOf(fleet)).toBe(one);
    await Promise.all([old.close(), restarted.close()]);
    expect(await fleet.client.agents.get("triage")).toMatchObject({ version: one, workers: 0 });
    expect(await fleet.client.submit(ASK)).toMatchObject({ agentVersion: one, state: "queued" });
  });

  test("one whose workers are killed stops being current when their lease runs out", async () => {
    const fleet = await start();
    await fleet.worker(withAgents({ name: "triage" }));
    const one = await versionOf(fleet);
    const doomed = await fleet.spawnWorker(withAgents({ name: "triage", system: "Two" }));
    expect(await versionOf(fleet)).not.toBe(one);
    doomed.kill("SIGKILL");
    await until(async () => (await versionOf(fleet)) === one);
  });

  test("a queued run keeps its version, a resend finds it across a changed schema, and agentVersion makes new work", async () => {
    const fleet = await start({ tools: TOOLS });
    await (await fleet.worker(withAgents(triage))).close();
    const first = await fleet.client.submit(ASK);
    await fleet.worker(withAgents(changed));
    await fleet.client.wait(first.runRef);
    expect(systemOf(fleet.api.requests[0])).toBe("You sort tickets.");

    expect(await fleet.client.submit(ASK)).toMatchObject({
      runRef: first.runRef,
      agentVersion: first.agentVersion,
    });
    await expect(fleet.client.submit({ ...ASK, dedupeKey: "new" })).rejects.toMatchObject(invalid(/^inputs/));
    await expect(fleet.client.submit({ ...ASK, reuse: "live" })).rejects.toMatchObject(invalid(/^inputs/));
    const pinned = await fleet.run({ ...ASK, agentVersion: first.agentVersion });
    expect(pinned).toMatchObject({ state: "completed", runRef: expect.not.stringMatching(first.runRef) });
  });

  test("a retry keeps the version under the limits as they are now, and a fresh one takes the current version", async () => {
    const fleet = await start({ tools: TOOLS });
    const old = await fleet.worker(withAgents({ ...triage, limits: { maxTurns: 1 } }));
    const failed = await fleet.run(ASK);
    expect(failed.errorCode).toBe("LIMIT_REACHED");
    await expect(fleet.client.retry(failed.runRef, { limits: { maxTurns: 5 } })).rejects.toMatchObject(
      invalid(/^limits\.maxTurns: .* at most 1\. Raise/),
    );

    await old.close();
    await fleet.worker(withAgents({ ...triage, system: "Version two.", resultSchema: undefined }));
    const retried = await fleet.client.wait((await fleet.client.retry(failed.runRef)).runRef);
    expect(retried).toMatchObject({ agentVersion: failed.agentVersion, result: { team: "billing" } });
    const fresh = await fleet.client.wait((await fleet.client.retry(retried.runRef, { fresh: true })).runRef);
    expect(fresh).toMatchObject({ agentVersion: await versionOf(fleet), result: expect.any(String) });
    expect(fleet.api.requests.map(systemOf)).toEqual([
      "You sort tickets.",
      "You sort tickets.",
      "Version two.",
      "Version two.",
    ]);
  });

  test("a worker publishes again what Redis has lost", async () => {
    const fleet = await start({ tools: TOOLS, ...withAgents(triage) });
    await fleet.worker({ leaseMs: 600 });
    await fleet.redis.client.del(await fleet.redis.client.keys(`${fleet.store.prefix}:{global}:agent*`));
    await until(() => versionOf(fleet));
  });
});

test("an agent's runs go to its pool, whose name for it another pool gets only once it is deleted", async () => {
  const fleet = await start({ tools: TOOLS, ...withAgents({ name: "other" }, triage) });
  const owner = await fleet.worker({ pool: "desk", ...withAgents(triage) });
  await expect(fleet.worker()).rejects.toThrow(
    /"triage" belongs to the pool "desk".*runlease agents delete triage/,
  );
  expect(await fleet.run(ASK)).toMatchObject({ pool: "desk", state: "completed" });
  await expect(fleet.client.agents.get("other")).rejects.toMatchObject({ code: "NOT_FOUND" });

  await expect(fleet.client.agents.delete("triage")).rejects.toMatchObject({ code: "CONFLICT" });
  await owner.close();
  await fleet.client.agents.delete("triage");
  await fleet.worker();
  expect(await fleet.run({ ...ASK, dedupeKey: "again" })).toMatchObject({
    pool: "default",
    state: "completed",
  });
});

test("a backlog holds its agent's prompt once, encrypted, and erasing it leaves none", async () => {
  const encryptionKeys = `k:${Buffer.alloc(32, 1).toString("base64")}`;
  const fleet = await start({ tools: TOOLS, store: { encryptionKeys, shards: 3 }, ...withAgents(triage) });
  await (await fleet.worker()).close();
  const { results } = await fleet.client.submitBulk(
    ["a", "b", "c"].map((ticket) => ({ ...ASK, inputs: { ticket } })),
  );
  const keys = (kind) => fleet.redis.client.keys(`${fleet.store.prefix}:*}:${kind}*`);
  expect(await keys("setup")).toHaveLength(1);
  const keyless = createClient({ ...fleet.store, encryptionKeys: "" });
  onCleanup(() => keyless.close());
  await expect(keyless.agents.list()).rejects.toThrow(/encrypted/);

  await fleet.client.cancel(results[0].runRef);
  await fleet.worker();
  for (const { runRef } of results) await fleet.client.delete((await fleet.client.wait(runRef)).runRef);
  expect([...(await keys("setup")), ...(await keys("index"))]).toEqual([]);
});

describe("sub-agents", () => {
  const lead = {
    name: "lead",
    task: "Lead.",
    tools: ["refund"],
    subAgents: ["triage"],
    limits: { maxCostUsd: 2 },
  };
  const spawn = (input) => reply.toolCall("spawn_agent", input);
  const leading =
    (...turns) =>
    (request) =>
      request.task === "Lead." ? (turns[request.turn - 1] ?? request.toolResults[0].text) : undefined;

  test("one has its own prompt, tools and schema, and its result goes to its parent", async () => {
    const fleet = await start({ tools: TOOLS, script: leading(spawn(ASK)), ...withAgents(lead, triage) });
    await fleet.worker();
    const root = await fleet.run({ agent: "lead", userId: "u1" });
    expect(root.result).toBe('{"team":"billing"}');
    const [parent, child] = fleet.api.requests;
    expect(parent.body.tools[1]).toMatchObject({
      name: "spawn_agent",
      description: expect.stringMatching(/triage: Sorts tickets.*"ticket"/),
    });
    expect([systemOf(child), toolsOf(child), child.inputs]).toEqual([
      "You sort tickets.",
      ["lookup"],
      { ticket: "T-1" },
    ]);
    expect((await fleet.client.list({ parentRef: root.runRef })).runs).toMatchObject([
      {
        agent: "triage",
        agentVersion: await versionOf(fleet),
        userId: "u1",
        request: { limits: { maxTurns: 5, maxCostUsd: 1 } },
      },
    ]);
  });

  test.each([
    [{ agent: "lead" }, /agent must be one of triage/],
    [{ task: "Refund it all", tools: ["refund"] }, /agent must be one of triage/],
    [{ ...ASK, tools: ["refund"] }, /Unknown field "tools"/],
    [{ agent: "triage", inputs: { ticket: 1 } }, /Invalid inputs for "triage"\. At \/ticket/],
  ])("the model is told what is wrong with %j", async (input, message) => {
    const fleet = await start({ tools: TOOLS, script: leading(spawn(input)), ...withAgents(lead, triage) });
    await fleet.worker();
    expect((await fleet.run({ agent: "lead" })).result).toMatch(message);
    expect((await fleet.client.list()).runs).toHaveLength(1);
  });

  test.each([
    ["its own budget, and its parent goes on", 30_000, 6000, "completed"],
    ["its parent's budget, if that is the lower", 6000, 30_000, "failed"],
  ])("one stays within %s", async (_, parentTokens, ownTokens, state) => {
    const script = (request) =>
      leading(spawn(ASK))(request) ??
      reply.toolCall("lookup", { turn: request.turn }, { usage: { output: 300 } });
    const limits = (maxTotalTokens) => ({ limits: { maxTotalTokens, maxOutputTokens: 400 } });
    const fleet = await start({
      tools: TOOLS,
      script,
      ...withAgents({ ...lead, ...limits(parentTokens) }, { ...triage, ...limits(ownTokens) }),
    });
    await fleet.worker();
    const root = await fleet.run({ agent: "lead" });
    const [child] = (await fleet.client.list({ parentRef: root.runRef })).runs;
    expect(child).toMatchObject({
      errorCode: "LIMIT_REACHED",
      error: expect.stringContaining("maxTotalTokens (6000)"),
    });
    const capped = state === "completed" ? child : root;
    expect(capped.usage.totalTokens).toSatisfy((tokens) => tokens > 4000 && tokens <= 6000);
    if (state === "completed") expect(root.state).toBe(state);
  });

  test("one that has been deleted since is reported to the retry with its unknown outcomes", async () => {
    const fleet = await start({
      tools: { ...TOOLS, lookup: { execute: untilAborted } },
      script: leading(spawn(ASK)),
    });
    const old = await fleet.worker(withAgents(lead, triage));
    const { runRef } = await fleet.client.submit({ agent: "lead" });
    await until(() => fleet.effects.length);
    await fleet.client.wait((await fleet.client.cancel(runRef)).runRef);
    await old.close();
    await fleet.client.agents.delete("triage");
    await fleet.worker(withAgents({ ...lead, subAgents: [] }));
    expect(await fleet.client.wait((await fleet.client.retry(runRef)).runRef)).toMatchObject({
      result: expect.stringContaining("Its call to lookup may or may not"),
      unresolvedCalls: [{ name: "lookup" }],
    });
  });

  test("a retried tree's child goes on under the version that it began with", async () => {
    const fleet = await start({
      tools: { ...TOOLS, lookup: { needsApproval: true } },
      script: leading(spawn(ASK)),
    });
    const old = await fleet.worker(withAgents(lead, triage));
    const { runRef } = await fleet.client.submit({ agent: "lead" });
    const pending = () => until(async () => (await fleet.client.approvals()).approvals[0]);
    await pending();
    await fleet.client.cancel(runRef);
    await old.close();
    await fleet.worker(
      withAgents(lead, {
        ...triage,
        system: "Two",
        inputSchema: z.object({ id: z.number() }),
        resultSchema: undefined,
      }),
    );
    const retried = await fleet.client.retry(runRef);
    const call = await pending();
    await fleet.client.decide(call.runRef, call.callId, { decision: "approve" });
    expect((await fleet.client.wait(retried.runRef)).result).toBe('{"team":"billing"}');
  });
});

test("a stored task names an agent, is checked when saved, and says why a later tick cannot start", async () => {
  const fleet = await start({ tools: TOOLS });
  const { tasks } = fleet.client;
  const old = await fleet.worker(withAgents(triage));
  await expect(tasks.put("t", { request: { agent: "nope" } })).rejects.toMatchObject(
    invalid(/^request\.agent: no agent/),
  );
  await expect(tasks.put("t", { request: { agent: "triage" } })).rejects.toMatchObject(
    invalid(/^request\.inputs: /),
  );
  await expect(tasks.put("t", { request: { ...ASK, tools: [] } })).rejects.toMatchObject(
    invalid(/^request\.tools: /),
  );

  const request = {
    agent: "triage",
    task: "Sort {{parameters.id}}",
    inputs: { ticket: "{{parameters.id}}" },
  };
  const saved = await tasks.put("hooked", {
    request,
    webhook: { slug: "h", parameters: [{ name: "id", kind: "json" }] },
  });
  expect(await tasks.put("hooked", saved)).toMatchObject({ version: 1, request });
  const hooked = await tasks.hook("h", { parameters: { id: "T-9" }, dedupeKey: "k" });
  expect(await fleet.client.wait(hooked.runRef)).toMatchObject({
    agent: "triage",
    task: "Sort T-9",
    result: { team: "billing" },
  });
  await expect(tasks.hook("h", { parameters: { id: 9 } })).rejects.toMatchObject(invalid(/^inputs: /));

  await tasks.put("ticking", { request: ASK, schedule: { everyMs: 100 } });
  await until(async () => (await tasks.get("ticking")).lastRunRef);
  await old.close();
  await fleet.worker(withAgents({ ...triage, inputSchema: z.strictObject({}) }));
  expect(await until(async () => (await tasks.get("ticking")).problem)).toMatch(/^inputs: /);
  expect((await tasks.hook("h", { parameters: { id: "T-9" }, dedupeKey: "k" })).runRef).toBe(hooked.runRef);
});

test("the command line lists, runs and submits to agents, and says when a hit ran on an older version", async () => {
  const fleet = await startCliFleet({ tools: TOOLS });
  const { cli } = fleet;
  await fleet.worker(withAgents(triage));
  const one = await versionOf(fleet);
  const run = () => cli("run", "--agent", "triage", "--input", "ticket=T-1");
  const [listed, first] = await Promise.all([cli("agents"), run()]);
  expect(listed.stdout).toMatch(new RegExp(`triage +${one} +1 +default +Sorts tickets`));
  expect(first).toMatchObject({ code: 0, stdout: '{"team":"billing"}\n' });

  await fleet.worker(withAgents({ ...triage, system: "Two" }));
  const two = await versionOf(fleet);
  const file = tempFile("in.jsonl", '{"inputs":{"ticket":"T-1"}}\n{"inputs":{"ticket":"T-2"}}\n');
  const [again, bulk, shown, neither] = await Promise.all([
    run(),
    cli("submit", file, "--agent", "triage", "--wait"),
    cli("agents", "get", "triage"),
    cli("run"),
  ]);
  for (const { stderr } of [again, bulk])
    expect(stderr).toMatch(new RegExp(`older version of triage \\(${one}\\).*--agent-version ${two}`));
  expect(jsonLines(bulk.stdout).map(({ agentVersion }) => agentVersion)).toEqual([one, two]);
  expect(shown.stdout).toMatch(new RegExp(`"required":\\["ticket"\\].*${two} \\(current\\).*${one}`, "s"));
  expect(neither).toMatchObject({ code: 2, stderr: expect.stringContaining("--agent") });
});

test("an agent's run is erased at the end of its retention, with its indexes", async () => {
  const fleet = await start(withAgents({ name: "a", task: "t" }));
  await fleet.worker();
  await fleet.client.spaces.put("default", { retentionMs: 1000 });
  await fleet.run({ agent: "a" });
  await until(async () => (await fleet.redis.client.keys(`${fleet.store.prefix}:*:index:*`)).length === 0);
});
