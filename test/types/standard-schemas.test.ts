import { join } from "node:path";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { defineAgent, defineTool } from "runlease";
import { reply, startTestFleet } from "runlease/testing";
import * as v from "valibot";
import { expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { ROOT, runProcess } from "../support/process.js";

test("agents and tools infer their inputs, arguments and results", async () => {
  const { code, stdout } = await runProcess(join(ROOT, "node_modules/.bin/tsc"), ["-p", "test/types"]);
  expect({ code, stdout }).toEqual({ code: 0, stdout: "" });
});

test.each([
  ["arktype", type({ cents: "number.integer > 0", currency: "string = 'EUR'" })],
  [
    "valibot",
    toStandardJsonSchema(
      v.object({
        cents: v.pipe(v.number(), v.integer(), v.minValue(1)),
        currency: v.optional(v.string(), "EUR"),
      }),
    ),
  ],
])("a schema of %s checks inputs and results, and parses a tool's arguments", async (_, schema) => {
  const pay = defineTool({ name: "pay", inputSchema: schema, execute: (args) => args });
  const agent = defineAgent({
    name: "payer",
    task: "Pay.",
    tools: ["pay"],
    inputSchema: schema,
    resultSchema: schema,
  });
  const script = [
    reply.toolCall("pay", { cents: -1 }),
    reply.toolCall("pay", { cents: 5 }),
    reply.json({ cents: 0 }),
    reply.json({ cents: 5 }),
  ];
  const { client, api, close } = await startTestFleet({ config: { tools: [pay], agents: [agent] }, script });
  onCleanup(close);

  await expect(client.submit({ agent, inputs: { cents: 1.5 } })).rejects.toThrow(/^inputs: .*\/cents/);
  const [{ runRef }] = (await client.submitBulk([{ agent, inputs: { cents: 5 } }])).results;
  expect((await client.tasks.put("t", { request: { agent, inputs: { cents: 5 } } })).request.agent).toBe(
    "payer",
  );
  expect(await client.wait(runRef)).toMatchObject({ result: { cents: 5 }, modelTurns: 4 });
  expect(api.requests[0].body.tools[0].input_schema.required).toEqual(["cents"]);
  expect(api.requests[1].toolResults[0].text).toMatch(/^Invalid arguments\. At cents: /);
  expect(JSON.parse(api.requests[2].toolResults[0].text)).toEqual({ cents: 5, currency: "EUR" });
});

test("a Standard Schema that gives no JSON Schema is refused with the fix", async () => {
  const config = { agents: [{ name: "a", resultSchema: v.string() }] };
  await expect(startTestFleet({ config })).rejects.toThrow(/resultSchema.*valibot.*toStandardJsonSchema/);
});
