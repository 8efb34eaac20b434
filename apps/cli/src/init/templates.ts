const CONFIG = `import { defineAgent, defineConfig, defineTool } from "runlease";

const orders = { "A-1001": { status: "shipped", carrier: "the post", daysLeft: 2 } };

const getOrder = defineTool({
  name: "get_order",
  description: "Look up an order by its id",
  inputSchema: { type: "object", properties: { orderId: { type: "string" } }, required: ["orderId"] },
  // It only reads, so it is safe to run again after a crash. By default a person is asked first.
  onCrash: "retry",
  execute: ({ orderId }) => orders[orderId] ?? "There is no such order.",
});

export const support = defineAgent({
  name: "support",
  description: "Tells a customer where their order is",
  system: "You work in a web shop's support. Be brief and friendly.",
  task: "Look up the order, and write the customer a reply.",
  tools: ["get_order"],
  inputSchema: { type: "object", properties: { orderId: { type: "string" } }, required: ["orderId"] },
  resultSchema: { type: "object", properties: { reply: { type: "string" } }, required: ["reply"] },
  limits: { maxCostUsd: 0.25 },
});

export default defineConfig({ tools: [getOrder], agents: [support] });
`;

const CALLER = `import { createClient } from "runlease";

const client = createClient(); // It connects to REDIS_URL.
try {
  const { runRef } = await client.submit({
    agent: "support",
    inputs: { orderId: process.argv[2] ?? "A-1001" },
    reuse: "live", // Without this, an equal request gets the finished run back.
  });
  const run = await client.wait(runRef);
  console.log(run.result ?? run.error);
  if (run.simulated) console.log("This result is simulated: no model was called.");
  if (run.state !== "completed") process.exitCode = 1;
} finally {
  await client.close();
}
`;

const TEST = `import assert from "node:assert/strict";
import { test } from "node:test";
import { reply, startTestFleet } from "runlease/testing";
import config from "./runlease.config.mjs";

test("the agent is shown the order that it looks up", async (t) => {
  // The script stands in for the model, a turn at a time. Redis, the worker and the tool are real.
  const script = [reply.toolCall("get_order", { orderId: "A-1001" }), reply.json({ reply: "It has shipped." })];
  const { client, api, close } = await startTestFleet({ config, script });
  t.after(close);

  const { runRef } = await client.submit({ agent: "support", inputs: { orderId: "A-1001" } });
  assert.deepEqual((await client.wait(runRef)).result, { reply: "It has shipped." });
  assert.match(api.requests[1].toolResults[0].text, /shipped/);
});
`;

/** Plain modules with JSON Schemas, so that they run on any supported Node with nothing else installed. */
export const STARTER_FILES = { "runlease.config.mjs": CONFIG, "submit.mjs": CALLER, "agent.test.mjs": TEST };
