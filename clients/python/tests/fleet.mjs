// A real Redis, worker and producer on the simulated API. It prints the producer's URL, and stops when stdin ends.
import { once } from "node:events";
import { createProducer } from "runlease";
import { fault, reply, startTestFleet } from "runlease/testing";

const { KEY, SECRET } = process.env;
const shared = { callbackHosts: "127.0.0.1", webhookSecret: SECRET };
const TEAM = { type: "object", properties: { team: { enum: ["billing"] } }, required: ["team"] };

/** A task says what the model is to do. */
function script({ task, inputs, exchangeTurn, toolResults }) {
  if (task === "fail") return fault.http(400);
  if (task === "hang") return reply.text("Never finished", { hold: new Promise(() => {}) });
  if (task === "pay") return exchangeTurn === 1 ? reply.toolCall("pay", inputs) : toolResults[0].text;
  if (task === "echo") return reply.json(inputs);
  return task.startsWith("say ") ? reply.text(task.slice(4), { deltas: 8, deltaMs: 20 }) : undefined;
}

const pay = {
  name: "pay",
  description: "Posts its completion token to a URL",
  inputSchema: { type: "object" },
  needsApproval: true,
  deferred: true,
  execute: async ({ url }, { completionToken }) =>
    (await fetch(url, { method: "POST", body: completionToken })).ok,
};
const agents = [{ name: "triage", task: "Triage it", resultSchema: TEAM }, { name: "helper" }];

const fleet = await startTestFleet({ ...shared, script, config: { tools: [pay], agents } });
const producer = await createProducer({
  ...shared,
  redis: fleet.env.REDIS_URL,
  port: 0,
  adminKey: KEY,
});
console.log(producer.url);
await once(process.stdin.resume(), "end");
await producer.close();
await fleet.close();
