import { Readable } from "node:stream";
import { reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { fleetsOnOneRedis } from "../support/fleets.js";

const startFleet = await fleetsOnOneRedis();

/** An MCP server on stdio. A call is answered with the `answer` in its tool's entry, or else with its arguments. */
const mcpServer = (tools, instructions?) => ({
  command: process.execPath,
  args: [
    "-e",
    `const [tools, instructions] = JSON.parse(process.argv[1]);
    require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const { id, method, params } = JSON.parse(line);
      const at = Number(params?.cursor ?? 0);
      const result =
        method === "initialize" ? { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" }, instructions: instructions ?? undefined }
        : method === "tools/list" ? { tools: tools.slice(at, at + 2), nextCursor: at + 2 < tools.length ? String(at + 2) : undefined }
        : tools.find((tool) => tool?.name === params?.name)?.answer ?? { content: [{ type: "text", text: JSON.stringify(params?.arguments) }] };
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
    });`,
    JSON.stringify([tools, instructions]),
  ],
});

/** Calls one tool, and gives what the model was offered and told. */
async function callOnce(options, name, args = {}) {
  const fleet = await startFleet({ ...options, script: [reply.toolCall(name, args), "done"] });
  const { logs } = await fleet.worker();
  expect((await fleet.run({ task: "Call it", system: "Be brief" })).result).toBe("done");
  const [{ body }, { toolResults }] = fleet.api.requests;
  return { ...fleet, logs, offered: body.tools, told: toolResults[0] };
}
const callMcp = (tools, args?, instructions?) =>
  callOnce({ config: { mcpServers: { s: mcpServer(tools, instructions) } } }, `s_${tools.at(-1).name}`, args);

describe.concurrent("schemas", () => {
  test("odd names and old drafts are adapted, and the server gets its own names", async () => {
    const inputSchema = {
      $schema: "http://json-schema.org/draft-07/schema#",
      type: "object",
      properties: {
        $top: { type: "integer", minimum: 0, exclusiveMinimum: true },
        "filter[name]": { type: "object", properties: { "@id": { type: "unknown" } } },
        point: {
          type: "array",
          items: [{ type: "number" }, { $ref: "#/properties/$top" }],
          additionalItems: false,
        },
        free: { type: "object" },
      },
      required: ["$top"],
    };
    const args = { _top: 5, filter_name_: { _id: 1 }, point: [1, 2], free: { _top: 1 } };
    const { offered, told } = await callMcp([{ name: "query", inputSchema }], args);
    expect(offered[0].input_schema).toMatchObject({
      required: ["_top"],
      properties: {
        _top: { title: "$top", exclusiveMinimum: 0 },
        point: { prefixItems: [{}, {}], items: false },
      },
    });
    expect(Object.values(offered[0].input_schema.$defs)).toMatchObject([{ type: "integer" }]);
    expect(JSON.parse(told.text)).toEqual({
      $top: 5,
      "filter[name]": { "@id": 1 },
      point: [1, 2],
      free: { _top: 1 },
    });
  });

  test("a union at the root offers every branch's parameters, and is still enforced", async () => {
    const inputSchema = z.discriminatedUnion("by", [
      z.object({ by: z.literal("id"), $id: z.int() }),
      z.object({ by: z.literal("email"), email: z.string() }),
    ]);
    const { offered, effects } = await callOnce({ tools: { find: { inputSchema } } }, "find", {
      by: "id",
      _id: 7,
    });
    expect(Object.keys(offered[0].input_schema.properties)).toEqual(["by", "_id", "email"]);
    expect(offered[0].input_schema.required).toEqual(["by"]);
    expect(effects[0].args).toEqual({ by: "id", $id: 7 });
    expect((await callOnce({ tools: { find: { inputSchema } } }, "find", { by: "id" })).told.isError).toBe(
      true,
    );
  });

  test("an odd tool is mended or left out, and the rest are served", async () => {
    const { offered, logs } = await callMcp([
      null,
      { name: "text", inputSchema: { type: "string" } },
      { name: "none", description: null },
      {
        name: "old",
        inputSchema: {
          type: "object",
          required: null,
          properties: { a: { required: true, pattern: "(?i)a++" } },
        },
      },
      { name: "empty", inputSchema: {} },
    ]);
    expect(offered.map(({ name }) => name)).toEqual(["s_empty", "s_none", "s_old"]);
    expect(offered[2].input_schema).toMatchObject({
      required: ["a"],
      properties: { a: { description: "Pattern: (?i)a++" } },
    });
    expect(logs.filter((line) => /(left out|mended) an MCP tool/.test(line))).toHaveLength(5);
  });

  test("a server judges its own arguments", async () => {
    const inputSchema = { type: "object", properties: { at: { type: "string", format: "date-time" } } };
    expect((await callMcp([{ name: "book", inputSchema }], { at: "2030-01-31T09:00:00" })).told.isError).toBe(
      false,
    );
  });
});

describe.concurrent("what an MCP server says reaches the model", () => {
  const text = (value) => [{ type: "text", text: value }];
  test.each([
    [{ content: text("Found 2."), structuredContent: { ids: [1, 2] } }, 'Found 2.\n{"ids":[1,2]}'],
    [{ content: text('{ "ids": [1] }'), structuredContent: { ids: [1] } }, '{ "ids": [1] }'],
    [{ content: [{ type: "json", json: { a: 1 } }] }, '{"type":"json","json":{"a":1}}'],
    [
      { structuredContent: { id: 2 ** 60 } },
      '{"id":"[a number near 1.15292e+18, too long to be read exactly]"}',
    ],
    [{ toolResult: { a: 1 } }, '{"a":1}'],
  ])("%j", async (answer, told) => {
    expect((await callMcp([{ name: "find", inputSchema: {}, answer }])).told).toMatchObject({
      text: told,
      isError: false,
    });
  });

  test("its instructions, once, even under a request's own system prompt", async () => {
    const { offered } = await callMcp([{ name: "a" }, { name: "b" }], {}, "Amounts are in cents.");
    expect(JSON.stringify(offered).match(/Amounts are in cents/g)).toHaveLength(1);
  });
});

describe.concurrent("a tool's value or reason", () => {
  class Secretive {
    #value = 1;
    get value() {
      return this.#value;
    }
  }
  async function* many() {
    for (let n = 0; n < 50_000; n++) yield { n };
  }
  test.each([
    [
      "a generator",
      async function* () {
        yield "working";
        return { paid: true };
      },
      '["working",{"paid":true}]',
    ],
    ["a long generator", many, /^\{"note":"\[The tool ran to its end.*"last":\{"n":49999\}/],
    ["a stream", () => Readable.from([Buffer.from("a"), Buffer.from("b")]), /^ab$/],
    ["a Response", () => new Response("gone", { status: 404 }), '{"status":404,"body":"gone"}'],
    [
      "what JSON drops",
      () => ({ mean: Number.NaN, rule: /a/, query: new URLSearchParams("a=1") }),
      '{"mean":"NaN","rule":"/a/","query":[["a","1"]]}',
    ],
    ["a forgotten await", () => ({ order: Promise.resolve(1) }), '{"order":"[a Promise'],
    [
      "a class with a field named next",
      () =>
        new (class {
          items = [1];
          next = null;
          *[Symbol.iterator]() {}
        })(),
      '{"items":[1],"next":null}',
    ],
    [
      "a Response that was read",
      async () => {
        const response = new Response("{}", { status: 201 });
        await response.json();
        return response;
      },
      /"status":201.*could not be read/,
    ],
    ["private fields", () => new Secretive(), "is a Secretive"],
  ])("%s", async (_, execute, text) => {
    const { told } = await callOnce({ tools: { act: { execute } } }, "act");
    expect(told.text).toMatch(text);
    expect(told.isError).toBe(false);
  });

  test("the model gets an error's cause, and the log its class and place but no content", async () => {
    const execute = () => {
      throw new Error("Query failed", {
        cause: new TypeError("no column secret\n    at secret (secret.js:1:1)"),
      });
    };
    const { told, logs } = await callOnce({ tools: { query: { execute } } }, "query");
    expect(told).toMatchObject({
      isError: true,
      text: expect.stringContaining("Query failed\nCaused by: no column secret"),
    });
    const line = logs.find((each) => each.includes("tool threw"));
    expect(JSON.parse(line)).toMatchObject({
      tool: "query",
      error: { type: "Error", cause: { type: "TypeError" } },
    });
    expect(line).toMatch("odd-tools.test.ts");
    expect(logs.join()).not.toMatch(/secret|Query failed/);
  });
});
