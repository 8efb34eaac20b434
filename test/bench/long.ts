// One long run in a small window, through crashes: what it costs, how soon it resumes, and what its worker holds.
import assert from "node:assert/strict";
import type { SimulatedRequest } from "runlease/testing";
import { reply } from "runlease/testing";
import { latch, startFleet } from "../support/fleet.js";
import { filler, sonnetUsd } from "../support/long-runs.js";
import { startDurableRedis } from "./support/meters.js";
import { figure, median, printTable, printTarget, readOptions, UsageError } from "./support/report.js";

const DEFAULTS = { turns: 500, "result-bytes": 20_000, window: 200_000, kills: 10, talk: false };
/** With --talk the model says this much in each turn. That cannot be shed, so summaries are needed too. */
const TALK_TOKENS = 1000;
const HEAP_EVERY_TURNS = 5;
const TARGETS = { cacheShare: 0.85, resumeRatio: 3, heapRatio: 1.1 };
const HEAP_ON_SIGNAL = new URL("programs/heap-on-signal.mjs", import.meta.url);

type Call = Pick<SimulatedRequest, "turn" | "isSummary" | "receivedAtMs"> & {
  request: SimulatedRequest;
  died?: boolean;
};
const promptTokens = ({ input, cacheRead, cacheWrite }: any): number => input + cacheRead + cacheWrite;

export async function run(args: string[]) {
  const { turns, "result-bytes": resultBytes, window, kills, talk } = readOptions(args, DEFAULTS);
  const [early, perEnd] = [Math.round(turns / 10), Math.ceil(kills / 2)];
  if (early < 2 * perEnd) throw new UsageError(`--turns must be at least ${20 * perEnd} for ${kills} kills.`);
  // Half of them around a tenth of the way, and half just before the end, at every other turn.
  const killTurns = Array.from({ length: kills }, (_, at) =>
    at < perEnd ? early - perEnd + 1 + 2 * at : turns - 2 * (kills - 1 - at),
  );

  const read = {
    onCrash: "retry" as const,
    execute: ({ page }: any) => filler(`PAGE-${page}`, resultBytes / 4),
  };
  const fleet = await startFleet({
    redis: await startDurableRedis(),
    contextTokens: window,
    log: false,
    tools: { read },
  });
  const { api, client, effects } = fleet;
  let hired = 0;
  async function hire() {
    const env = { NODE_OPTIONS: `--expose-gc --import=${HEAP_ON_SIGNAL}` };
    const worker = await fleet.spawnWorker({
      concurrency: 1,
      provider: { apiKey: `simulated-${hired++}` },
      env,
    } as any);
    // A process's first calls are slow, which would hide a resume's own growth.
    for (let warm = 0; warm < 5; warm++) await fleet.run({ task: `Warm-up ${hired} ${warm}`, tools: [] });
    return { ...worker, heapsAsked: 0 };
  }

  const calls: Call[] = [];
  const heaps: { turn: number; mb: number }[] = [];
  let holder: Awaited<ReturnType<typeof hire>>;
  async function killDuring(call: Call) {
    call.died = true;
    const successor = await hire();
    holder.kill("SIGKILL");
    holder = successor;
  }
  api.script(async (request) => {
    if (request.task.startsWith("Warm-up")) return "Warm.";
    const { turn, isSummary, receivedAtMs } = request;
    const isFirstTry = !calls.some((call) => call.turn === turn && !call.isSummary);
    const call = { turn, isSummary, receivedAtMs, request };
    calls.push(call);
    request.body.messages = [];
    if (isSummary) return filler("SUMMARY", 500);
    if (turn > turns) return "Done.";
    if (
      turn % HEAP_EVERY_TURNS === 0 &&
      turn > killTurns[perEnd - 1] &&
      turn < (killTurns[perEnd] ?? turns)
    ) {
      holder.kill("SIGUSR2");
      const [, bytes] = await holder.waitForOutput(new RegExp(`^heap ${++holder.heapsAsked} (\\d+)$`, "m"));
      heaps.push({ turn, mb: Number(bytes) / 1e6 });
    }
    const hold =
      isFirstTry && killTurns.includes(turn) ? killDuring(call).then(() => latch().opened) : undefined;
    const said = talk ? [{ type: "text" as const, text: filler("TALK", TALK_TOKENS) }] : [];
    return reply.blocks([...said, { type: "tool_use", name: "read", input: { page: turn } }], { hold });
  });
  holder = await hire();
  const record = await fleet.run({ task: "Read every page", limits: { maxTurns: turns + 1 } });

  assert.equal(record.result, "Done.", record.error);
  assert.deepEqual(
    effects.map(({ args }) => args.page),
    Array.from({ length: turns }, (_, at) => at + 1),
  );
  assert.equal(calls.filter(({ isSummary }) => !isSummary).length, turns + 1 + kills);
  const { entries } = await client.journal(record.runRef);
  const claims = entries.filter(({ type }) => type === "lost");
  assert.equal(claims.length, kills);
  const resumes = claims.map(({ atMs }) => {
    const next = calls.find(({ receivedAtMs }) => receivedAtMs >= atMs)!;
    return {
      "killed in turn": next.turn,
      "prompt tokens": promptTokens(next.request.usage),
      "claim to request ms": next.receivedAtMs - atMs,
    };
  });
  printTable("Resumes", resumes);

  const usageOf = (some: Call[]) => some.map(({ request }) => request.usage!);
  const total = (of: (usage: any) => number, some = calls) =>
    usageOf(some).reduce((sum, usage) => sum + of(usage), 0);
  const cacheShare = total(({ cacheRead }) => cacheRead) / total(promptTokens);
  const [billUsd, diedUsd] = [
    total(sonnetUsd),
    total(
      sonnetUsd,
      calls.filter(({ died }) => died),
    ),
  ];
  const costUsd = record.usage!.estimatedCostUsd!;
  const summaries = calls.filter(({ isSummary }) => isSummary).length;
  console.log(
    `${record.modelTurns} turns, ${record.compactions! - summaries} sheds and ${summaries} summaries.\n`,
  );
  printTarget(
    `at least ${TARGETS.cacheShare * 100}% of prompt tokens are cache reads`,
    cacheShare >= TARGETS.cacheShare,
    `${figure(cacheShare * 100)}% of ${figure(total(promptTokens))}`,
  );
  printTarget(
    "the cost is the bill, less the calls that died",
    Math.abs(billUsd - diedUsd - costUsd) < 1e-9,
    `$${costUsd.toFixed(6)}, and $${billUsd.toFixed(6)} less $${diedUsd.toFixed(6)}`,
  );

  const times = resumes.map((each) => each["claim to request ms"]);
  const [earlyMs, lateMs] = [median(times.slice(0, perEnd)), median(times.slice(-perEnd))];
  printTarget(
    `a resume near turn ${turns} within ${TARGETS.resumeRatio} times one near turn ${early}`,
    lateMs <= TARGETS.resumeRatio * earlyMs,
    `medians of ${figure(lateMs)} and ${figure(earlyMs)} ms, ${figure(lateMs / earlyMs)} times`,
  );

  const quarter = Math.ceil(heaps.length / 4);
  const [first, last] = [heaps.slice(0, quarter), heaps.slice(-quarter)].map((some) => ({
    mb: Math.max(...some.map(({ mb }) => mb)),
    turns: `turns ${some[0].turn} to ${some.at(-1)!.turn}`,
  }));
  printTarget(
    `one worker's live memory late in the run within ${TARGETS.heapRatio} times that early in it`,
    last.mb <= TARGETS.heapRatio * first.mb,
    `at most ${figure(last.mb)} MB in ${last.turns}, and ${figure(first.mb)} MB in ${first.turns}`,
  );
}
