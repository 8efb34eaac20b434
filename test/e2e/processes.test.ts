import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { tempDir } from "../support/cleanup.js";
import { latch } from "../support/fleet.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { mcpServer } from "../support/mcp.js";
import { CLI, isRunning, spawnNode } from "../support/process.js";

const start = await fleetsOnOneRedis();

test("a tool's stray error is logged under its name, and other runs' calls finish before the worker exits", async () => {
  const fleet = await start({ script: [({ task }) => reply.toolCall(task), "done"] });
  const config = join(tempDir(), "config.mjs");
  writeFileSync(
    config,
    `import { spawn } from "node:child_process";
    const crashed = new Promise((resolve) => process.once("uncaughtExceptionMonitor", resolve));
    const charge = () => (console.log("charging"), crashed.then(() => new Promise((done) => setTimeout(done, 200, "charged"))));
    const convert = () => (spawn("/no/such/program"), "started");
    export default { tools: [{ name: "charge", execute: charge }, { name: "convert", execute: convert }] };`,
  );
  const worker = spawnNode([CLI, "worker", "--config", config, "--metrics-port", "0"], {
    REDIS_URL: fleet.store.redis,
    RUNLEASE_PREFIX: fleet.store.prefix,
    ANTHROPIC_API_KEY: fleet.api.apiKey,
    ANTHROPIC_BASE_URL: fleet.api.url,
  });
  const charge = await fleet.client.submit({ task: "charge" });
  await worker.waitForOutput(/charging/);
  const { runRef } = await fleet.client.submit({ task: "convert" });

  expect((await worker.exited).code).toBe(1);
  expect(JSON.parse(/^.*uncaught exception.*$/m.exec(worker.stdout())[0])).toMatchObject({
    tool: "convert",
    runRef,
  });
  expect((await fleet.client.journal(charge.runRef)).entries.at(-1)).toMatchObject({
    type: "result",
    content: "charged",
  });
  expect(await fleet.client.get(charge.runRef)).toMatchObject({ state: "queued", attempts: 1 });
});

test("Ctrl-C in a terminal spares an MCP server until its call has drained", async () => {
  const [called, held] = [latch(), latch()];
  const bank = await mcpServer([{ name: "charge", execute: (args) => called.open(args.pid) ?? held.opened }]);
  const fleet = await start({
    config: { mcpServers: { bank } },
    script: [reply.toolCall("bank_charge"), "done"],
  });
  const worker = await fleet.spawnWorker({ leaseMs: 15_000 });
  const { runRef } = await fleet.client.submit({ task: "t" });
  const pid = await called.opened;
  worker.killGroup("SIGINT");
  await worker.waitForOutput(/"stopping"/);
  held.open("charged");

  expect((await worker.exited).code).toBe(0);
  expect((await fleet.client.journal(runRef)).entries.at(-1)).toMatchObject({
    type: "result",
    content: "charged",
  });
  expect(await isRunning(pid)).toBe(false);
});
