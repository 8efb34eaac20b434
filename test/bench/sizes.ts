// Time and memory at each door: at a usual size, at ten times that, and past the limit.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { withCleanup } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";
import { CLI, spawnProducer } from "../support/process.js";
import { peakRssMb } from "./support/meters.js";
import { figure, median, printTable, printTarget, readOptions } from "./support/report.js";

const HEAP_MB = 256;
const MOST_TIMES = 15;
/** A process's peak differs by about this much from one start to the next. */
const NOISE_MB = 10;

const times = <Item>(count: number, make: (at: number) => Item) =>
  Array.from({ length: count }, (_, at) => make(at));
const rows = (count: number) => times(count, (id) => ({ id, name: `customer ${id}` }));
const pdf = (bytes: number) =>
  Buffer.concat([Buffer.from("%PDF-1.4\n"), randomBytes(bytes)]).toString("base64");

/** `size` is 1 at the usual size. `key` keeps the samples from being deduplicated. */
type Door = { route: string; past?: number; isRun?: boolean; body(size: number, key: string): object };

const DOORS: Record<string, Door> = {
  inputs: {
    route: "POST /v1/runs",
    past: 80,
    body: (size, task) => ({ task, inputs: { rows: rows(size * 10_000) } }),
  },
  attachment: {
    route: "POST /v1/runs",
    past: 15,
    body: (size, task) => ({
      task,
      attachments: [{ name: "a.pdf", mediaType: "application/pdf", data: pdf(size * 1.5e6) }],
    }),
  },
  bulk: {
    route: "POST /v1/runs/bulk",
    past: 30,
    body: (size, key) => ({
      runs: times(size * 100, (at) => ({ task: `${key} ${at}`, inputs: { rows: rows(300) } })),
    }),
  },
  import: {
    route: "PUT /v1/sessions/s",
    past: 50,
    body: (size) => ({
      messages: times(size * 500, (at) => ({
        role: at % 2 ? "assistant" : "user",
        content: "word ".repeat(200),
      })),
    }),
  },
  // Here the worker is measured, as it checks an answer of so many items against an enum of as many.
  result: {
    route: "POST /v1/runs",
    isRun: true,
    body: (size, key) => ({
      task: `${size * 1000} ${key}`,
      resultSchema: {
        type: "array",
        uniqueItems: true,
        items: { pattern: "^c\\d+$", enum: times(size * 1000, (at) => `c${at}`) },
      },
      limits: { maxOutputTokens: 64_000 },
    }),
  },
};

async function measure({ route, body, isRun }: Door, size: number, samples: number) {
  const fleet = await startFleet({
    log: false,
    script: ({ task }) => JSON.stringify(times(Number.parseInt(task, 10), (at) => `c${at}`)),
  });
  const env = { NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}` };
  const producer = await spawnProducer(CLI, { ...env, REDIS_URL: fleet.redis.url });
  const { pid } = isRun ? await fleet.spawnWorker({ env, leaseMs: 15_000 }) : producer;
  const [method, path] = route.split(" ");
  async function send(given: object) {
    const text = Buffer.from(JSON.stringify(given));
    const startMs = performance.now();
    const response = await fetch(producer.url + path, {
      method,
      body: text,
      headers: { "content-type": "application/json" },
    });
    const answer = await response.text();
    if (isRun) assert.equal((await fleet.client.wait(JSON.parse(answer).runRef)).state, "completed");
    return { ms: performance.now() - startMs, status: response.status, mb: text.length / 1e6 };
  }
  await send(body(0.02, "warm"));
  const before = peakRssMb(pid)!;
  const sent = [await send(body(size, "first"))];
  const grownMb = peakRssMb(pid)! - before;
  while (sent.length < samples) sent.push(await send(body(size, `sample ${sent.length}`)));
  for (const { status } of sent)
    assert(size <= 10 ? status < 300 : status === 400 || status === 413, `${route}: ${status}`);
  return { mb: sent[0].mb, ms: median(sent.map(({ ms }) => ms)), grownMb };
}

export async function run(args: string[]) {
  const { doors, samples } = readOptions(args, { doors: Object.keys(DOORS), samples: 5 });
  const table = [];
  for (const name of doors) {
    const at = (size: number) => withCleanup(() => measure(DOORS[name], size, samples));
    const { past } = DOORS[name];
    const [usual, tenfold, refused] = [await at(1), await at(10), past ? await at(past) : undefined];
    table.push({
      door: name,
      ...{ "usual, MB": usual.mb, "usual, ms": usual.ms, "usual, +MB": usual.grownMb },
      ...{ "×10, ms": tenfold.ms, "×10, +MB": tenfold.grownMb },
      ...{ "refused, MB": refused?.mb, "refused, ms": refused?.ms, "refused, +MB": refused?.grownMb },
    });
  }
  printTable(`Under a heap of ${HEAP_MB} MB. +MB is the growth of the process's peak memory.`, table);
  for (const row of table) {
    const [time, memory] = [
      row["×10, ms"] / row["usual, ms"],
      row["×10, +MB"] / Math.max(row["usual, +MB"], NOISE_MB),
    ];
    const what = `${row.door}: ten times the size takes at most ${MOST_TIMES} times as much`;
    printTarget(what, Math.max(time, memory) <= MOST_TIMES, `time ${figure(time)}, memory ${figure(memory)}`);
  }
}
