import { createRequire } from "node:module";
import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { startFleet } from "../support/fleet.js";

const entry = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-everything/dist/index.js");

test("every tool of the protocol's reference server is offered, and each kind of answer reaches the model", async () => {
  // Only tools that stay on this machine are called.
  const calls = [
    ["get-sum", { a: 2, b: 3 }, /5/],
    ["get-sum", { a: "two" }, /invalid/i],
    ["get-structured-content", { location: "Chicago" }, /^\{[^\n]*"temperature"[^\n]*\}$/],
    ["get-resource-links", { count: 1 }, /"uri":"demo:/],
    ["get-resource-reference", { resourceType: "Text", resourceId: 1 }, /plaintext resource/],
    ["get-tiny-image", {}, /image/],
  ];
  const { run, worker, api } = await startFleet({
    config: { mcpServers: { ref: { command: process.execPath, args: [entry, "stdio"] } } },
    script: [reply.toolCalls(calls.map(([name, input]) => ({ name: `ref_${name}`, input }))), "done"],
  });
  const { logs } = await worker();
  expect(await run({ task: "Try them" })).toMatchObject({ result: "done", attempts: 1 });

  const [{ body }, second] = api.requests;
  expect(body.tools.length).toBeGreaterThan(10);
  expect(logs.join()).not.toMatch("MCP tool");
  expect(JSON.stringify(body.tools).match(/their server says/g)).toHaveLength(1);
  expect(second.toolResults.map(({ text }) => text)).toEqual(
    calls.map(([, , text]) => expect.stringMatching(text)),
  );
  expect(JSON.stringify(second.body.messages.at(-1))).toMatch('"media_type":"image/png"');
});
