// A producer's memory and Redis connections, with many chat streams open at once.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "runlease/http";
import { reply } from "runlease/testing";
import { onCleanup } from "../support/cleanup.js";
import { latch, metric, startFleet } from "../support/fleet.js";
import { collect } from "../support/fleets.js";
import { CLI, spawnProducer } from "../support/process.js";
import { until } from "../support/until.js";
import { peakRssMb } from "./support/meters.js";
import { figure, printTable, printTarget, readOptions } from "./support/report.js";
import { PATIENTLY } from "./support/runs.js";

const ANSWER = "Your order has shipped, and should arrive tomorrow. ".repeat(40);

export async function run(args: string[]) {
  const { streams, seconds } = readOptions(args, { streams: 1000, seconds: 20 });
  const rest = latch();
  const fleet = await startFleet({
    config: { agents: [{ name: "support" }] },
    script: reply.text(ANSWER, { hold: rest.opened, deltas: 40, deltaMs: (seconds * 1000) / 20 }),
    log: false,
  });
  await fleet.spawnWorker({ concurrency: streams, leaseMs: 15_000 });
  const producer = await spawnProducer(CLI, { REDIS_URL: fleet.redis.url });
  const client = createClient({ url: producer.url });
  onCleanup(client.close);
  const connections = async () =>
    String(await fleet.redis.client.client("LIST"))
      .trim()
      .split("\n").length;

  const chats: { chunks: any[]; ended: Promise<unknown> }[] = [];
  async function openUpTo(count: number) {
    while (chats.length < count) {
      const { token } = await client.tokens.create({ agent: "support", sessionId: `chat-${chats.length}` });
      const chunks: any[] = [];
      chats.push({
        chunks,
        ended: collect(client.chat.send(token, { id: "m", text: "Where is it?" }), chunks),
      });
    }
    await until(() => chats.every(({ chunks }) => chunks.some(({ delta }) => delta)), PATIENTLY);
    const open = metric(await (await fetch(`${producer.url}/metrics`)).text(), "runlease_http_open_streams");
    assert.equal(open, count);
    return {
      "open streams": open,
      "Redis connections": await connections(),
      "peak MB": peakRssMb(producer.pid)!,
    };
  }

  const [one, all] = [await openUpTo(1), await openUpTo(streams)];
  await sleep(seconds * 1000);
  rest.open();
  await Promise.all(chats.map(({ ended }) => ended));
  for (const { chunks } of chats) assert.equal(chunks.map(({ delta = "" }) => delta).join(""), ANSWER);
  all["peak MB"] = peakRssMb(producer.pid)!;

  printTable("One producer. The connections are those of all processes", [one, all]);
  const added = all["Redis connections"] - one["Redis connections"];
  printTarget(
    `${figure(streams)} chat streams in under 300 MB`,
    all["peak MB"] < 300,
    `${figure(all["peak MB"])} MB`,
  );
  printTarget("no more Redis connections than for one", added <= 0, `${added} more`);
}
