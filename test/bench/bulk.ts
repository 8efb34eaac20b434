// How fast a backlog goes in, through the library and through `runlease submit`. No worker runs.
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir, withCleanup } from "../support/cleanup.js";
import { requestsOf } from "./programs/workload.js";
import { startProducer } from "./support/command.js";
import { meterCpu, peakRssMb, startDurableRedis } from "./support/meters.js";
import { startProgram } from "./support/program.js";
import { figure, printTable, printTarget, readOptions } from "./support/report.js";
import { connect } from "./support/runs.js";

const LINES_PER_WRITE = 10_000;
const FLAT = 1.25;

/** `clientMs` is the CPU time of the process that talks to Redis. */
type Way = (url: string, runs: number) => Promise<{ seconds: number; peakMb: number; clientMs: number }>;

const library: Way = async (url, runs) => {
  const submitter = await startProgram("submitter", { store: { url } });
  const cpu = meterCpu({ client: submitter.pid });
  const seconds = await submitter.call("submit", { runs, fields: { group: "bulk" } });
  return { seconds, peakMb: peakRssMb(submitter.pid)!, clientMs: cpu().client };
};

const command: Way = async (url, runs) => {
  const file = join(tempDir(), "requests.jsonl");
  for (let from = 0; from < runs; from += LINES_PER_WRITE) {
    const requests = requestsOf(from, Math.min(LINES_PER_WRITE, runs - from));
    appendFileSync(file, requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
  }
  const producer = await startProducer({ REDIS_URL: url });
  const cpu = meterCpu({ client: producer.pid });
  return { ...(await producer.measure("submit", file, "--group", "bulk")), clientMs: cpu().client };
};

const measure = (name: string, way: Way, runs: number) =>
  withCleanup(async () => {
    const redis = await startDurableRedis();
    const cpu = meterCpu({ redis: redis.pid });
    const { seconds, peakMb, clientMs } = await way(redis.url, runs);
    assert.equal((await connect(redis).groups.get("bulk")).counts.queued, runs);
    return {
      "": name,
      runs,
      seconds,
      "runs/s": runs / seconds,
      "peak MB": peakMb,
      "CPU ms a run: library or producer": clientMs / runs,
      Redis: cpu().redis / runs,
    };
  });

export async function run(args: string[]) {
  const { runs, many } = readOptions(args, { runs: 50_000, many: 500_000 });
  const direct = await measure("the library", library, runs);
  const small = await measure("runlease submit", command, runs);
  const large = await measure("runlease submit", command, many);

  printTable("Bulk submission", [direct, small, large]);
  for (const { "": name, seconds } of [direct, small]) {
    printTarget(`${figure(runs)} runs through ${name} in under 15 s`, seconds < 15, `${figure(seconds)} s`);
  }
  const growth = large["peak MB"] / small["peak MB"];
  printTarget(
    `the command's memory at ${figure(many)} lines within ${FLAT} times`,
    growth <= FLAT,
    `${figure(growth)} times`,
  );
}
