// An MCP server on stdio. Its tools, named by its arguments, run in a test's tool server.
import { createInterface } from "node:readline";

const [toolUrl, ...names] = process.argv.slice(2);

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "test", version: "1" },
  }),
  "tools/list": () => ({ tools: names.map((name) => ({ name, inputSchema: { type: "object" } })) }),
  async "tools/call"({ name, arguments: args, _meta }) {
    const context = { idempotencyKey: _meta["runlease/idempotencyKey"] };
    const body = JSON.stringify({ name, args: { ...args, sentAtMs: Date.now(), pid: process.pid }, context });
    const { value, error } = await (await fetch(toolUrl, { method: "POST", body })).json();
    return { content: [{ type: "text", text: error ?? value }], isError: Boolean(error) };
  },
};

createInterface(process.stdin)
  .on("line", async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) return;
    const answer = methods[method]
      ? { result: await methods[method](params) }
      : { error: { code: -32601, message: method } };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  })
  .on("close", () => process.exit());
