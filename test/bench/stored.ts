// Whether submitting, listing, metrics and the reconciler slow down as Redis fills.
import assert from "node:assert/strict";
import { startRedis } from "../support/redis.js";
import { redisInfo } from "./support/meters.js";
import { startProgram } from "./support/program.js";
import { figure, median, printTable, printTarget, readOptions } from "./support/report.js";
import { connect } from "./support/runs.js";

const DAY_MS = 86_400_000;

/** The oldest fifth have ended. The rest are queued with a deadline, so every run has a place in the due set. */
async function startFilled(runs: number) {
  // No append-only file, whose rewriting would go on into the measurement.
  const redis = await startRedis();
  const submitter = await startProgram("submitter", { store: { url: redis.url } });
  const client = connect(redis);
  const ended = Math.floor(runs / 5);
  await submitter.call("submit", { runs: ended, fields: { group: "cancelled" } });
  assert.equal((await client.groups.cancel("cancelled")).counts.cancelled, ended);
  const deadline = new Date(Date.now() + DAY_MS).toISOString();
  await submitter.call("submit", { from: ended, runs: runs - ended, fields: { deadline } });
  assert.equal((await client.scale()).demand, runs - ended);
  console.log(
    `${figure(runs)} runs take ${figure((await redisInfo(redis, "used_memory")) / 1e6)} MB of Redis.`,
  );
  return redis.url;
}

export async function run(args: string[]) {
  const { few, many, samples } = readOptions(args, { few: 5000, many: 500_000, samples: 100 });
  const urls = [await startFilled(few), await startFilled(many)];
  const operations = await startProgram("operations", { urls, firstSerial: Math.max(few, many) });
  const times: Record<string, number[][]> = await operations.call("time", { samples });

  const rows = Object.entries(times).map(([name, [small, large]]) => ({
    "": name,
    [`at ${figure(few)}`]: median(small),
    [`at ${figure(many)}`]: median(large),
    ratio: median(large) / median(small),
  }));
  printTable(`Milliseconds, as medians of ${samples}`, rows);
  for (const { "": name, ratio } of rows)
    printTarget(`${name} at most twice as slow`, ratio <= 2, `${figure(ratio)} times`);
}
