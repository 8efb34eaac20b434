import { createClient } from "runlease";
import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { latch } from "../support/fleet.js";
import { collect, fleetsOnOneRedis } from "../support/fleets.js";
import { startHttpApi } from "../support/http-api.js";
import { until } from "../support/until.js";

const start = await fleetsOnOneRedis();
const key = (id, fill) => `${id}:${Buffer.alloc(32, fill).toString("base64")}`;
const [K1, K2] = [key("k1", 1), key("k2", 2)];
const tools = { refund: { needsApproval: true } };
const script = [reply.toolCalls([{ name: "refund", id: "c" }]), "done", "done"];
const approve = { decision: "approve" } as const;

function clientWith({ store }, encryptionKeys) {
  const client = createClient({ ...store, encryptionKeys });
  onCleanup(() => client.close());
  return client;
}

test.each([
  ["before encryption", undefined, K1],
  ["under an older key", K1, `${K2},${K1}`],
])("runs and conversations stored %s open and resume", async (_, before, after) => {
  const fleet = await start({ tools, script, store: { encryptionKeys: before } });
  const old = await fleet.worker();
  const { runRef } = await fleet.client.submit({ task: "t", sessionId: "chat" });
  await fleet.waitingFor(runRef, "approval");
  await old.close();

  const client = clientWith(fleet, after);
  await fleet.worker({ encryptionKeys: after });
  await client.decide(runRef, "c", approve);
  expect(await client.wait(runRef)).toMatchObject({ result: "done", attempts: 1, isEncrypted: !!before });
  const next = await client.wait((await client.submit({ task: "more", sessionId: "chat" })).runRef);
  expect(next).toMatchObject({ state: "completed", isEncrypted: true });
  expect(fleet.api.requests.at(-1).body.messages).toHaveLength(5);

  // What is new needs only the new key, and importing a conversation's export renews all of it.
  const rotated = clientWith(fleet, after.split(",")[0]);
  expect((await rotated.messages(next.runRef)).messages).toHaveLength(2);
  await client.sessions.put("chat", await client.sessions.get("chat"));
  expect((await rotated.sessions.get("chat")).messages).toHaveLength(6);
});

test("without the key, calls fail by naming it and change nothing, but a run can still be cancelled and deleted", async () => {
  const fleet = await start({ tools, script, store: { encryptionKeys: K1 } });
  await fleet.worker();
  const { runRef } = await fleet.client.submit({ task: "t" });
  const parked = await fleet.waitingFor(runRef, "approval");
  const error = { code: "UNAVAILABLE", message: expect.stringMatching(/"k1".*RUNLEASE_ENCRYPTION_KEYS/) };

  const client = clientWith(fleet, undefined);
  const calls = [
    () => client.get(runRef),
    () => client.list(),
    () => client.messages(runRef),
    () => collect(client.stream(runRef)),
    () => client.steer(runRef, { messages: ["in the clear"] }),
    () => client.decide(runRef, "c", approve),
  ];
  for (const call of calls) await expect(call()).rejects.toMatchObject(error);
  const http = await startHttpApi({ ...fleet.store, encryptionKeys: K2 });
  expect(await http.call(`GET /v1/runs/${runRef}/events`)).toMatchObject({ status: 503, body: { error } });
  expect(await fleet.client.get(runRef)).toEqual(parked);

  await expect(client.cancel(runRef)).rejects.toThrow("The cancel is stored");
  await expect(client.wait(runRef)).rejects.toMatchObject(error);
  await client.delete(runRef);
  expect((await client.list()).runs).toEqual([]);
});

test("a wrong key under a known id stops a client, a worker and a producer before they write", async () => {
  const fleet = await start({ store: { encryptionKeys: K1 } });
  const { runRef } = await fleet.client.submit({ task: "t" });
  const encryptionKeys = key("k1", 9);
  const refusal = 'The encryption key "k1" is not the one';
  await expect(clientWith(fleet, encryptionKeys).submit({ task: "other" })).rejects.toThrow(refusal);
  await expect(fleet.worker({ encryptionKeys })).rejects.toThrow(refusal);
  await expect(startHttpApi({ ...fleet.store, encryptionKeys })).rejects.toThrow(refusal);
  expect((await fleet.client.list()).runs).toMatchObject([{ runRef, attempts: 0 }]);
});

test("a worker that lacks the key of a run, or of a message to it, hands it back with nothing lost", async () => {
  const tool = latch();
  const fleet = await start({
    tools: { refund: { execute: () => tool.opened } },
    script,
    store: { encryptionKeys: `${K2},${K1}` },
  });
  const { client } = fleet;
  const behind = await fleet.worker({ encryptionKeys: K1 });
  const limits = { maxAttempts: 1 };
  const runs = [
    await clientWith(fleet, K1).submit({ task: "old", limits }),
    await client.submit({ task: "new", limits }),
  ];
  await until(() => fleet.effects.length);
  await client.steer(runs[0].runRef, { messages: ["Under the new key"] });
  tool.open("paid");
  for (const { runRef } of runs) await fleet.waitingFor(runRef, "worker");
  expect(behind.logs.join("")).toMatch(/k2.*RUNLEASE_ENCRYPTION_KEYS/);
  await behind.close();

  await fleet.worker();
  for (const { runRef } of runs)
    expect(await client.wait(runRef)).toMatchObject({ result: "done", attempts: 1 });
  expect(fleet.effects).toHaveLength(2);
  expect(JSON.stringify(await client.messages(runs[0].runRef))).toMatch(/paid.*Under the new key/);
});

test("a worker without keys warns once the deployment has had one", async () => {
  const fleet = await start();
  const warns = async (options = {}) => (await fleet.worker(options)).logs.join().includes("in the clear");
  expect(await warns()).toBe(false);
  expect(await warns({ encryptionKeys: K1 })).toBe(false);
  expect(await warns()).toBe(true);
});
