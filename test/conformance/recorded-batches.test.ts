import { once } from "node:events";
import { createServer } from "node:http";
import Anthropic from "@anthropic-ai/sdk";
import { expect, test } from "vitest";
import { expectNoBatchKeys, heldBatches, QUICK_BATCHES } from "../support/batches.js";
import { onCleanup } from "../support/cleanup.js";
import { fleetsOnOneRedis } from "../support/fleets.js";
import { until } from "../support/until.js";
import { RECORDINGS } from "./recordings.js";

const startFleet = await fleetsOnOneRedis();
const recorded = (name: string) =>
  RECORDINGS.filter(({ route, path }) => route.includes("/batches") && path.includes(name));
/** A file of one line was recorded as an object. */
const linesOf = ({ response }) => (typeof response === "string" ? response : `${JSON.stringify(response)}\n`);

/** Gives a recording's replies in order, with the ids of the requests that it is sent in place of the recorded ones. */
async function replay(exchanges) {
  const left = [...exchanges];
  const asked: string[] = [];
  let ids: string[] = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    if (body) ids = JSON.parse(body).requests.map(({ custom_id: id }) => id);
    asked.push(`${request.method} ${request.url}`);
    const at = request.method === "DELETE" ? -1 : left.findIndex(({ route }) => route === request.url);
    // What was not recorded finds the batch as it was made, or gone.
    const next = at >= 0 ? left.splice(at, 1)[0] : request.method === "GET" ? exchanges[0] : undefined;
    if (!next) return response.writeHead(404).end();
    response.writeHead(next.status, next.headers);
    response.end(linesOf(next).replace(/"custom_id":"(\d)"/g, (_, index) => `"custom_id":"${ids[index]}"`));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanup(() => server.close().closeAllConnections());
  const fleet = await startFleet({ config: { model: "claude-haiku-4-5" } });
  const batch = { ...QUICK_BATCHES, gatherMs: 60_000, maxRequests: exchanges[0].request.requests.length };
  await fleet.worker({
    provider: { baseUrl: `http://127.0.0.1:${server.address().port}` },
    config: { batch },
  });
  return { ...fleet, asked };
}

test.each([
  ["answers_staged_chats", { "4": [20, 5], Jupiter: [19, 4] }],
  ["reloads_a_batch", { "6": [20, 5] }],
])(
  "the service's replies in %s give each run its answer, at half of Haiku's prices",
  async (name, answers) => {
    const fleet = await replay(recorded(name));
    const runs = await Promise.all(Object.keys(answers).map((task) => fleet.run({ task, lane: "batch" })));
    expect(Object.fromEntries(runs.map(({ result, usage }) => [result, usage.estimatedCostUsd]))).toEqual(
      Object.fromEntries(
        Object.entries(answers).map(([text, [input, output]]) => [
          text,
          expect.closeTo((input + 5 * output) / 2e6, 9),
        ]),
      ),
    );
    expect(runs.some(({ simulated }) => simulated)).toBe(false);
    await expectNoBatchKeys(fleet);
  },
);

test("a batch is cancelled at the recorded route, once", async () => {
  const exchanges = recorded("cancels_a_running");
  const { client, asked } = await replay(exchanges);
  const { runRef } = await client.submit({ task: "Go", lane: "batch" });
  await until(() => asked.length > 1);
  await client.cancel(runRef);
  const cancel = `POST ${exchanges[1].route}`;
  await until(() => asked.includes(cancel) && asked.length > asked.indexOf(cancel) + 2);
  expect(asked.filter((each) => each === cancel)).toHaveLength(1);
});

test("through the SDK's own methods, a simulated batch has the fields of a recorded one in each state", async () => {
  const held = heldBatches();
  const { api } = await startFleet({ batch: held });
  const { batches } = new Anthropic({ apiKey: api.apiKey, baseURL: api.url, maxRetries: 0 }).messages;
  const shapeOf = (batch) => [
    batch.processing_status,
    batch.request_counts,
    Object.fromEntries(
      Object.entries(batch).map(([name, value]) => [name, value === null ? null : typeof value]),
    ),
  ];
  const [answered, cancelled] = [recorded("answers_staged_chats"), recorded("cancels_a_running")];

  const made = await batches.create(answered[0].request);
  expect(shapeOf(made)).toEqual(shapeOf(answered[0].response));
  const { id } = await batches.create(cancelled[0].request);
  expect(shapeOf(await batches.cancel(id))).toEqual(shapeOf(cancelled[1].response));
  await held.end();
  await until(() => api.batches[0].endedAtMs);
  expect(shapeOf(await batches.retrieve(made.id))).toEqual(shapeOf(answered.at(-2).response));
});
