import { once } from "node:events";
import { createServer } from "node:http";
import { describe, test } from "vitest";
import { batchSizes, expectNoBatchKeys, QUICK_BATCHES } from "../support/batches.js";
import { onCleanup } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";
import { filler } from "../support/long-runs.js";

const lane = "batch" as const;

/** A worker behind a gateway, in which `change` can replace the simulated API's answer with a status or a text. */
async function startBehind(change: (route: string, text: string) => number | string) {
  const fleet = await startFleet({
    script: "Done.",
    config: { batch: { ...QUICK_BATCHES, gatherMs: 500, pollMs: 200 } },
  });
  const gateway = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = method === "POST" ? Buffer.concat(await request.toArray()) : undefined;
    const answer = await fetch(fleet.api.url + url, {
      method,
      body,
      headers: { "x-api-key": String(headers["x-api-key"]) },
    });
    const changed = change(`${method} ${url}`, await answer.text());
    response.writeHead(typeof changed === "number" ? changed : answer.status, {
      "content-type": "application/json",
    });
    response.end(typeof changed === "number" ? "{}" : changed);
  });
  await once(gateway.listen(0, "127.0.0.1"), "listening");
  onCleanup(() => gateway.close().closeAllConnections());
  await fleet.worker({ provider: { baseUrl: `http://127.0.0.1:${gateway.address().port}` } });
  return fleet;
}

describe.concurrent("behind a gateway", { timeout: 120_000 }, () => {
  test.for([
    ["gives no results", (route, text) => (route.endsWith("/results") ? 404 : text)],
    [
      "fails after each creation, and lists nothing",
      (route, text) => (route.startsWith("POST") ? 502 : route.includes("?") ? 403 : text),
    ],
  ] as const)(
    "that %s, a run pays for no more batches than it has attempts",
    async ([, change], { expect }) => {
      const fleet = await startBehind(change);
      expect(await fleet.run({ task: "Go", lane, limits: { maxAttempts: 2 } })).toMatchObject({
        errorCode: "PROVIDER_FAILURE",
        usage: { unmeteredCalls: 2 },
      });
      await expectNoBatchKeys(fleet);
      expect(batchSizes(fleet)).toEqual([1, 1]);
      expect((await fleet.client.usage()).rows).toMatchObject([{ unmeteredCalls: 2 }]);
    },
  );

  test("that spoils one line of the results, only that line's run asks again", async ({ expect }) => {
    const fleet = await startBehind((route, text) =>
      route === `GET /v1/messages/batches/${fleet.api.batches[0]?.id}/results` ? `!${text}` : text,
    );
    const runs = await Promise.all(["a", "b", "c"].map((task) => fleet.run({ task, lane })));
    expect(runs.map(({ result, attempts }) => `${result} ${attempts}`).sort()).toEqual([
      "Done. 1",
      "Done. 1",
      "Done. 2",
    ]);
  });
});

test("unsent requests do not take a nearly full Redis past its limit", { timeout: 120_000 }, async ({
  expect,
}) => {
  const fleet = await startFleet({ script: "Done.", config: { batch: { gatherMs: 3000, pollMs: 50 } } });
  const { client, redis } = fleet;
  await redis.client.config("SET", "maxmemory", "60mb");
  const refs = [];
  for (let isTaken = true; isTaken; ) {
    const request = { task: "Go", lane, inputs: { text: filler(`${refs.length}`, 20_000) } };
    isTaken = await client.submit(request).then(
      ({ runRef }) => refs.push(runRef) > 0,
      () => false,
    );
  }
  const { logs } = await fleet.worker({ concurrency: 10 });
  for (const runRef of refs) expect((await client.wait(runRef)).result).toBe("Done.");
  expect(refs.length).toBeGreaterThan(300);
  expect(logs.join()).not.toContain("OOM");
  expect(await redis.client.info("errorstats")).not.toContain("OOM");
});
