// What runs that share a long prompt are billed, against the least that they could be.
import assert from "node:assert/strict";
import { createClient } from "runlease";
import { reply, startSimulatedApi } from "runlease/testing";
import { onCleanup, withCleanup } from "../../support/cleanup.js";
import { sonnetUsd as usd } from "../../support/long-runs.js";
import { startRedis } from "../../support/redis.js";
import { startProgram } from "./program.js";
import { figure, printTable, printTarget } from "./report.js";

const MAX_COST_RATIO = 1.1;

export async function sharedPrompt(options: {
  runs: number;
  tokens: number;
  workers: number;
  "first-token-ms": number;
}) {
  const { runs, tokens, workers } = options;
  // The simulated API counts four bytes as a token.
  const shared = "Use ".repeat(tokens);

  async function measure(where: string, request: object) {
    const { url } = await startRedis();
    const api = await startSimulatedApi({
      // Until a reply begins, what its call wrote cannot be read.
      script: () =>
        new Promise((resolve) => setTimeout(resolve, options["first-token-ms"], reply.text("billing"))),
    });
    onCleanup(api.close);
    const settings = {
      store: { url },
      provider: { apiKey: api.apiKey, baseUrl: api.url },
      concurrency: Math.ceil(runs / workers),
    };
    await Promise.all(Array.from({ length: workers }, () => startProgram("worker", settings)));
    const client = createClient({ redis: url });
    onCleanup(() => client.close());

    const startMs = performance.now();
    const requests = Array.from({ length: runs }, (_, ticket) => ({
      task: "Route the ticket.",
      ...request,
      inputs: { ticket },
      tools: [],
    }));
    const { results } = await client.submitBulk(requests);
    const records = await Promise.all(results.map(({ runRef }: any) => client.wait(runRef)));
    const seconds = (performance.now() - startMs) / 1000;
    const bill = api.bill();
    assert(records.every(({ result }) => result === "billing"));
    assert(
      Math.abs(records.reduce((sum, { usage }) => sum + usage!.estimatedCostUsd!, 0) - usd(bill)) < 1e-6,
    );

    // At the least, the shared tokens are written once and then read, and each run's inputs are plain input.
    const prompt = bill.input + bill.cacheRead + bill.cacheWrite;
    const inputBlocks = api.requests.map(({ body }) => JSON.stringify(body.messages[0].content.at(-1)));
    const own = inputBlocks.reduce((sum, json) => sum + Math.ceil(json.length / 4), 0);
    const common = (prompt - own) / runs;
    const least = usd({
      cacheWrite: common,
      cacheRead: common * (runs - 1),
      input: own,
      output: bill.output,
    });
    return {
      "shared in": where,
      "billed $": usd(bill),
      "least $": least,
      "uncached $": usd({ input: prompt, cacheRead: 0, cacheWrite: 0, output: bill.output }),
      "times the least": usd(bill) / least,
      writes: api.requests.filter(({ usage }) => usage!.cacheWrite > 0).length,
      seconds,
    };
  }

  const rows = [
    await withCleanup(() => measure("the system prompt", { system: shared })),
    await withCleanup(() => measure("the task", { task: shared })),
  ];
  printTable(`${runs} runs that share ${figure(tokens)} tokens, started at once on ${workers} workers`, rows);
  for (const { "shared in": where, "times the least": ratio } of rows) {
    printTarget(
      `With ${where} shared, at most ${MAX_COST_RATIO} times the least bill`,
      ratio <= MAX_COST_RATIO,
      `${figure(ratio)} times`,
    );
  }
}
