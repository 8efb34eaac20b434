// A tenant beside the quiet one. `prepare` comes before the clock starts, and `act` beside the quiet runs.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "runlease";
import { serve, settings } from "./serve.js";

const { producerUrl, seconds, width, scale, overloaded } = settings;
const client = createClient({ redis: settings.store.url, callbackHosts: "127.0.0.1" });
const space = "neighbour";
const scaled = (count: number) => Math.ceil(count * scale);
let serial = 0;

async function submit(count: number, kind: string, fields: object = {}) {
  const runRefs: string[] = [];
  for (let left = count; left > 0; left -= 1000) {
    const requests = Array.from({ length: Math.min(left, 1000) }, () => ({
      task: `${kind} ${serial++}`,
      space,
      priority: "normal" as const,
      ...fields,
    }));
    for (const result of (await client.submitBulk(requests)).results) {
      assert("runRef" in result, JSON.stringify(result));
      runRefs.push(result.runRef);
    }
  }
  return runRefs;
}

async function untilWaiting(kind: "approval" | "provider", count: number) {
  while (((await client.overview()).waiting[kind] ?? 0) < count) await sleep(250);
}

let attempts = 0;
const hanging = createServer(() => attempts++);
await once(hanging.listen(0, "127.0.0.1"), "listening");

let root = "";
const TREE = 1 + width + width * width;

const NEIGHBOURS: Record<string, { runs: number; prepare?(): Promise<unknown>; act(): Promise<unknown> }> = {
  patterns: {
    runs: scaled(100) + scaled(5),
    async act() {
      const codes = Array.from({ length: 20_000 }, (_, at) => `c${at}`);
      await submit(scaled(100), "pattern", { resultSchema: { type: "string", pattern: "^(\\w+\\s?)*$" } });
      for (const runRef of await submit(scaled(5), "enum", {
        resultSchema: { type: "array", items: { enum: codes } },
      })) {
        assert.match((await client.wait(runRef)).error ?? "", /no valid result/);
      }
    },
  },
  values: {
    runs: scaled(50),
    async prepare() {
      const data = Buffer.concat([Buffer.from("%PDF-1.4\n"), randomBytes(15e6)]).toString("base64");
      for (let count = 1; count <= scaled(50); count++) {
        await submit(1, "asking", { attachments: [{ name: "a.pdf", mediaType: "application/pdf", data }] });
        await untilWaiting("approval", count);
      }
    },
    async act() {
      const { approvals } = await client.approvals({ limit: 1000 });
      await Promise.all(
        approvals.map(({ runRef, callId }) => client.decide(runRef, callId, { decision: "approve" })),
      );
      const body = Buffer.from(`{"task":"t","inputs":{"rows":[${'{"id":1,"v":"a"},'.repeat(1.9e6)}{}]}}`);
      for (let count = 0; count < scaled(10); count++) {
        const response = await fetch(`${producerUrl}/v1/runs`, {
          method: "POST",
          body,
          headers: { "content-type": "application/json" },
        });
        assert.equal(response.status, 413);
        await sleep(seconds * 50);
      }
      for (const { runRef } of approvals) assert.equal((await client.wait(runRef)).result, "done");
    },
  },
  overload: {
    runs: scaled(300),
    act: () =>
      submit(scaled(300), "plain", { model: overloaded }).then(() => untilWaiting("provider", scaled(300))),
  },
  receiver: {
    runs: scaled(200),
    async act() {
      await submit(scaled(200), "plain", {
        callbackUrl: `http://127.0.0.1:${(hanging.address() as AddressInfo).port}`,
      });
      while (attempts === 0) await sleep(100);
    },
  },
  cancel: {
    runs: TREE + width * width,
    async prepare() {
      [root] = await submit(1, "tree", { tools: ["spawn_agent", "pay"], limits: { maxChildren: width } });
      await untilWaiting("approval", width * width);
      await submit(width * width, "asking", { sessionId: "chat", group: "chat" });
      await untilWaiting("approval", width * width + 1);
    },
    async act() {
      assert.equal((await client.cancel(root)).state, "cancelled");
      assert.equal((await client.groups.cancel("chat", { space })).counts.cancelled, width * width);
      await client.delete(root);
      await client.sessions.delete("chat", { space });
      assert.deepEqual((await client.list({ space })).runs, []);
    },
  },
  flood: { runs: scaled(10_000), act: () => submit(scaled(10_000), "plain") },
};

await serve({
  prepare: ({ name }) => NEIGHBOURS[name].prepare?.(),
  act: ({ name }) => NEIGHBOURS[name].act().then(() => NEIGHBOURS[name].runs),
  /** As many plain runs, spread evenly over the time. */
  async behave({ name }) {
    const { runs = 0 } = NEIGHBOURS[name] ?? {};
    const startMs = performance.now();
    for (let sent = 0; sent < runs; await sleep(20)) {
      const due = Math.min(runs, Math.ceil(((performance.now() - startMs) / 1000 / seconds) * runs));
      sent += (await submit(due - sent, "plain")).length;
    }
  },
});
