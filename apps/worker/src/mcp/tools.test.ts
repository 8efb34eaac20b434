import { once } from "node:events";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { ThreadChecker } from "@runlease/core/checking";
import { pino } from "pino";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { checkConfig } from "../config/config.js";
import { openToolbox } from "../tools/toolbox.js";

const caller = { runRef: "run-1", space: "default", context: {} };
const until = (condition) => vi.waitFor(condition, { timeout: 30_000, interval: 10 });

async function open(server, rest = {}) {
  const logs = [];
  const log = pino({}, { write: (line) => logs.push(line) });
  const env = { PATH: process.env.PATH, TZ: "UTC", ANTHROPIC_API_KEY: "dummy", REDIS_URL: "dummy" };
  const box = await openToolbox(checkConfig({ mcpServers: { s: server }, ...rest }), {
    log,
    env,
    checker: new ThreadChecker(),
    slots: 8,
  });
  onTestFinished(box.close);
  const run = (name, args = {}, signal = new AbortController().signal) =>
    box.tools.get(`s_${name}`).run(args, { ...caller, idempotencyKey: "key-1", signal });
  return { ...box, run, logs };
}

function tempFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "runlease-mcp-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** The result for a message that is not a call. It is also the source of the stdio server below. */
function handshake({ method, params }, names) {
  if (method === "tools/list") {
    const tools = names.map((name) => ({ name, inputSchema: { type: "object" } }));
    return { tools: [...tools, { name: "broken", inputSchema: { type: "object", minProperties: "1" } }] };
  }
  return {
    protocolVersion: params.protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "s", version: "1" },
  };
}

describe("server-filesystem", () => {
  const entry = createRequire(import.meta.url).resolve(
    "@modelcontextprotocol/server-filesystem/dist/index.js",
  );

  test("reads, writes and shows images, under the config's policies", async () => {
    const cwd = tempFolder();
    const { tools, run, logs, defaultTools } = await open({
      ...{ command: process.execPath, args: [entry, "."], cwd, label: ["files"] },
      tools: {
        write_file: { needsApproval: ({ path }) => path.endsWith(".env"), onCrash: "report", label: [] },
      },
    });
    expect(logs).toEqual([]);
    expect(defaultTools).toContain("s_read_text_file");
    expect(tools.get("s_read_text_file")).toMatchObject({ onCrash: "retry", label: ["files"] });
    expect(tools.get("s_move_file").onCrash).toBe("ask");
    const write = tools.get("s_write_file");
    expect(write).toMatchObject({ onCrash: "report", label: [] });
    expect(await write.check({ path: ".env", content: "" }, caller)).toEqual({
      ok: true,
      needsApproval: true,
    });
    // The server judges its arguments, and the approval rule is not trusted with odd ones.
    expect(await write.check({ path: 1 }, caller)).toEqual({ ok: true, needsApproval: true });
    expect(await run("read_text_file", { path: 1 })).toMatchObject({ isError: true });

    const path = join(cwd, "a.txt");
    await run("write_file", { path, content: "héllo" });
    expect(readFileSync(path, "utf8")).toBe("héllo");
    expect(await run("read_text_file", { path })).toEqual({
      kind: "result",
      content: "héllo",
      isError: false,
    });
    expect(await run("read_text_file", { path: join(cwd, "gone") })).toMatchObject({ isError: true });
    writeFileSync(path, "x".repeat(10_000_000));
    expect((await run("read_text_file", { path })).content.slice(100_000)).toMatch("9900000 more bytes");
    writeFileSync(join(cwd, "a.gif"), "GIF89a");
    expect((await run("read_media_file", { path: join(cwd, "a.gif") })).content).toEqual([
      { type: "image", source: { type: "base64", media_type: "image/gif", data: btoa("GIF89a") } },
    ]);
  });
});

describe("stdio", () => {
  // It ignores SIGTERM and the end of its input, and refuses to start while a file named "down" exists.
  const source = `
    const fs = require("node:fs");
    if (fs.existsSync("down")) { console.error("no database for", process.env.TOKEN); process.exit(1); }
    fs.writeFileSync("pid", String(process.pid));
    process.on("SIGTERM", () => {});
    setTimeout(() => {}, 60_000);
    require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const message = JSON.parse(line);
      if (message.id === undefined) return;
      console.error("private words");
      if (message.params?.name === "die") process.exit(1);
      const result = message.method === "tools/call"
        ? { content: [], structuredContent: process.env }
        : (${handshake})(message, ["env", "die"]);
      console.log(JSON.stringify({ jsonrpc: "2.0", id: message.id, result }));
    });`;

  function stubborn() {
    const cwd = tempFolder();
    const server = {
      command: process.execPath,
      args: ["-e", source],
      cwd,
      env: { TOKEN: "token-of-its-own" },
    };
    const expectGone = () =>
      expect(() => process.kill(Number(readFileSync(join(cwd, "pid"))), 0)).toThrow("ESRCH");
    return { server, down: join(cwd, "down"), expectGone };
  }

  test("a child gets no secret, keeps its stderr out of the logs, and does not outlive close", async () => {
    const { server, expectGone } = stubborn();
    const { run, close, logs, tools } = await open(server);
    const env = JSON.parse((await run("env")).content);
    expect(env).toMatchObject({ TOKEN: "token-of-its-own", TZ: "UTC" });
    expect(Object.keys(env).join()).not.toMatch(/ANTHROPIC|REDIS|VITEST/);
    expect(tools.has("s_broken")).toBe(false);
    await close();
    await until(expectGone);
    expect(logs).toEqual([expect.stringContaining("invalid schema")]);
    expect(await run("env")).toMatchObject({ isError: true, content: expect.stringContaining("not sent") });
  });

  test("a death interrupts the call in flight, later calls are not sent, and the server comes back", async () => {
    const { server, down } = stubborn();
    const { run, logs } = await open(server);
    writeFileSync(down, "");
    expect(await run("die")).toEqual({ kind: "interrupted" });
    expect(await run("env")).toMatchObject({ isError: true, content: expect.stringContaining("not sent") });
    rmSync(down);
    await until(async () => expect(await run("env")).toMatchObject({ isError: false }));
    expect(logs.join()).not.toMatch(/private words|no database/);
  });

  test("a server that cannot start gives the cause", async () => {
    const { server, down } = stubborn();
    writeFileSync(down, "");
    await expect(open(server)).rejects.toThrow(/"s" did not start.*no database for \[hidden\]/);
    await expect(open({ command: join(server.cwd, "absent") })).rejects.toThrow(
      /absent" or its cwd was not found/,
    );
  });

  test.each([
    [{ tools: { evn: {} } }, {}, /mcpServers\.s\.tools: the server has no tool "evn"/],
    [{}, { defaultTools: ["s_evn"] }, /no tool is named "s_evn"/],
  ])("an unknown tool name is an error that leaves no process: %#", async (overrides, rest, message) => {
    const { server, expectGone } = stubborn();
    await expect(open({ ...server, ...overrides }, rest)).rejects.toThrow(message);
    await until(expectGone);
  });
});

describe("streamable HTTP", () => {
  async function serve() {
    const state = { sessions: new Set(), opened: 0, calls: [], cancelled: 0 };
    const server = createServer(async (request, response) => {
      response.setHeader("connection", "close");
      const session = request.headers["mcp-session-id"];
      if (request.headers.authorization !== "Bearer dummy") return response.writeHead(401).end();
      if (request.method === "DELETE") state.sessions.delete(session);
      if (request.method !== "POST") return response.writeHead(405).end();
      const message = await json(request);
      if (message.method === "initialize") {
        state.sessions.add(String(++state.opened));
        response.setHeader("mcp-session-id", state.opened);
      } else if (!state.sessions.has(session)) return response.writeHead(404).end();
      if (message.method === "notifications/cancelled") state.cancelled += 1;
      if (message.id === undefined) return response.writeHead(202).end();
      const name = message.method === "tools/call" && message.params.name;
      if (name) state.calls.push(message.params);
      if (name === "gateway") return response.writeHead(502).end();
      if (name === "reset") return response.destroy();
      response.writeHead(200, { "content-type": "text/event-stream" });
      if (name === "cut") return response.write(": working\n\n", () => response.destroy());
      if (name === "hang") return response.flushHeaders();
      const names = ["echo", "refuse", "gateway", "reset", "cut", "hang"];
      const result = name ? { content: [{ type: "text", text: "echoed" }] } : handshake(message, names);
      const body = name === "refuse" ? { error: { code: -32602, message: "no such order" } } : { result };
      response.end(`data: ${JSON.stringify({ jsonrpc: "2.0", id: message.id, ...body })}\n\n`);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const stop = () => server.close().closeAllConnections();
    onTestFinished(stop);
    const url = `http://127.0.0.1:${server.address().port}/mcp`;
    return { state, stop, config: { url, headers: { authorization: "Bearer dummy" } } };
  }

  test("an expired session is reopened once, and each call runs once", async () => {
    const { state, config } = await serve();
    const { run, close } = await open(config);
    state.sessions.clear();
    const outcomes = await Promise.all([1, 2, 3].map((n) => run("echo", { n })));
    expect(outcomes).toEqual(Array(3).fill({ kind: "result", content: "echoed", isError: false }));
    expect(state.calls.map((call) => call.arguments.n).sort()).toEqual([1, 2, 3]);
    expect(state.calls[0]._meta).toEqual({ "runlease/idempotencyKey": "key-1" });
    expect(state.opened).toBe(2);
    await close();
  });

  test("a refusal is an error result, and a lost answer is an interruption that is not sent again", async () => {
    const { state, config, stop } = await serve();
    const { run } = await open(config);
    expect(await run("refuse")).toMatchObject({
      isError: true,
      content: expect.stringContaining("no such order"),
    });
    for (const name of ["gateway", "reset", "cut"]) expect(await run(name)).toEqual({ kind: "interrupted" });
    expect(state.calls).toHaveLength(4);
    stop();
    expect(await run("echo")).toMatchObject({ isError: true, content: expect.stringContaining("not sent") });
  });

  test("a timeout cancels the call at the server", async () => {
    const { state, config } = await serve();
    const { run } = await open({ ...config, tools: { hang: { timeoutMs: 100 } } });
    expect(await run("hang")).toEqual({ kind: "timeout", timeoutMs: 100 });
    await until(() => expect(state.cancelled).toBe(1));
  });

  test("a refused or unreachable server stops the start", async () => {
    const { config, stop } = await serve();
    await expect(open({ url: config.url })).rejects.toThrow("HTTP 401");
    stop();
    await expect(open(config)).rejects.toThrow("ECONNREFUSED");
  });
});
