// What the rows of a CSV file cost: Redis's memory when they share a long prompt, and the command's.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createClient } from "runlease";
import { startSimulatedApi } from "runlease/testing";
import { onCleanup, tempDir, withCleanup } from "../support/cleanup.js";
import { startRedis } from "../support/redis.js";
import { until } from "../support/until.js";
import { startProducer } from "./support/command.js";
import { usedBytes } from "./support/meters.js";
import { startProgram } from "./support/program.js";
import { figure, printTable, printTarget, readOptions } from "./support/report.js";
import { PATIENTLY } from "./support/runs.js";

const ROWS_PER_WRITE = 10_000;
const MAX_BYTES_A_ROW = 4000;
const FLAT = 1.25;
/** Random, so that compression does not do the work. */
const LONG_TASK = randomBytes(15_000).toString("base64");
/** With --out, the rows repeat so many runs. The command does the same for each row, and the fleet does far less. */
const DISTINCT = 1000;

function csvFile(rows: number, distinct = rows) {
  const file = join(tempDir(), "rows.csv");
  const rowOf = (id: number) => `T-${id},"The parcel of order ${id} came late, and its box was open."\n`;
  appendFileSync(file, "ticketId,text\n");
  for (let from = 0; from < rows; from += ROWS_PER_WRITE) {
    const length = Math.min(ROWS_PER_WRITE, rows - from);
    appendFileSync(file, Array.from({ length }, (_, at) => rowOf((from + at) % distinct)).join(""));
  }
  return file;
}

async function start(encryptionKeys?: string) {
  const redis = await startRedis();
  const api = await startSimulatedApi({ log: false, script: "late", batch: { endsAfter: 86_400_000 } });
  onCleanup(api.close);
  const producer = await startProducer({ REDIS_URL: redis.url, RUNLEASE_ENCRYPTION_KEYS: encryptionKeys });
  const provider = { apiKey: api.apiKey, baseUrl: api.url };
  const work = () =>
    startProgram("worker", {
      store: { url: redis.url, encryptionKeys },
      provider,
      concurrency: 100,
      config: { batch: { gatherMs: 1000 } },
    });
  return {
    redis,
    api,
    work,
    submit: (file: string, ...flags: string[]) => producer.measure("submit", file, ...flags),
  };
}

async function inRedis(rows: number, encryptionKeys?: string) {
  const { redis, api, work, submit } = await start(encryptionKeys);
  const flags = ["--task", LONG_TASK, "--lane", "batch", "--group", "g"];
  // Without the scripts, which Redis loads once.
  await submit(csvFile(1), ...flags);
  const before = await usedBytes(redis);
  const { seconds } = await submit(csvFile(rows), ...flags);
  const queued = await usedBytes(redis);
  const client = createClient({ redis: redis.url, encryptionKeys });
  onCleanup(() => client.close());
  assert.equal((await client.groups.get("g")).counts.queued, rows);

  await work();
  await until(
    () => api.batches.reduce((sum, { customIds }) => sum + customIds.length, 0) === rows,
    PATIENTLY,
  );
  await until(async () => (await redis.client.keys("*:batch-body:*")).length === 0, PATIENTLY);
  return {
    "": encryptionKeys ? "encrypted" : "in the clear",
    "seconds to submit": seconds,
    "bytes a row: queued": (queued - before) / rows,
    "waiting for a batch": ((await usedBytes(redis)) - before) / rows,
  };
}

async function inCommand(rows: number, hasOut: boolean) {
  const { work, submit } = await start();
  const file = csvFile(rows, hasOut ? DISTINCT : rows);
  if (hasOut) await work();
  const { seconds, peakMb } = await submit(
    file,
    "--task",
    "Label it.",
    ...(hasOut ? ["--out", `${file}.out`] : []),
  );
  if (hasOut) assert.equal(readFileSync(`${file}.out`, "utf8").match(/,completed,late,/g)?.length, rows);
  return { "": hasOut ? "with --out" : "submitting", rows, seconds, "peak MB": peakMb };
}

export async function run(args: string[]) {
  const { rows, many, parts } = readOptions(args, {
    parts: ["redis", "command"],
    rows: 50_000,
    many: 500_000,
  });
  if (parts.includes("redis")) {
    const keys = `k1:${randomBytes(32).toString("base64")}`;
    const stored = [await withCleanup(() => inRedis(rows)), await withCleanup(() => inRedis(rows, keys))];
    printTable(`${figure(rows)} rows with a task of 20 KB`, stored);
    for (const { "": how, "bytes a row: queued": bytes } of stored)
      printTarget(`a queued row, ${how}, in under 4 KB`, bytes < MAX_BYTES_A_ROW, `${figure(bytes)} bytes`);
  }
  for (const hasOut of parts.includes("command") ? [false, true] : []) {
    const [few, lots] = [
      await withCleanup(() => inCommand(rows, hasOut)),
      await withCleanup(() => inCommand(many, hasOut)),
    ];
    const growth = lots["peak MB"] / few["peak MB"];
    printTable("runlease submit rows.csv", [few, lots]);
    printTarget(
      `${few[""]}, its memory at ${figure(many)} rows within ${FLAT} times`,
      growth <= FLAT,
      `${figure(growth)} times`,
    );
  }
}
