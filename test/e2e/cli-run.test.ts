import { createHash } from "node:crypto";
import { decodeRunEventLine } from "runlease";
import { fault, reply } from "runlease/testing";
import { expect, test } from "vitest";
import { jsonLines, startCliFleet, tempFile } from "../support/cli.js";
import { latch } from "../support/fleet.js";
import { startHttpApi } from "../support/http-api.js";
import { freePort } from "../support/ports.js";
import { runCli } from "../support/process.js";
import { startRedis } from "../support/redis.js";

const redis = await startRedis();
const ESCAPES = "a\x1b]0;title\x07\x1b[31m\x9b2J\u202eb";

async function startWorking(options = {}) {
  const fleet = await startCliFleet({ redis, ...options });
  await fleet.worker();
  return fleet;
}

test("run sends inputs, a schema and attachments, prints only the result, and pays once", async () => {
  const { cli, client, api } = await startWorking({ script: reply.json({ total: 7 }) });
  const schema = '\ufeff{"type":"object",\r\n"properties":{"total":{"maximum":9223372036854775807}}}\r\n';
  const pdf = Buffer.from("%PDF-1.4\n\xff", "latin1");
  const args = [
    ...["run", "Add up", "--input", "id=12345678901234567890", "--input", "sum=1+1=2"],
    ...[
      "--input-json",
      "cents=[1,2]",
      "--schema",
      tempFile("s.json", schema),
      "--attach",
      tempFile("Bill.PDF", pdf),
    ],
  ];
  const first = await cli(...args);
  expect(first).toMatchObject({ code: 0, stdout: '{"total":7}\n' });
  expect(first.stderr).toMatch(/9223372036854775807 would be read as.*This result is simulated/s);

  const { runs } = await client.list();
  expect(runs[0].inputs).toEqual({ id: "12345678901234567890", sum: "1+1=2", cents: [1, 2] });
  const digest = createHash("sha256").update(pdf).digest("hex");
  expect(runs[0].attachments).toMatchObject([{ name: "Bill.PDF", mediaType: "application/pdf", digest }]);

  const again = await cli(...args, "--json");
  expect(JSON.parse(again.stdout)).toEqual(runs[0]);
  expect(again.stderr).toContain(`Reusing ${runs[0].runRef}`);
  expect(api.bill().calls).toBe(1);
});

test("run exits with the Terminal's status", async () => {
  const steps = { broken: fault.http(500), refused: reply.refusal(), risky: reply.toolCall("refund", {}) };
  const { cli } = await startWorking({
    tools: { look: {}, refund: { needsApproval: true } },
    script: ({ task }) => steps[task],
  });
  const [long, broken, refused, risky] = await Promise.all([
    cli("run", "long", "--max-turns", "1", "--events"),
    cli("run", "broken", "--max-attempts", "1"),
    cli("run", "refused"),
    cli("run", "risky", "--approval-timeout-ms", "1"),
  ]);
  const events = long.stdout
    .trimEnd()
    .split("\n")
    .map((line) => decodeRunEventLine(line).event);
  expect(events.map(({ kind }) => kind)).toEqual(["Route", "Turn", "ToolCall", "Usage", "Terminal"]);
  expect([long, broken, refused, risky].map(({ code }) => code)).toEqual([3, 1, 3, 4]);
  expect(broken).toMatchObject({ stdout: "", stderr: expect.stringContaining("PROVIDER_FAILURE") });
});

test("a bad command line exits 2, says why, and writes no record", async () => {
  const { cli, client } = await startCliFleet({ redis });
  const cases: [string[], RegExp][] = [
    [["--input", "a"], /name=value/],
    [["--input", "a=1", "--input-json", "a=2"], /"a" is given twice/],
    [["--input-json", "id=9007199254740993"], /would be read as 9007199254740992/],
    [["--schema", "missing.json"], /Cannot read missing.json: no such file/],
    [["--schema", tempFile("s.json", '{"type":"text"}')], /resultSchema/],
    [["--attach", tempFile("a.docx", "text")], /must end in one of/],
    [["--cite"], /needs a document/],
  ];
  const results = await Promise.all(cases.map(([args]) => cli("run", "Go", "--events", ...args)));
  expect(results).toEqual(
    cases.map(([, why]) => ({ code: 2, stdout: "", stderr: expect.stringMatching(why) })),
  );
  expect((await client.list()).runs).toEqual([]);
});

test("a producer that is not there is named, with the fix", async () => {
  const url = `http://127.0.0.1:${await freePort()}`;
  const { code, stderr } = await runCli(["get", "run_1", "--wait"], { RUNLEASE_URL: url });
  expect(code).toBe(1);
  expect(stderr).toContain(`Cannot reach the producer at ${url} (ECONNREFUSED). Start "runlease dev"`);
});

test("run outlasts a restart of the producer, and repeats no event", async () => {
  const held = latch();
  const { spawn, producer, store } = await startWorking({
    tools: { look: {} },
    script: [undefined, () => held.opened.then(() => "Done")],
  });
  const [events, plain] = [spawn("run", "Go", "--events"), spawn("run", "Go")];
  await events.waitForOutput(/"Usage"/);
  await expect.poll(producer.openStreams, { timeout: 30_000 }).toBe(2);
  await producer.close();
  await events.waitForOutput(/Waiting to try again/);
  held.open();
  await startHttpApi({ ...store, port: Number(new URL(producer.url).port) });

  expect([(await events.exited).code, (await plain.exited).code]).toEqual([0, 0]);
  expect(
    jsonLines(events.stdout())
      .map(({ kind }) => kind)
      .join(),
  ).toBe("Route,Turn,ToolCall,Usage,Turn,Usage,Terminal");
  expect(plain.stdout()).toBe("Done\n");
});

test("a terminal shows progress, and nobody's text can command it", async () => {
  const { inTerminal, cli, client } = await startWorking({
    tools: { look: {} },
    script: [reply.toolCall("look", { q: ESCAPES }), reply.text(ESCAPES, { deltaMs: 30 })],
  });
  const shown = await inTerminal("run", ESCAPES).result();
  expect(shown.stdout).toMatch(/> look \{"q":"a\\u001b.*a\\u001b\]0;title\\u0007.*2 turns · [\d,]+ tokens/s);

  const [{ runRef }] = (await client.list()).runs;
  const others = await Promise.all([
    cli("list"),
    cli("get", runRef),
    cli("events", runRef),
    cli("run", ESCAPES),
  ]);
  const piped = others.pop()!;
  for (const { stdout } of [shown, ...others]) {
    expect(stdout).toContain("\\u009b2J\\u202eb");
    expect(stdout.replaceAll("\r\x1b[K", "")).not.toMatch(/[^\P{Cc}\r\n]|\u202e/u);
  }
  expect(piped.stdout).toBe(`${ESCAPES}\n`);
});
