import { readFileSync } from "node:fs";
import { Validator } from "@cfworker/json-schema";
import { fault, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { latch, startFleet } from "../support/fleet.js";
import { startRedisProxy } from "../support/redis-proxy.js";
import { reference } from "./reference.js";

// The source schema writes "any value" as "type": "unknown".
const { argumentSchema } = JSON.parse(
  readFileSync(reference("spec/agent-run.schema.json"), "utf8"),
  (key, value) => (key === "type" && value === "unknown" ? undefined : value),
);
const validator = new Validator({ $defs: argumentSchema.$defs, $ref: "#/$defs/AgentRun" });

test("a record in each state is an AgentRun", async () => {
  const steps = {
    failed: fault.http(400),
    refused: reply.refusal(),
    held: reply.text("…", { hold: latch().opened }),
  };
  const fleet = await startFleet({ tools: { look: {} }, script: ({ task }) => steps[task] });
  const { client } = fleet;
  const proxy = await startRedisProxy(fleet.redis, ({ args }) =>
    args.some((arg) => arg.includes('"hasBegun"')) ? "hold" : "forward",
  );
  const queued = await client.submit({
    task: "held",
    inputs: { a: [1] },
    tools: [],
    maxConfidentiality: ["x"],
  });
  await fleet.worker({ redis: proxy.url });
  const claimed = await fleet.when(queued.runRef, ({ state }) => state === "claimed");
  proxy.onCommand();
  proxy.release();
  const running = await fleet.when(queued.runRef, ({ state }) => state === "running");
  await client.cancel(queued.runRef);
  const ended = await Promise.all(["completed", "failed", "refused"].map((task) => fleet.run({ task })));
  const records = [queued, claimed, running, ...ended, await client.wait(queued.runRef)];

  expect(records.map(({ state }) => state)).toEqual(argumentSchema.$defs.AgentRunState.enum);
  for (const record of records)
    expect(validator.validate(JSON.parse(JSON.stringify(record))).errors).toEqual([]);
  expect(validator.validate({ ...JSON.parse(JSON.stringify(queued)), state: "parked" }).valid).toBe(false);
});

test("the source's own schema is accepted as a result schema, with its unknown types", async () => {
  const { $defs } = JSON.parse(readFileSync(reference("spec/agent-run.schema.json"), "utf8")).argumentSchema;
  const fleet = await startFleet();
  await fleet.worker();
  const done = await fleet.run({ task: "Make a record", resultSchema: { $defs, $ref: "#/$defs/AgentRun" } });
  expect(validator.validate(done.result).errors).toEqual([]);
});
