import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { tempDir } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";

const SERVER = createRequire(import.meta.url).resolve(
  "@modelcontextprotocol/server-filesystem/dist/index.js",
);

test("a run reads text and an image through server-filesystem, and writes once that is approved", async () => {
  const folder = realpathSync(tempDir());
  const [notes, chart, report] = ["notes.txt", "chart.gif", "report.txt"].map((name) => join(folder, name));
  writeFileSync(notes, "Grüße 🙂");
  writeFileSync(chart, "GIF89a");
  const files = {
    command: process.execPath,
    args: [SERVER, folder],
    label: ["internal"],
    tools: { write_file: { needsApproval: true } },
  };
  const fleet = await startFleet({
    config: { mcpServers: { files } },
    script: [
      reply.toolCalls([
        { name: "files_read_text_file", input: { path: notes } },
        { name: "files_read_media_file", input: { path: chart } },
        { name: "files_read_text_file", input: { path: report } },
        { name: "files_read_text_file", input: {} },
      ]),
      ({ toolResults }) => reply.toolCall("files_write_file", { path: report, content: toolResults[0].text }),
      "done",
    ],
  });
  await fleet.worker();
  const { runRef } = await fleet.client.submit({ task: "Copy the notes" });
  const { waitingFor } = await fleet.waitingFor(runRef, "approval");
  expect(fleet.api.requests[1].body.messages[2].content).toMatchObject([
    { content: "Grüße 🙂" },
    { content: [{ type: "image", source: { media_type: "image/gif" } }] },
    { is_error: true, content: expect.stringContaining("ENOENT") },
    { is_error: true, content: expect.stringContaining("Invalid arguments") },
  ]);
  expect(existsSync(report)).toBe(false);

  await fleet.client.decide(runRef, waitingFor.calls[0].callId, { decision: "approve" });
  expect(await fleet.client.wait(runRef)).toMatchObject({
    result: "done",
    toolCalls: 5,
    resultLabel: ["internal"],
  });
  expect(readFileSync(report, "utf8")).toBe("Grüße 🙂");
});

/** A server whose tools log each call to a file. It dies during the first. */
const DYING_SERVER = `
const fs = require("node:fs");
const log = process.argv[1];
const tool = (name, annotations) => ({ name, annotations, inputSchema: { type: "object" } });
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = (result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  if (method === "initialize") {
    answer({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } });
  }
  if (method === "tools/list") answer({ tools: [tool("read", { readOnlyHint: true }), tool("pay")] });
  if (method !== "tools/call") return;
  const isFirst = !fs.existsSync(log);
  fs.appendFileSync(log, params._meta["runlease/idempotencyKey"] + "\\n");
  if (isFirst) process.exit(1);
  answer({ content: [{ type: "text", text: "ok" }] });
});`;

test.each(["read", "pay"])(
  "when its server dies during %s, only a safe tool is run again unasked",
  async (name) => {
    const log = join(tempDir(), "calls");
    const keys = () => readFileSync(log, "utf8").trim().split("\n");
    const fleet = await startFleet({
      config: { mcpServers: { s: { command: process.execPath, args: ["-e", DYING_SERVER, log] } } },
      script: [reply.toolCalls([{ name: `s_${name}`, id: "c" }]), "done"],
    });
    await fleet.worker();
    const { runRef } = await fleet.client.submit({ task: "t" });
    if (name === "pay") {
      await fleet.waitingFor(runRef, "tool-outcome");
      expect(keys()).toHaveLength(1);
      await fleet.client.decide(runRef, "c", { decision: "approve" });
    }
    expect((await fleet.client.wait(runRef)).state).toBe("completed");
    expect(fleet.api.requests[1].toolResults).toMatchObject([{ text: "ok" }]);
    expect(keys()).toEqual([keys()[0], keys()[0]]);
  },
);
