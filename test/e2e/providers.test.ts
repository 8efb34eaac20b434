import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";
import { freePort } from "../support/ports.js";
import { runCli, spawnCli } from "../support/process.js";

test.concurrent("dev calls the provider that its variables name, and keeps that data apart", async () => {
  const { api } = await startFleet({ script: "From the configured provider" });
  const [cwd, port, metricsPort] = [tempDir(), await freePort(), await freePort()];
  writeFileSync(join(cwd, "agent.mjs"), 'export default { model: "claude-haiku-4-5" };');
  const env = {
    ANTHROPIC_API_KEY: "dummy",
    ANTHROPIC_BASE_URL: api.url,
    RUNLEASE_HOST: "127.0.0.1",
    RUNLEASE_PORT: String(port),
    RUNLEASE_METRICS_PORT: String(metricsPort),
    RUNLEASE_CONFIG: "agent.mjs",
  };
  const dev = spawnCli(["dev"], env, { cwd });
  await dev.waitForOutput(/Ctrl-C/);
  expect(dev.stdout()).not.toMatch(/simulated/);

  const { stdout } = await runCli(["run", "Hello"], { RUNLEASE_URL: `http://127.0.0.1:${port}` });
  expect(stdout).toContain("From the configured provider");
  expect(api.requests).toMatchObject([{ apiKey: "dummy", body: { model: "claude-haiku-4-5" } }]);
  expect((await fetch(`http://127.0.0.1:${metricsPort}/readyz`)).status).toBe(200);
  expect(readdirSync(join(cwd, ".runlease"))).not.toContain("simulated");
});

test.concurrent("a worker whose key is refused never falls back to a simulated model", async () => {
  const fleet = await startFleet();
  fleet.api.refuseKey("dummy");
  const worker = await fleet.spawnWorker({ provider: { apiKey: "dummy" } });
  const { runRef } = await fleet.client.submit({ task: "Hello" });
  await fleet.waitingFor(runRef, "provider");
  expect((await worker.get("/readyz")).status).toBe(503);
});
