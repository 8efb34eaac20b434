import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createClient } from "runlease/http";
import { fault, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { latch, startFleet } from "../support/fleet.js";
import { collect } from "../support/fleets.js";
import { pgDump, startPostgres } from "../support/postgres.js";
import { spawnCli } from "../support/process.js";
import { recordPublished } from "../support/published.js";
import { CALLBACKS, startReceiver } from "../support/receiver.js";
import { startRedis } from "../support/redis.js";
import { startRedisProxy } from "../support/redis-proxy.js";
import { until } from "../support/until.js";

const PLACES = `task input context user system workerSystem schema metadata attachment fileName callbackUrl
  dedupeKey message steering thinking argument toolResult toolError reason decider childTask delta result
  providerError refusal definition parameter label agentSystem agentTask question answer completion
  tokenContext tokenUser chatMessage chatId tagName tagValue forkSystem`.split(/\s+/);
const canary = Object.fromEntries(PLACES.map((place) => [place, `canary-${place}-end`]));

/** Base64 hides nothing, so every run of it is searched decoded too. */
function found(text) {
  const decoded = (text.match(/[A-Za-z0-9+/]{16,}/g) ?? []).map((run) => Buffer.from(run, "base64"));
  const all = text + Buffer.concat(decoded).toString("latin1");
  return PLACES.filter((place) => all.includes(canary[place]));
}

function script(rest) {
  const calls = [
    { type: "tool_use", name: "look", input: { note: canary.argument } },
    { type: "tool_use", name: "broken" },
    { type: "tool_use", name: "refund", id: "c", input: { note: canary.argument } },
    { type: "tool_use", name: "spawn_agent", input: { task: canary.childTask } },
  ];
  const answer = [
    { type: "text", text: canary.delta.repeat(4) },
    { type: "text", text: JSON.stringify([canary.result]) },
  ];
  return ({ firstUserText, toolResults }) => {
    if (firstUserText === "fails") return fault.http(500, { message: canary.providerError });
    if (firstUserText === "is refused") return reply.refusal({ explanation: canary.refusal });
    if (firstUserText === canary.agentTask && toolResults.length === 0) {
      return reply.toolCalls([
        { name: "ask_user", id: "q", input: { question: canary.question } },
        { name: "later" },
      ]);
    }
    if (firstUserText !== canary.message) return "done";
    return toolResults.length === 0
      ? reply.blocks(calls, { thinking: canary.thinking })
      : reply.blocks(answer, { deltas: 2, hold: rest.opened });
  };
}

/** Puts every canary through a real producer and worker, and returns all that they let out. */
async function exercise(encryptionKeys) {
  const [rest, token] = [latch(), latch()];
  const redis = await startRedis({ args: ["--appendonly", "yes", "--appendfsync", "no"] });
  const published = await recordPublished(redis, "*");
  const archiveUrl = (await startPostgres()).url;
  const commands = [];
  const proxy = await startRedisProxy(redis, ({ args }) => void commands.push(args.join(" ")));
  const fleet = await startFleet({
    redis,
    store: { encryptionKeys, archiveUrl },
    config: {
      system: canary.workerSystem,
      agents: [
        { name: "named", system: canary.agentSystem, task: canary.agentTask, tools: ["ask_user", "later"] },
      ],
    },
    script: script(rest),
    tools: {
      look: { execute: () => canary.toolResult, label: [canary.label] },
      broken: { execute: () => Promise.reject(new Error(canary.toolError)) },
      refund: { needsApproval: true },
      later: { deferred: true, execute: (_, { completionToken }) => token.open(completionToken) },
    },
  });
  const receiver = await startReceiver();
  const env = {
    LOG_LEVEL: "trace",
    REDIS_URL: proxy.url,
    RUNLEASE_ENCRYPTION_KEYS: encryptionKeys,
    RUNLEASE_ARCHIVE_URL: archiveUrl,
    RUNLEASE_CALLBACK_HOSTS: CALLBACKS.callbackHosts,
    RUNLEASE_WEBHOOK_SECRET: CALLBACKS.webhookSecret,
  };
  const producer = spawnCli(["serve", "--port", "0"], env);
  const worker = await fleet.spawnWorker({ env, leaseMs: 15_000 });
  const { url } = JSON.parse((await producer.waitForOutput(/^.*"producer listening".*$/m))[0]);
  async function send(route, json, status?) {
    const [method, path] = route.split(" ");
    const headers = { "content-type": "application/json" };
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(json) });
    const body = await response.json();
    expect(status ? response.status : body.error).toBe(status);
    return body;
  }

  await send("PUT /v1/sessions/chat", { messages: [{ role: "user", content: canary.message }] });
  const { runRef } = await send("POST /v1/runs", {
    task: canary.task,
    sessionId: "chat",
    tools: ["look", "broken", "refund", "spawn_agent"],
    inputs: { note: canary.input },
    context: { note: canary.context },
    userId: canary.user,
    system: canary.system,
    resultSchema: { type: "array", description: canary.schema },
    metadata: canary.metadata,
    tags: { [canary.tagName]: canary.tagValue },
    attachments: [{ name: canary.fileName, mediaType: "application/pdf", data: btoa(canary.attachment) }],
    callbackUrl: `${receiver.url}/${canary.callbackUrl}`,
    dedupeKey: canary.dedupeKey,
  });
  await fleet.waitingFor(runRef, "approval");
  await send(`POST /v1/runs/${runRef}/messages`, { messages: [canary.steering], id: canary.steering });
  const denial = { decision: "deny", reason: canary.reason, decidedBy: canary.decider };
  await send(`POST /v1/runs/${runRef}/approvals/c`, denial);
  let streamed = "";
  for await (const text of (await fetch(`${url}/v1/runs/${runRef}/stream`)).body.pipeThrough(
    new TextDecoderStream(),
  )) {
    streamed += text;
    if (streamed.includes(canary.delta)) rest.open();
  }
  expect((await fleet.client.get(runRef)).result).toEqual([canary.result]);
  await until(() => receiver.received.some(({ event }) => event.type === "run.finished"));

  const forked = await send(`POST /v1/runs/${runRef}/fork`, { atTurn: 2, system: canary.forkSystem });
  await fleet.client.wait(forked.runRef);
  await send(`GET /v1/runs?tag=${canary.tagName}:${canary.tagValue}&userId=${canary.user}`);

  for (const [task, said] of [
    ["fails", canary.providerError],
    ["is refused", canary.refusal],
  ]) {
    const run = await send("POST /v1/runs", { task, limits: { maxAttempts: 2 } });
    expect((await fleet.client.wait(run.runRef)).error).toContain(said);
  }
  const named = await send("POST /v1/runs", { agent: "named" });
  await fleet.waitingFor(named.runRef, "answer");
  await send("POST /v1/completions", { token: await token.opened, result: canary.completion });
  await send(`POST /v1/runs/${named.runRef}/approvals/q`, { decision: "resolve", result: canary.answer });
  await fleet.client.wait(named.runRef);
  if (encryptionKeys) expect(commands.join()).not.toContain(await token.opened);

  const asked = {
    agent: "named",
    sessionId: "web",
    userId: canary.tokenUser,
    context: { note: canary.tokenContext },
  };
  const chatToken = (await send("POST /v1/tokens", asked)).token;
  await collect(createClient({ url }).chat.send(chatToken, { id: canary.chatId, text: canary.chatMessage }));
  expect(commands.join()).not.toContain(chatToken);

  const webhook = { slug: "hook", parameters: [{ name: "note" }] };
  await send("PUT /v1/tasks/job", { request: { task: `${canary.definition} {{parameters.note}}` }, webhook });
  await fleet.client.wait(
    (await send("POST /v1/hooks/hook", { parameters: { note: canary.parameter } })).runRef,
  );
  await send("POST /v1/runs", { task: "t", [canary.input]: 1 }, 400);

  await until(async () => (await redis.client.keys("*archive:backlog")).length === 0);
  for (const each of [producer, worker]) each.kill();
  await Promise.all([producer.exited, worker.exited]);
  const [producerLog, workerLog] = [producer, worker].map((each) => each.stdout() + each.stderr());
  for (const log of [producerLog, workerLog]) expect(log).toContain(runRef);
  const folder = join(redis.dir, "appendonlydir");
  return {
    files: found(
      readdirSync(folder)
        .map((name) => readFileSync(join(folder, name), "latin1"))
        .join("\n"),
    ),
    archive: found(await pgDump(archiveUrl)),
    commands: found(commands.join("\n")),
    published: found((await published()).join("\n")),
    logs: found(producerLog + workerLog),
  };
}

test("with a key, no content is in Redis's files, in what it is sent, in pub/sub, in the archive or in the logs", async () => {
  const leaks = await exercise(`k1:${Buffer.alloc(32, 1).toString("base64")}`);
  expect(leaks).toEqual({ files: [], archive: [], commands: [], published: [], logs: [] });
});

test("without a key the same search finds every canary, and the logs still hold none", async () => {
  const leaks = await exercise(undefined);
  expect(leaks).toEqual({
    files: PLACES,
    archive: expect.arrayContaining(["task", "user", "tagValue", "attachment", "toolResult", "workerSystem"]),
    commands: PLACES,
    published: expect.arrayContaining(["delta"]),
    logs: [],
  });
});
