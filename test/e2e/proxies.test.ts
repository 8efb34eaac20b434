import { once } from "node:events";
import { createServer, request } from "node:http";
import { json } from "node:stream/consumers";
import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { startHttpApi } from "../support/http-api.js";
import { CALLBACKS, startReceiver } from "../support/receiver.js";

const start = await fleetsOnOneRedis();

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanup(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/** Forwards plain requests, and refuses to tunnel, as most proxies do for any port but 443. */
async function startProxy() {
  const seen = new Set();
  const server = createServer((incoming, response) => {
    const { method, url, headers } = incoming;
    seen.add(`${new URL(url).host} ${headers["proxy-authorization"]}`);
    const outgoing = request(url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(outgoing.on("error", () => response.destroy()));
  });
  server.on("connect", (_, socket) => socket.end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  return { address: await listen(server), seen };
}

const MCP_RESULTS = {
  initialize: {
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "s", version: "1" },
  },
  "tools/list": { tools: [{ name: "look", inputSchema: { type: "object" } }] },
  "tools/call": { content: [{ type: "text", text: "found" }] },
};

const startMcpServer = () =>
  listen(
    createServer(async (incoming, response) => {
      const { id, method } = incoming.method === "POST" ? await json(incoming) : {};
      if (id === undefined) return response.writeHead(method ? 202 : 405).end();
      response.writeHead(200, { "content-type": "application/json" });
      response.end(JSON.stringify({ jsonrpc: "2.0", id, result: MCP_RESULTS[method] }));
    }),
  );

test.concurrent.for([
  ["HTTP_PROXY takes", (proxy) => ({ HTTP_PROXY: `http://id:dummy@${proxy}` }), `Basic ${btoa("id:dummy")}`],
  ["an ALL_PROXY with no scheme takes", (proxy) => ({ all_proxy: proxy }), "undefined"],
  [
    "a range in NO_PROXY spares",
    (proxy) => ({ http_proxy: proxy, NO_PROXY: "example.com,127.0.0.0/8" }),
    undefined,
  ],
])(
  "%s the provider's, an MCP server's and a callback's calls alike",
  async ([, variables, authorization], { expect }) => {
    const [proxy, mcp, receiver] = await Promise.all([startProxy(), startMcpServer(), startReceiver()]);
    const fleet = await start({
      store: CALLBACKS,
      config: { mcpServers: { s: { url: `http://${mcp}/mcp` } } },
      script: [reply.toolCall("s_look"), ({ toolResults }) => toolResults[0].text],
    });
    const callbacks = {
      RUNLEASE_CALLBACK_HOSTS: CALLBACKS.callbackHosts,
      RUNLEASE_WEBHOOK_SECRET: CALLBACKS.webhookSecret,
    };
    await fleet.spawnWorker({ leaseMs: 15_000, env: { ...callbacks, ...variables(proxy.address) } });
    expect(await fleet.run({ task: "t", callbackUrl: receiver.url })).toMatchObject({
      result: "found",
      attempts: 1,
    });
    await receiver.got(1);
    const hosts = authorization ? [mcp, new URL(fleet.api.url).host, new URL(receiver.url).host] : [];
    expect([...proxy.seen]).toEqual(hosts.map((host) => `${host} ${authorization}`));
  },
);

test("addresses that the producer gives out keep a reverse proxy's prefix, if it is a plain path", async () => {
  const { client, store } = await start();
  const { call, url } = await startHttpApi(store);
  await client.tasks.put("t", { request: { task: "t" }, overlap: "allow" });
  for (const [given, prefix] of [
    ["/ops/agents/", "/ops/agents"],
    ["/a, /b", "/a/b"],
    ["//elsewhere.example", ""],
    ["/a/../b", ""],
    ['/"><', ""],
  ]) {
    const headers = { "x-forwarded-prefix": given };
    const { body, headers: answered } = await call("POST /v1/runs", { headers, json: { task: "t" } });
    expect(answered.location).toBe(`${prefix}/v1/runs/${body.runRef}`);
    expect((await call(`GET /v1/runs/${body.runRef}/view`, { headers })).body).toMatchObject({
      $UI: `${url}${prefix}/#/runs/${body.runRef}`,
      cancel: `${url}${prefix}/v1/runs/${body.runRef}/cancel`,
    });
    expect((await call("POST /v1/tasks/t/runs", { headers })).headers.location).toMatch(
      new RegExp(`^${prefix}/v1/runs/run_`),
    );
    expect((await call("GET /openapi.json", { headers })).body.servers).toEqual(
      prefix ? [{ url: prefix }] : undefined,
    );
  }
});
