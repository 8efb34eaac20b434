// Whether runlease's own cost for a turn grows with the length of the run.
import { startRedis } from "../support/redis.js";
import { startProgram } from "./support/program.js";
import { figure, median, printTable, printTarget, readOptions, UsageError } from "./support/report.js";

const EARLY_TURN = 20;
/** Turns on each side of the one that is measured. */
const REACH = 10;
const FLAT = 1.15;
const COSTS = { workerMs: "worker CPU ms", redisMs: "Redis CPU ms", bytes: "bytes to and from Redis" };

export async function run(args: string[]) {
  const { turn, concurrency, rounds } = readOptions(args, { turn: 200, concurrency: 50, rounds: 9 });
  if (turn < EARLY_TURN + 2 * REACH)
    throw new UsageError(`--turn must be at least ${EARLY_TURN + 2 * REACH}.`);
  // No append-only file, whose rewriting would fall into one window and not the other.
  const { url } = await startRedis();
  const windows = [EARLY_TURN, turn].map((middle) => [middle - REACH, middle + REACH]);
  const worker = await startProgram("long-runs", { store: { url }, concurrency, windows });
  await worker.call("round");
  const measured: Record<string, number>[][] = [];
  while (measured.length < rounds) measured.push(await worker.call("round"));

  const rows = Object.entries(COSTS).map(([cost, name]) => ({
    "": name,
    [`turn ${EARLY_TURN}`]: median(measured.map(([early]) => early[cost])),
    [`turn ${turn}`]: median(measured.map(([, late]) => late[cost])),
    ratio: median(measured.map(([early, late]) => late[cost] / early[cost])),
  }));
  printTable(
    `One turn, without sending the history. Medians of ${rounds} rounds of ${concurrency} runs`,
    rows,
  );
  for (const { "": name, ratio } of rows) {
    printTarget(
      `${name} at turn ${turn} within ${FLAT} times turn ${EARLY_TURN}'s`,
      ratio <= FLAT,
      `${figure(ratio)} times`,
    );
  }
}
