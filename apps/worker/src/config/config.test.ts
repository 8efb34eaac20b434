import { expect, test } from "vitest";
import { z } from "zod";
import { checkConfig } from "./config.js";

const tool = (fields = {}) => ({ name: "refund", execute() {}, ...fields });
const withTool = (fields) => ({ tools: [tool(fields)] });

test("an empty config gets the defaults", () => {
  expect(checkConfig({})).toEqual({
    model: "claude-sonnet-5-6",
    tools: [],
    agents: [],
    mcpServers: {},
    limits: {},
    maxLimits: {},
    maxToolResultBytes: 100_000,
    maxSessionBytes: 400_000,
    streamIdleMs: 90_000,
    streamTotalMs: 1_800_000,
    missingToolsGraceMs: 60_000,
    retryBackoffMs: 1_000,
    batch: {
      gatherMs: 10_000,
      pollMs: 30_000,
      liveBeforeDeadlineMs: 900_000,
      maxRequests: 10_000,
      maxBytes: 32e6,
    },
  });
});

test.each([
  [null, /must be an object/],
  [() => ({}), /must be an object/],
  [{ modle: "x" }, /unknown field "modle"; the fields are model, /],
  [{ system: " " }, /system: must not be blank/],
  [{ tools: {} }, /tools: must be a list/],
  [{ tools: [null] }, /tools\[0\]/],
  [withTool({ needApproval: true }), /tools\[0\] \(tool "refund"\): unknown field "needApproval"/],
  [withTool({ name: "a b" }), /tools\[0\]\.name.*letters, digits/],
  [withTool({ name: "a".repeat(65) }), /1 to 64/],
  [withTool({ name: "spawn_agent" }), /built in/],
  [withTool({ execute: undefined }), /execute.*must be a function/],
  [withTool({ onCrash: "again" }), /onCrash.*"ask", "retry" or "report"/],
  [withTool({ needsApproval: "yes" }), /needsApproval/],
  [withTool({ label: "payments" }), /label.*list of clauses/],
  [withTool({ timeoutMs: 2 ** 31 }), /timeoutMs/],
  [withTool({ inputSchema: { type: "obj" } }), /inputSchema.*#\/type/],
  [withTool({ inputSchema: z.string() }), /must describe an object/],
  [withTool({ inputSchema: { anyOf: [{ type: "string" }] } }), /must describe an object/],
  [withTool({ inputSchema: z.object({ at: z.date() }) }), /inputSchema.*cannot be converted/],
  [{ tools: [tool(), tool()] }, /tools\[1\]\.name: "refund" is also/],
  [{ ...withTool(), defaultTools: ["refnd"] }, /no tool is named "refnd"; the tools are refund/],
  [{ limits: { maxTurns: 9 }, maxLimits: { maxTurns: 8 } }, /limits\.maxTurns: 9 is above/],
  [{ limits: { turns: 9 } }, /limits.*turns/],
  [{ prices: { m: { input: "1" } } }, /prices\.m\.input/],
  [{ client: {} }, /client: must be an SDK client/],
  [{ mcpServers: { a: {} } }, /mcpServers\.a: give either/],
  [{ mcpServers: { "a.b": { command: "x" } } }, /server's name/],
  [{ mcpServers: { a: { url: "localhost:1" } } }, /url: must be an http/],
  [{ mcpServers: { a: { command: "x", headers: {} } } }, /headers: has no effect/],
  [{ mcpServers: { a: { command: "x", env: { TOKEN: undefined } } } }, /env\.TOKEN: .*unset/],
])("names the field and the fix: %#", (config, message) => {
  expect(() => checkConfig(config)).toThrow(
    expect.objectContaining({ code: "INVALID_INPUT", message: expect.stringMatching(message) }),
  );
});

test("a tool's methods keep their this", () => {
  class Counter {
    name = "count";
    #count = 41;
    execute() {
      return ++this.#count;
    }
  }
  expect(checkConfig({ tools: [new Counter()] }).tools[0].execute()).toBe(42);
});
