import { existsSync, readFileSync } from "node:fs";
import { reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { batchSizes, QUICK_BATCHES } from "../support/batches.js";
import { startCliFleet, tempFile } from "../support/cli.js";
import { latch } from "../support/fleet.js";
import { sonnetUsd } from "../support/long-runs.js";
import { runCli } from "../support/process.js";
import { startRedis } from "../support/redis.js";

const redis = await startRedis();
const triage = {
  name: "triage",
  task: "Triage",
  inputSchema: z.object({ ticketId: z.string(), text: z.string(), amount: z.number().optional() }),
  resultSchema: z.object({ label: z.string(), score: z.number() }),
};
const REF = /run_\w+/g;

async function start(options = {}) {
  const fleet = await startCliFleet({
    redis,
    config: { agents: [triage], batch: QUICK_BATCHES },
    script: ({ inputs }) =>
      reply.json({ label: inputs.text, score: -1.5 }, { usage: { input: 1000, output: 100 } }),
    ...options,
  });
  await fleet.worker();
  /** Submits the text as a file, and gives the lines of the results with their runs' ids left out. */
  async function submit(text: string, ...flags: string[]) {
    const path = tempFile("rows.csv", text);
    const ended = await fleet.cli("submit", path, "--out", `${path}.out`, ...flags);
    const out = existsSync(`${path}.out`) ? readFileSync(`${path}.out`, "utf8") : "";
    return {
      ...ended,
      out,
      lines: out
        .replace(/run_[0-9a-f]{20,}/g, "REF")
        .split("\r\n")
        .slice(0, -1),
    };
  }
  return { ...fleet, submit };
}

test("each row gets its result in place: values as typed, equal rows one run, bad rows told, formulas inert", async () => {
  const fleet = await start();
  const rows = [
    "Ticket ID;text;amount",
    "007;Zürich, late;12.50",
    "12345678901234567890;=1+1;",
    "",
    "007;Zürich, late;12.50",
    "8;x;many",
    '9;"two\nlines";9007199254740993',
    "10;short",
  ];
  const { code, stderr, lines, out } = await fleet.submit(
    rows.join("\n"),
    "--agent",
    "triage",
    "--lane",
    "batch",
  );
  expect(lines).toEqual([
    "\ufeffTicket ID;text;amount;run_state;result_label;result_score;run_error;run_cost_usd;run_ref",
    '007;"Zürich, late";12.50;completed;"Zürich, late";-1.5;;0.0015;REF',
    "12345678901234567890;'=1+1;;completed;'=1+1;-1.5;;0.0015;REF",
    '007;"Zürich, late";12.50;completed;"Zürich, late";-1.5;;0.0015;REF',
    expect.stringMatching(/^8;x;many;invalid;;;"?line 6: .*amount/),
    expect.stringMatching(/^9;"two\nlines";9007199254740993;invalid;;;"?line 7: amount: .*9007199254740993/),
    expect.stringMatching(/^10;short;;invalid;;;"?line 9: The row has 2 cell/),
  ]);
  expect(new Set(out.match(/run_[0-9a-f]{20,}/g)).size).toBe(2);
  expect(fleet.api.requests.map(({ inputs }) => inputs)).toEqual(
    expect.arrayContaining([
      { ticketId: "007", text: "Zürich, late", amount: 12.5 },
      { ticketId: "12345678901234567890", text: "=1+1" },
    ]),
  );
  expect(batchSizes(fleet).reduce((a, b) => a + b)).toBe(2);
  expect(code).toBe(1);
  expect(stderr).toMatch(/line 6: .*line 7: .*line 9: .*2 new, 1 reused. Refused 3 lines.*Wrote 6 rows/s);
});

describe("a file as people save it", async () => {
  const fleet = await startCliFleet({ redis, config: { agents: [triage] } });
  await (await fleet.worker()).close();
  const table = [
    ["ticketId", "text"],
    ["1", "Grüße"],
    ["2", '"a, ""b""; c"'],
  ];
  const text = (separator = ",", end = "\n", rows = table) =>
    rows.map((row) => row.join(separator) + end).join("");
  const submit = (content, flags = ["--agent", "triage"]) =>
    fleet.cli("submit", tempFile("rows.csv", content), "--json", ...flags);
  const refsOf = async (content, flags?) => (await submit(content, flags)).stdout.match(REF);
  const byTask = ["--task", "Triage"];
  const clean = [await refsOf(text()), await refsOf(text(), byTask)];

  test.each(
    Object.entries({
      "a BOM and CRLF": `\ufeff${text(",", "\r\n")}`,
      semicolons: text(";"),
      tabs: text("\t"),
      "empty rows": text(",", "\n\n,\n"),
      "a title": `Tickets, March 2030\n\n${text()}`,
      "spaces in the header": text().replace("ticketId,text", "ticketId, text"),
      "a padded title": `Tickets;\n${text(";")}`,
      "a line that names the separator": `sep=;\n${text(";")}`,
    }),
  )("with %s gives the same runs", async (_, content) => {
    expect(clean[0]).toHaveLength(2);
    expect(await Promise.all([refsOf(content), refsOf(content, byTask)])).toEqual(clean);
  });

  test("with another letter case in the header gives an agent the same runs", async () => {
    expect(await refsOf(text().replace("ticketId,text", "TICKETID, Text"))).toEqual(clean[0]);
  });

  test.each([
    [`${text()}3,"open\n4,x\n`, /line 4: a quote is not closed/],
    [Buffer.from(`\ufeff${text()}`, "utf16le"), /line 1: this is not UTF-8/],
    ["id,body\n1,x\n", /line 1: the agent needs the columns ticketId, text/],
    ["ticketId,text,Text\n1,x,y\n", /line 1: two columns are named "text"/],
  ])("is refused whole if it cannot be read (%#)", async (content, message) => {
    expect(await submit(content)).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(message),
    });
  });

  test("with semicolons can have decimal commas, and a number with two readings is refused", async () => {
    const [plain] = await refsOf("ticketId,text,amount\n1,x,49.5\n");
    const { stdout, stderr } = await submit(
      "ticketId;text;amount\n1;x;49,50\n2;x;1.234\n3;x;1,234\n4;x;1.234,50\n",
    );
    expect(stdout.match(REF)).toEqual([plain]);
    expect(stderr).toMatch(
      /line 3: amount: 1.234 .*Write 1234 or 1.2340.*line 4: amount: 1,234 .*line 5: .*amount/s,
    );
  });

  test("in another encoding loses only the rows that are not UTF-8, by line", async () => {
    const { code, stdout, stderr } = await submit(Buffer.from(text(), "latin1"));
    expect([code, stdout.match(REF)]).toEqual([1, clean[0].slice(1)]);
    expect(stderr).toMatch(/line 2: .*UTF-8/);
  });

  test.each([
    [
      ",text\n0,a\n1,b\n",
      [],
      [
        { column_1: "0", text: "a" },
        { column_1: "1", text: "b" },
      ],
    ],
    [
      "id,text,,\n1,a,,\n2,b,,\n3,c,,see 1\n",
      [],
      [
        { id: "1", text: "a" },
        { id: "2", text: "b" },
        { id: "3", text: "c", column_4: "see 1" },
      ],
    ],
    [
      "Export,2030-01-01,\nid,name,text\n1,a,b\n",
      ["--header-line", "2"],
      [{ id: "1", name: "a", text: "b" }],
    ],
    ["id,text,\n1,a,b\n", ["--header-line", "1"], [{ id: "1", text: "a", column_3: "b" }]],
  ])("%j keeps its header and all of its rows", async (content, flags, inputs) => {
    const refs = await refsOf(content, [...byTask, ...flags]);
    expect(await Promise.all(refs.map(async (runRef) => (await fleet.client.get(runRef)).inputs))).toEqual(
      inputs,
    );
  });

  test("whose first line may be a title or the header is refused, with the flag that says which", async () => {
    const { code, stderr } = await submit("Export,2030-01-01,\nid,name,text\n1,a,b\n", byTask);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/line 1: .*--header-line/)]);
  });

  test("in which two stray quotes join rows gets a warning, and a cell of several lines gets none", async () => {
    const { stderr } = await submit('id\ttext\n1\t"two\nlines"\n2\t"open\n3\tb\n4\t24"\n', byTask);
    expect(stderr.match(/line \d+(?=: a quoted cell)/g)).toEqual(["line 4"]);
  });

  test("can come through a pipe", async () => {
    const args = ["submit", "-", "--format", "csv", "--agent", "triage", "--json"];
    expect((await runCli(args, fleet.env, { stdin: text(";") })).stdout.match(REF)).toEqual(clean[0]);
  });
});

test("with --task, a text result has one column, and a refused run has its error", async () => {
  const { submit } = await start({ script: ({ inputs }) => (inputs.n === "2" ? reply.refusal() : "@home") });
  const { lines, code } = await submit("n\n1\n2\n", "--task", "Say");
  expect(lines).toEqual([
    "\ufeffn,run_state,run_result,run_error,run_cost_usd,run_ref",
    expect.stringMatching(/^1,completed,'@home,,0\.\d+,REF$/),
    expect.stringMatching(/^2,refused,,.*refus.*,REF$/),
  ]);
  expect(code).toBe(1);
});

test("--estimate submits nothing, counts equal rows once, and prices both lanes", async () => {
  const { cli, client } = await start();
  const path = tempFile("rows.csv", "ticketId,text\n1,a\n1,a\n2,b\n3\n");
  const figures = JSON.parse(
    (await cli("submit", path, "--agent", "triage", "--estimate", "--json", "--max-cost-usd", "1")).stdout,
  );
  expect(figures).toMatchObject({ rows: 4, runs: 2, refused: 1 });
  const usd = sonnetUsd({
    input: figures.inputTokens,
    output: figures.outputTokens,
    cacheRead: 0,
    cacheWrite: 0,
  });
  expect(figures.estimatedCostUsd).toEqual({
    live: expect.closeTo(usd, 9),
    batch: expect.closeTo(usd / 2, 9),
  });
  expect((await cli("submit", path, "--agent", "triage", "--estimate")).stdout).toMatch(
    /Batch lane.*about \$.*Nothing was submitted/s,
  );
  expect((await client.list()).runs).toEqual([]);
});

test("a command that stopped at its cap, and is run again with a higher one, pays for no row twice", async () => {
  const { spawn, cli, api } = await start({
    script: ({ inputs }) => reply.json({ label: inputs.text, score: 1 }, { usage: { output: 100 } }),
  });
  const path = tempFile(
    "rows.csv",
    `ticketId,text\n${Array.from({ length: 20 }, (_, at) => `${at},t${at}\n`).join("")}`,
  );
  const command = (cap: string) => [
    "submit",
    path,
    "--agent",
    "triage",
    "--max-output-tokens",
    "100",
    "--out",
    `${path}.out`,
    "--max-cost-usd",
    cap,
  ];
  const first = spawn(...command("0.02"));
  await first.waitForOutput(/The cap of \$0\.02\d* is reached.*groups put file-\w+ --max-cost-usd/);
  first.kill("SIGKILL");
  await first.exited;
  expect(sonnetUsd(api.bill())).toBeLessThanOrEqual(0.02);
  expect(existsSync(`${path}.out`)).toBe(false);

  // A file that was edited has another group, and its old rows are still under the first one's cap.
  const edited = spawn("submit", tempFile("rows.csv", `${readFileSync(path)}\n`), ...command("1").slice(2));
  await edited.waitForOutput(/The cap of \$0\.02\d* is reached/);
  edited.kill("SIGKILL");

  expect(await cli(...command("1"))).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("0 new, 20 reused"),
  });
  expect(api.requests).toHaveLength(20);
  const labels = readFileSync(`${path}.out`, "utf8").match(/(?<=completed,)t\d+/g);
  expect(labels).toEqual(Array.from({ length: 20 }, (_, at) => `t${at}`));
});

test("a terminal shows a progress bar", async () => {
  const held = latch();
  const { inTerminal } = await start({ script: () => held.opened });
  const path = tempFile("rows.csv", "n\n1\n");
  const command = inTerminal("submit", path, "--task", "Say", "--out", `${path}.out`);
  await command.waitForOutput(/0 of 1 ended/);
  held.open("Done.");
  expect((await command.result()).code).toBe(0);
});

test("what cannot work is refused before anything is submitted", async () => {
  const { cli, client } = await start();
  const path = tempFile("rows.csv", "n\n1\n");
  const refusals = [
    [[path], /add --agent or --task/],
    [[path, "--task", "t", "--out", path], /that is the input file/],
    [[path, "--task", "t", "--out", `${path}/no/such.csv`], /cannot be written/],
    [[path, "--agent", "nobody"], /nobody/],
    [["rows.xlsx", "--task", "t"], /is a workbook/],
  ] as const;
  for (const [args, message] of refusals) expect((await cli("submit", ...args)).stderr).toMatch(message);
  expect((await client.list()).runs).toEqual([]);
});
