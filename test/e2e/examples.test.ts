import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { SimulatedApiOptions } from "runlease/testing";
import { reply, startTestFleet } from "runlease/testing";
import { expect, test } from "vitest";
import { onCleanup, tempDir } from "../support/cleanup.js";
import { jsonLines } from "../support/cli.js";
import { ROOT, runCli, spawnCli, spawnNode } from "../support/process.js";
import { until } from "../support/until.js";

/** The example's config in a test fleet. Its tools write into an empty directory. */
async function startExample(name: string, script?: SimulatedApiOptions["script"]) {
  const cwd = tempDir();
  process.chdir(cwd);
  onCleanup(() => process.chdir(ROOT));
  const file = (path: string) => join(ROOT, "examples", name, path);
  const fleet = await startTestFleet({ config: file("runlease.config.ts"), script });
  onCleanup(fleet.close);
  return {
    ...fleet,
    cwd,
    file,
    cli: (...args: string[]) => runCli(args, fleet.env),
    start: (path: string, ...more: string[]) => spawnNode([file(path), ...more], fleet.env, { cwd }),
  };
}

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

test("support-triage reads its data, and gets a result through structured output", async () => {
  const { api, start, cli, file } = await startExample("support-triage");
  const triage = start("triage.mjs", "T-1002");
  expect((await triage.exited).code).toBe(0);
  expect(JSON.parse(triage.stdout().match(/\{.*\}/s)![0])).toMatchObject({
    ticketId: "T-1002",
    team: "billing",
  });
  expect(triage.stdout()).toMatch(/tool calls: 1.*This result is simulated/s);
  expect(api.requests[0].body.output_config.format.schema.required).toContain("urgency");
  expect(api.requests[1].toolResults).toMatchObject([
    { isError: false, text: expect.stringContaining("Kettle") },
  ]);

  const { code, stdout } = await cli("submit", file("tickets.jsonl"), "--wait");
  expect(code).toBe(0);
  expect(jsonLines(stdout).map(({ inputs }) => inputs.ticketId)).toEqual(["T-1001", "T-1002", "T-1003"]);
});

test("refund-approval pays a small refund unasked, and a large one only if it is approved", async () => {
  const receipt = ({ inputs, toolResults }) =>
    toolResults[0].isError
      ? "Denied."
      : reply.toolCall("send_receipt", { orderId: inputs.orderId, text: "Done" });
  const { start, cli, cwd } = await startExample("refund-approval", [undefined, receipt, "Refunded."]);
  const dir = join(cwd, ".runlease/refund-approval");
  const ordersIn = (name: string) =>
    jsonLines(readFileSync(join(dir, name), "utf8")).map(({ orderId }) => orderId);
  const refunded = () =>
    readdirSync(dir)
      .filter((name) => name.startsWith("re_"))
      .flatMap(ordersIn)
      .sort();

  const [small, approved, denied] = [
    ["A", "4900"],
    ["B", "12500"],
    ["C", "12500"],
  ].map((args) => start("refund.mjs", ...args));
  const [, ...approval] = await approved.waitForOutput(/runlease (approve) (\S+) (\S+) (\S+) (\S+)\n/);
  const [, ...denial] = await denied.waitForOutput(/runlease (deny) (\S+) (\S+) (\S+) (\S+) /);
  await small.exited;
  expect(small.stdout()).toBe("The run ended completed: Refunded.\n");
  expect(refunded()).toEqual(["A"]);

  await Promise.all([cli(...approval), cli(...denial), approved.exited, denied.exited]);
  expect(approved.stdout()).toMatch(/^refund \{"orderId":"B","cents":12500\} waits.*completed: Refunded\./s);
  expect(denied.stdout()).toContain("completed: Denied.");
  expect(refunded()).toEqual(["A", "B"]);
  expect(ordersIn("mail.jsonl")).toEqual(["A", "B"]);
});

test("research has a sub-agent read each note through the MCP server", async () => {
  const { start, api } = await startExample("research", ({ task, turn, inputs, toolResults }) => {
    const texts = toolResults.map(({ text }) => text);
    if (task === "Sum up the note.") {
      return turn === 1 ? reply.toolCall("files_read_text_file", inputs) : texts[0].match(/\d+ minutes/)![0];
    }
    if (turn === 1) return reply.unscripted();
    if (turn === 3) return reply.json({ answer: texts.join(" and "), sources: ["checkout.md", "search.md"] });
    const spawn = (path: string) => ({
      name: "spawn_agent",
      input: { task: "Sum up the note.", inputs: { path } },
    });
    return reply.toolCalls(
      texts[0]
        .match(/\w+\.md/g)!
        .sort()
        .map(spawn),
    );
  });
  const research = start("research.mjs");
  expect((await research.exited).code).toBe(0);
  const { input, cacheRead, cacheWrite, output } = api.bill();
  expect(research.stdout().trimEnd().split("\n").sort()).toEqual([
    "Answer: 42 minutes and 15 minutes",
    "Sources: checkout.md, search.md",
    "Sub-agent completed: 15 minutes",
    "Sub-agent completed: 42 minutes",
    `Sub-agents: 2, tokens in all: ${input + cacheRead + cacheWrite + output}`,
    "This result is simulated: no model was called.",
  ]);
});
