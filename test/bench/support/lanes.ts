// The same three-turn runs with a tool, billed in the live lane and in the batch lane.
import assert from "node:assert/strict";
import { reply, startSimulatedApi } from "runlease/testing";
import { onCleanup, withCleanup } from "../../support/cleanup.js";
import { filler, sonnetUsd } from "../../support/long-runs.js";
import { startRedis } from "../../support/redis.js";
import { until } from "../../support/until.js";
import { startProgram } from "./program.js";
import { figure, printTable, printTarget } from "./report.js";
import { connect, PATIENTLY } from "./runs.js";

const TURNS = 3;
/** In tokens: what all runs share, and what each turn adds and answers. */
const SHAPES = {
  short: { shared: 20, input: 20, output: 20 },
  long: { shared: 2000, input: 1000, output: 500 },
};
/** About what the tool's definition, the task, and a tool call with its thinking take of those. */
const FRAME = { shared: 90, output: 40 };

async function measure(runs: number, shape: keyof typeof SHAPES, cacheHitShare?: number) {
  const { shared, input, output } = SHAPES[shape];
  const lane = cacheHitShare === undefined ? "live" : "batch";
  const redis = await startRedis();
  const api = await startSimulatedApi({
    log: false,
    batch: { cacheHitShare },
    script({ turn, inputs }) {
      const text = { type: "text" as const, text: filler("Noted", output - FRAME.output) };
      const call = {
        type: "tool_use" as const,
        name: "lookup",
        input: { account: `${inputs.id}`, page: turn },
      };
      return reply.blocks(turn < TURNS ? [text, call] : [text], { usage: { output } });
    },
  });
  onCleanup(api.close);
  await startProgram("worker", {
    store: { url: redis.url },
    provider: { apiKey: api.apiKey, baseUrl: api.url },
    concurrency: 100,
    resultBytes: input * 4,
    config: { system: filler("Rules", shared - FRAME.shared), batch: { gatherMs: 1000, pollMs: 200 } },
  });
  const client = connect(redis);

  const startMs = performance.now();
  for (let from = 0; from < runs; from += 1000) {
    const ids = Array.from({ length: Math.min(1000, runs - from) }, (_, at) => from + at);
    await client.submitBulk(
      ids.map((id) => ({
        task: "Review it.",
        inputs: { id, text: filler(`${id}`, input) },
        lane,
        group: "g",
      })),
    );
  }
  const { usage } = await until(async () => {
    const group = await client.groups.get("g");
    assert.equal(group.counts.failed, 0);
    return group.counts.completed === runs && group;
  }, PATIENTLY);
  const seconds = (performance.now() - startMs) / 1000;

  const bill = api.bill();
  const [row] = (await client.usage()).rows;
  assert.deepEqual([bill.calls, bill.batch?.calls ?? 0], [runs * TURNS, lane === "batch" ? runs * TURNS : 0]);
  assert.equal(usage.estimatedCostUsd, row.estimatedCostUsd);
  const prompt = bill.input + bill.cacheRead + bill.cacheWrite;
  return {
    prompts: shape,
    lane: lane === "live" || shape === "short" ? lane : `batch, ${cacheHitShare * 100}% hits`,
    "prompt tokens a run": prompt / runs,
    "read from the cache, %": (100 * bill.cacheRead) / prompt,
    batches: api.batches.length,
    seconds,
    "billed $": sonnetUsd(bill).toFixed(6),
    "ledger $": row.estimatedCostUsd.toFixed(6),
    isExact:
      [row.inputTokens, row.cachedInputTokens, row.cacheWriteTokens, row.outputTokens].join() ===
        [prompt, bill.cacheRead, bill.cacheWrite, bill.output].join() &&
      Math.abs(row.estimatedCostUsd - sonnetUsd(bill)) < 1e-8,
  };
}

export async function lanes(runs: number) {
  const cases = [["short"], ["short", 1], ["long"], ["long", 0.95], ["long", 0.3]] as const;
  const measured: Awaited<ReturnType<typeof measure>>[] = [];
  for (const [shape, hits] of cases) measured.push(await withCleanup(() => measure(runs, shape, hits)));
  const ratios = measured.map(
    (row) =>
      Number(row["billed $"]) / Number(measured.find(({ prompts }) => prompts === row.prompts)!["billed $"]),
  );

  printTable(
    `${figure(runs)} runs of ${TURNS} turns with a tool`,
    measured.map(({ isExact: _, ...row }, at) => ({ ...row, "times live": ratios[at] })),
  );
  printTarget(
    "half the live lane's bill where nothing is cached",
    ratios[1] < 0.5005,
    `${figure(ratios[1])} times`,
  );
  printTarget(
    "at most 0.65 times with a shared prompt and 95% hits",
    ratios[3] <= 0.65,
    `${figure(ratios[3])} times`,
  );
  const exact = measured.filter(({ isExact }) => isExact).length;
  printTarget("the ledger equals the bill", exact === measured.length, `in ${exact} of ${measured.length}`);
}
