import { reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { expireLeases, killWorkerAt } from "../faults/helpers.js";
import { expectNoBatchKeys, heldBatches, QUICK_BATCHES } from "../support/batches.js";
import { withCleanup } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";
import { sonnetUsd } from "../support/long-runs.js";
import { startRedis } from "../support/redis.js";
import type { Command } from "../support/redis-proxy.js";
import { controlOf, startRedisProxy } from "../support/redis-proxy.js";

import { until } from "../support/until.js";

const redis = await startRedis();
let fleets = 0;

/** What a worker's script does on the way of a batch. Renewals and looks that change nothing have no name. */
function nameOf(command: Command): string | undefined {
  const {
    step,
    set = {},
    results,
    onlyDropsBodies,
    isDone,
    againInMs,
    clear,
    epoch,
    token,
  } = controlOf(command) ?? {};
  if (step) return `the step ${step.type}`;
  if (results) return onlyDropsBodies ? "dropping the requests" : "settling the results";
  if (set.triedAt) return "the intent to create";
  if (set.remote) return "noting the batch's id";
  if (isDone) return "removing the batch";
  if (againInMs !== undefined) return clear.length > 0 ? "letting go, after a look" : "letting go";
  return token && epoch ? "a journal entry" : undefined;
}

async function startScene(batch = {}) {
  const fleet = await startFleet({
    redis,
    store: { prefix: `batch${fleets++}` },
    tools: { refund: { onCrash: "retry" } },
    script: [reply.toolCall("refund"), "Done."],
    config: { batch: QUICK_BATCHES },
    batch,
  });
  await fleet.client.groups.put("g", { maxCostUsd: 1 });
  const { runRef } = await fleet.client.submit({ task: "Refund", lane: "batch", group: "g" });
  const seen = new Map<string, number>();
  /** A name, and which of its kind this is. */
  function placeOf(command: Command) {
    const name = nameOf(command);
    return name && `${name} (${seen.set(name, (seen.get(name) ?? 0) + 1).get(name)})`;
  }
  return { ...fleet, runRef, placeOf };
}

async function discoverWrites() {
  const scene = await startScene();
  const places: string[] = [];
  const proxy = await startRedisProxy(redis, (command) => void places.push(scene.placeOf(command)));
  await scene.worker({ redis: proxy.url });
  await scene.client.wait(scene.runRef);
  await expectNoBatchKeys(scene);
  // Those that come in every run, however its steps fall.
  return places.filter((place) => place && !/^(a journal entry|letting go.*) \((?!1\))/.test(place));
}

// The first run loads the scripts, so that from then on each write is one command.
await withCleanup(discoverWrites);
const places = await withCleanup(discoverWrites);

/** Each turn was paid for once, and the run, its group and the ledger all say what the provider does. */
async function expectWhole(scene: Awaited<ReturnType<typeof startScene>>, check = expect) {
  const { client, api, runRef } = scene;
  check(await client.wait(runRef)).toMatchObject({ result: "Done.", modelTurns: 2, toolCalls: 1 });
  await expectNoBatchKeys(scene, { timeout: 150_000 });
  check(api.requests.map(({ turn, batchId }) => [turn, Boolean(batchId)])).toEqual([
    [1, true],
    [2, true],
  ]);
  check(api.batches.map(({ isDeleted }) => isDeleted)).toEqual([true, true]);
  const usd = check.closeTo(sonnetUsd(api.bill()), 9);
  check((await client.get(runRef)).usage.estimatedCostUsd).toEqual(usd);
  check((await client.groups.get("g")).spentUsd).toEqual(usd);
  check((await client.usage()).rows).toMatchObject([
    { estimatedCostUsd: usd, unmeteredCalls: 0, wastedUsd: 0 },
  ]);
}

test("the writes of both turns' batches are known", () => {
  const kinds = [
    "the intent to create",
    "noting the batch's id",
    "settling the results",
    "removing the batch",
  ];
  expect(places).toEqual(expect.arrayContaining(kinds.flatMap((kind) => [`${kind} (1)`, `${kind} (2)`])));
});

describe.concurrent("a worker killed", { timeout: 240_000 }, () => {
  const points = places.flatMap((place) => ["before", "after"].map((side) => [side, place]));

  test.for(points)("%s %s pays for no turn twice, and strands no run", async ([side, place], { expect }) => {
    const scene = await startScene();
    await killWorkerAt(scene, 8000, side, (command) => scene.placeOf(command) === place);
    await expireLeases(scene);
    await scene.worker({ leaseMs: 8000 });
    await expectWhole(scene, expect);
  });

  test("while the provider makes its batch leaves it to be found", async ({ expect }) => {
    const scene = await startScene({
      endsAfter: () => victim.kill("SIGKILL"),
      onCreate: (count) => (count === 1 ? "lose-reply" : undefined),
      hiddenMs: 500,
    });
    const starting = scene.spawnWorker();
    const victim = { kill: async (signal) => (await starting).kill(signal) };
    await (await starting).exited;
    await scene.worker();
    await expectWhole(scene, expect);
  });
});

test("a batch that shows only after its turn was sent again is still counted, as waste", {
  timeout: 120_000,
}, async () => {
  // The simulated API reads these at each request.
  const batch = {
    hiddenMs: 60_000,
    onCreate(count: number) {
      if (count === 1) return "lose-reply";
      batch.hiddenMs = 0;
    },
  };
  const scene = await startScene(batch);
  const { client, api, runRef } = scene;
  await scene.worker();
  expect(await client.wait(runRef)).toMatchObject({ result: "Done." });
  await expectNoBatchKeys(scene);
  expect(api.requests.map(({ turn }) => turn)).toEqual([1, 1, 2]);
  const usd = expect.closeTo(sonnetUsd(api.bill()), 9);
  expect((await client.usage()).rows).toMatchObject([
    {
      estimatedCostUsd: usd,
      wastedUsd: expect.closeTo(sonnetUsd(api.requests[0].usage) / 2, 9),
      unmeteredCalls: 0,
    },
  ]);
  expect((await client.groups.get("g")).spentUsd).toEqual(usd);
});

test("a worker that stalls while it reads a batch's requests cannot undo what its successor has sent", async () => {
  const held = heldBatches();
  const scene = await startScene(held);
  let stage = "reading";
  const proxy = await startRedisProxy(redis, (command) => {
    const { wantsBodies, results } = controlOf(command) ?? {};
    if (stage === "stalled" && results) return { afterReply: () => (stage = "answered") };
    if (stage !== "reading" || !wantsBodies) return;
    stage = "stalled";
    return "hold";
  });
  await scene.worker({ redis: proxy.url, leaseMs: 60_000 });
  await until(() => stage === "stalled");
  const [due] = await redis.client.keys(`${scene.store.prefix}:*:batches:*`);
  await redis.client.zadd(due, 0, (await redis.client.zrange(due, 0, 0))[0]);
  await scene.worker();
  await until(
    async () =>
      scene.api.batches.length > 0 &&
      (await redis.client.keys(`${scene.store.prefix}:*:batch-body:*`)).length === 0,
  );

  proxy.release();
  await until(() => stage === "answered");
  held.endAll();
  await expectWhole(scene);
});
