import { expect, test } from "vitest";
import { jsonLines, startCliFleet, tempFile } from "../support/cli.js";
import { latch } from "../support/fleet.js";
import { startHttpApi } from "../support/http-api.js";
import { runCli } from "../support/process.js";
import { startRedis } from "../support/redis.js";

const redis = await startRedis();
const fileOf = (requests: object[]) =>
  tempFile("runs.jsonl", requests.map((item) => JSON.stringify(item)).join("\n"));
const tasks = (count: number) => Array.from({ length: count }, (_, at) => ({ task: `t${at}` }));

test("bad lines are reported by number, and the others go in", async () => {
  const { cli, client, env } = await startCliFleet({ redis });
  const lines = [
    '{"task":"é"}',
    "",
    '{"task":',
    '{"tsk":"a"}',
    '{"task":"a","inputs":{"id":9007199254740993}}',
    "7",
    '{"task":"b"}',
    "{",
  ];
  const { code, stderr } = await cli(
    "submit",
    tempFile("runs.jsonl", `\ufeff${lines.join("\r\n")}\r\n`),
    "--group",
    "g",
  );
  expect(code).toBe(1);
  expect(stderr.trimEnd().split("\n")).toEqual(
    [
      /^line 3: .*not valid JSON/,
      /^line 4: .*"tsk"/,
      /^line 5: .*9007199254740993/,
      /^line 6: .*JSON object/,
      /^line 8: .*must be on one line/,
      /2 new, 0 reused. Refused 5 lines/,
    ].map((line) => expect.stringMatching(line)),
  );
  const { runs } = await client.list({ group: "g" });
  expect(runs.map(({ task, priority }) => [task, priority])).toEqual([
    ["b", "low"],
    ["é", "low"],
  ]);

  const stdin = JSON.stringify([{ task: "é" }, { task: "b" }], null, 2);
  const again = await runCli(["submit", "-", "--json"], env, { stdin });
  expect(again.code).toBe(0);
  expect(jsonLines(again.stdout)).toEqual([
    { line: 2, runRef: runs[1].runRef, state: "queued", deduplicated: true },
    { line: 5, runRef: runs[0].runRef, state: "queued", deduplicated: true },
  ]);
});

test("--wait prints in input order, and after Ctrl-C nothing is paid for twice", async () => {
  const held = latch();
  const { cli, spawn, worker, api } = await startCliFleet({
    redis,
    script: ({ task }) => (task === "t1" ? held.opened.then(() => task) : task),
  });
  await worker();
  const talk = ["one", "two", "three"].map((task) => ({ task, sessionId: "s" }));
  const requests = [...talk, ...tasks(40), { task: "t0" }];
  const file = fileOf(requests);

  const first = spawn("submit", file, "--wait");
  await first.waitForOutput(/"result":"t0"/);
  first.killGroup("SIGINT");
  expect((await first.exited).signal).toBe("SIGINT");
  held.open();

  const { code, stdout, stderr } = await cli("submit", file, "--wait");
  expect(jsonLines(stdout).map(({ result }) => result)).toEqual(requests.map(({ task }) => task));
  expect(stderr).toMatch(/0 new, 44 reused.*44 of 44 runs completed.*simulated/s);
  expect(code).toBe(0);
  expect(api.bill().calls).toBe(43);
  expect(api.requests.map(({ task }) => task).filter((task) => !/\d/.test(task))).toEqual([
    "one",
    "two",
    "three",
  ]);
});

test("a full queue and an outage of the producer are waited out", async () => {
  const { spawn, client, producer, store } = await startCliFleet({ redis });
  await client.spaces.put("default", { maxQueued: 10 });
  const submit = spawn("submit", fileOf(tasks(1200)), "--group", "g");
  await submit.waitForOutput(/Waiting to try again: .*maxQueued/);
  await producer.close();
  await submit.waitForOutput(/Waiting to try again: .*was lost/);
  await client.spaces.put("default", {});
  await startHttpApi({ ...store, port: Number(new URL(producer.url).port) });
  expect((await submit.exited).code).toBe(0);
  expect((await client.groups.get("g")).counts.queued).toBe(1200);
});

test("a terminal gets a bar with the cost so far, and a run that does not complete fails --wait", async () => {
  const { inTerminal, worker } = await startCliFleet({ redis, tools: { ask: { needsApproval: true } } });
  await worker();
  const file = fileOf([
    { task: "a", tools: [] },
    { task: "b", limits: { approvalTimeoutMs: 500 } },
  ]);
  const { code, stdout } = await inTerminal("submit", file, "--wait").result();
  expect(stdout).toMatch(/█+░+ 1 of 2 ended · \$0\.0*[1-9]\d* so far.*1 of 2 runs completed/s);
  expect(code).toBe(1);
});

test("with --group, the bar's cost includes runs that have not ended", async () => {
  const { inTerminal, worker } = await startCliFleet({ redis, tools: { ask: { needsApproval: true } } });
  await worker();
  const terminal = inTerminal("submit", fileOf(tasks(1)), "--wait", "--group", "g");
  expect(await terminal.waitForOutput(/(\d) of 1 ended · \$0\.0*[1-9]/)).toContain("0");
});
