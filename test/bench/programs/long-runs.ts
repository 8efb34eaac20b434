import assert from "node:assert/strict";
import { Redis } from "ioredis";
import { startClient, startWorker } from "./embedded.js";
import { serve, settings } from "./serve.js";
import { accountOf, answerOf, TOOL, taskOf } from "./workload.js";

const { concurrency, windows } = settings as { concurrency: number; windows: [number, number][] };
const lastTurn = Math.max(...windows.flat()) + 1;
let calls = 0;

/** The reply's events, made without reading the history, so that sending it costs nothing. */
async function* eventsFor({ model, messages }: any) {
  calls++;
  const [turn, task] = [(messages.length + 1) / 2, messages[0].content[0].text];
  const input = JSON.stringify({ account: accountOf(task), page: turn });
  const [block, delta, stop_reason] =
    turn < lastTurn
      ? [
          { type: "tool_use", id: `toolu_${turn}`, name: TOOL.name, input: {} },
          { type: "input_json_delta", partial_json: input },
          "tool_use",
        ]
      : [{ type: "text", text: "" }, { type: "text_delta", text: answerOf(task) }, "end_turn"];
  yield {
    type: "message_start",
    message: { model, content: [], usage: { input_tokens: 300 * turn, output_tokens: 1 } },
  };
  yield { type: "content_block_start", index: 0, content_block: block };
  yield { type: "content_block_delta", index: 0, delta };
  yield { type: "content_block_stop", index: 0 };
  yield { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 30 } };
  yield { type: "message_stop" };
}
const response = { headers: new Headers({ "runlease-simulated": "true" }) };
const create = (body: object) => ({ withResponse: async () => ({ data: eventsFor(body), response }) });

const redis = new Redis(settings.store.url);
const readings = new Map<number, Record<string, number>>();
let waiting: (() => void)[] = [];

/** Holds each run until all have reached this turn, and then reads the meters. */
async function meetAt(turn: number) {
  if (waiting.length < concurrency - 1) return new Promise<void>((resolve) => waiting.push(resolve));
  const info = await redis.info();
  const field = (name: string) => Number(info.match(new RegExp(`^${name}:(.*)`, "m"))![1]);
  const { user, system } = process.cpuUsage();
  readings.set(turn, {
    workerMs: (user + system) / 1000,
    redisMs: (field("used_cpu_user") + field("used_cpu_sys")) * 1000,
    bytes: field("total_net_input_bytes") + field("total_net_output_bytes"),
  });
  for (const resume of waiting) resume();
  waiting = [];
}

async function execute(args: any) {
  if (windows.flat().includes(args.page)) await meetAt(args.page);
  return TOOL.execute(args);
}

await startWorker({
  client: { messages: { create } } as any,
  limits: { maxTurns: lastTurn },
  tools: [{ ...TOOL, execute }],
});
const runTask = startClient();
let serial = 0;

await serve({
  /** For each window, what one turn cost. */
  async round() {
    calls = 0;
    const tasks = Array.from({ length: concurrency }, () => taskOf(serial++));
    assert.deepEqual(await Promise.all(tasks.map(runTask)), tasks.map(answerOf));
    assert.equal(calls, concurrency * lastTurn);
    return windows.map(([from, to]) => {
      const perTurn = ([name, value]: [string, number]) => [
        name,
        (value - readings.get(from)![name]) / (to - from) / concurrency,
      ];
      return Object.fromEntries(Object.entries(readings.get(to)!).map(perTurn));
    });
  },
});
