import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { startExample } from "../support/examples.js";
import { spawnCli } from "../support/process.js";
import { until } from "../support/until.js";

test("support-agent asks, exports, sleeps and refunds, though every worker is killed in each wait", async () => {
  const orderId = ({ toolResults }) => JSON.parse(toolResults[0].text).orderId;
  const { client, api, worker, env, cwd, file, cli, start } = await startExample("support-agent", [
    reply.toolCall("ask_user", {
      question: "Which order is it?",
      schema: { type: "object", required: ["orderId"] },
    }),
    (request) => reply.toolCall("export_charges", { orderId: orderId(request) }),
    ({ toolResults }) =>
      reply.toolCall("sleep", { seconds: JSON.parse(toolResults[0].text).settlesInSeconds }),
    reply.toolCall("refund", { orderId: "A-7", cents: 4900 }),
    reply.json({ refundedCents: 4900, reply: "It is on its way." }),
  ]);
  await worker.close();
  const deployed = join(cwd, "deployed.ts");
  writeFileSync(
    deployed,
    `import config, { support } from ${JSON.stringify(file("runlease.config.ts"))};
    export default { ...config, agents: [{ ...support, system: "Be brief." }] };`,
  );
  const first = await client.agents.get("support");
  const { runRef } = await client.submit({ agent: "support", inputs: { complaint: "I was charged twice" } });

  /** A worker takes the run to its next wait, and is killed there. */
  async function killedAt(kind, config) {
    const child = spawnCli(["worker", "--config", config, "--metrics-port", "0", "--lease-ms", "1500"], env, {
      cwd,
    });
    await child.waitForOutput(/worker started/);
    const waitingFor = await until(async () => {
      const run = await client.get(runRef);
      return run.waitingFor?.kind === kind && run.waitingFor;
    });
    child.kill("SIGKILL");
    await child.exited;
    return waitingFor;
  }

  const question = await killedAt("answer", file("runlease.config.ts"));
  expect((await cli("resolve", runRef, question.calls[0].callId, "--result", '{"orderId":"A-7"}')).code).toBe(
    0,
  );

  expect(await killedAt("result", file("runlease.config.ts"))).toMatchObject({ tools: ["export_charges"] });
  const exporter = start("exporter.mjs");
  await exporter.exited;
  expect(exporter.stdout()).toBe("Exported A-7: HTTP 200\n");

  const sleep = await killedAt("timer", deployed);
  const approval = await killedAt("approval", deployed);
  expect(api.requests[3].receivedAtMs).toBeGreaterThanOrEqual(Date.parse(sleep.until));
  expect(existsSync(join(cwd, ".runlease/refund-approval"))).toBe(false);
  await client.decide(runRef, approval.calls[0].callId, { decision: "approve" });
  spawnCli(["worker", "--config", deployed, "--metrics-port", "0"], env, { cwd });

  expect(await client.wait(runRef)).toMatchObject({
    result: { refundedCents: 4900 },
    agentVersion: first.version,
    attempts: 1,
  });
  expect(readdirSync(join(cwd, ".runlease/refund-approval"))).toHaveLength(1);
  expect(api.requests.map(({ body }) => JSON.stringify(body.system).includes("support desk"))).toEqual(
    Array(5).fill(true),
  );
  const next = await client.submit({ agent: "support", inputs: { complaint: "Me too" } });
  expect(next.agentVersion).not.toBe(first.version);
  await api.waitFor(({ body }) => JSON.stringify(body.system).includes("Be brief."));
});
