import { Validator } from "@cfworker/json-schema";
import { decodeRunEventLine } from "@runlease/contract";
import { createClient } from "runlease";
import { describe, expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";
import { startHttpApi } from "../support/http-api.js";
import { startRedis } from "../support/redis.js";
import { until } from "../support/until.js";

const redis = await startRedis();
const { call, open, submit, openStreams, url, logs } = await startHttpApi({ redis: redis.url });
const linesOf = (text: string) => text.trimEnd().split("\n");

describe("runs", () => {
  test("a new request gives 201, and an equal one 200 with the same run", async () => {
    const first = await call("POST /v1/runs", { json: { task: "a", inputs: { x: 1, y: 2 } } });
    const second = await call("POST /v1/runs", { json: { inputs: { y: 2, x: 1 }, task: "a" } });
    expect([first.status, second.status]).toEqual([201, 200]);
    expect(second.body).toMatchObject({ runRef: first.body.runRef, state: "queued" });
    expect((await call(`GET ${first.headers.location}`)).body).toEqual(second.body);
  });

  test("bulk answers each item, however bad its neighbours", async () => {
    const deep = `{"task":"c","metadata":${"[".repeat(200)}${"]".repeat(200)}}`;
    const body = `{"runs":[{"task":"b"},{"tsk":"b"},${deep},null,{"task":"b","inputs":{"id":1234567890123456789}},{"task":"b"}]}`;
    const { status, body: answer } = await call("POST /v1/runs/bulk", { body });
    const error = { error: { code: "INVALID_INPUT" } };
    expect(status).toBe(200);
    expect(answer.results).toMatchObject([
      { deduplicated: false },
      error,
      error,
      error,
      { error: { message: expect.stringContaining("runs[4].inputs.id: The number 1234567890123456789") } },
      { deduplicated: true },
    ]);
  });

  test("lists page newest first", async () => {
    const refs = [];
    for (const task of ["1", "2", "3"]) refs.unshift(await submit({ task, space: "paged" }));
    const first = (await call("GET /v1/runs?space=paged&limit=2")).body;
    const second = (await call(`GET /v1/runs?space=paged&limit=2&cursor=${first.nextCursor}`)).body;
    expect([...first.runs, ...second.runs].map((run) => run.runRef)).toEqual(refs);
    expect(second.nextCursor).toBeUndefined();
  });

  test("steer, cancel, retry and delete follow the run's state", async () => {
    const run = `/v1/runs/${await submit({ task: "life" })}`;
    const status = async (route: string, json?: object) => (await call(route, { json })).status;
    expect(await status(`POST ${run}/messages`, { messages: ["more"] })).toBe(200);
    expect(await status(`POST ${run}/retry`)).toBe(409);
    expect(await status(`DELETE ${run}`)).toBe(409);
    expect((await call(`POST ${run}/cancel`)).body.state).toBe("cancelled");
    expect(await status(`POST ${run}/messages`, { messages: ["late"] })).toBe(409);
    expect(await status(`POST ${run}/approvals/nothing`, { decision: "approve" })).toBe(404);
    expect(await status(`POST ${run}/retry`, { limits: { maxTurns: 3 } })).toBe(201);
    expect(await status(`POST ${run}/retry`)).toBe(200);
    expect(await status(`DELETE ${run}`)).toBe(204);
    for (const tail of ["", "/view", "/messages", "/journal", "/events?follow=true", "/stream", "?wait=9"]) {
      expect(await call(`GET ${run}${tail}`)).toMatchObject({
        status: 404,
        body: { error: { code: "NOT_FOUND" } },
      });
    }
  });

  test("the view counts to nowMs and links to this producer", async () => {
    const ref = await submit({ task: "view" });
    const { body } = await call(`GET /v1/runs/${ref}/view?nowMs=${Date.now() + 2.5 * 3_600_000}`);
    expect(body).toMatchObject({ age: "2h ago", terminal: false, cancel: `${url}/v1/runs/${ref}/cancel` });
  });

  test("a wait ends with its time, with the run, or when its caller leaves", async () => {
    const run = `/v1/runs/${await submit({ task: "wait" })}`;
    expect((await call(`GET ${run}?wait=0.05`)).body.state).toBe("queued");

    const leaving = new AbortController();
    fetch(`${url}${run}?wait=200`, { signal: leaving.signal }).catch(() => {});
    const waiting = call(`GET ${run}?wait=1e12`);
    await until(async () => (await openStreams()) === 2);
    leaving.abort();
    await until(async () => (await openStreams()) === 1);
    await call(`POST ${run}/cancel`);
    expect((await waiting).body.state).toBe("cancelled");
    await until(async () => (await redis.client.pubsub("CHANNELS", "*done:*")).length === 0);
  });

  test("followed events end with the Terminal", async () => {
    const run = `/v1/runs/${await submit({ task: "events" })}`;
    const { headers, body } = await open(`GET ${run}/events?follow=true`);
    await call(`POST ${run}/cancel`);
    const text = await body.text();
    expect(headers["content-type"]).toBe("application/x-ndjson");
    expect(linesOf(text).map((line) => decodeRunEventLine(line).event.kind)).toEqual(["Route", "Terminal"]);
    expect((await call(`GET ${run}/events`)).text).toBe(text);
  });
});

test("a group is counted, cancelled and read", async () => {
  for (const task of ["1", "2"]) await submit({ task, group: "night", space: "grouped" });
  expect((await call("GET /v1/groups/night?space=grouped")).body.counts.queued).toBe(2);
  expect((await call("POST /v1/groups/night/cancel?space=grouped")).body.counts.cancelled).toBe(2);
  expect((await call("POST /v1/groups/night/retry?space=grouped")).body.retried).toBe(0);
  const { text } = await call("GET /v1/groups/night/results?space=grouped");
  expect(linesOf(text).map((line) => JSON.parse(line).task)).toEqual(["2", "1"]);
  expect((await call("GET /v1/groups/night/results")).status).toBe(404);
});

test.each(["a/b?c#d%2F e;f:g+", "😀".repeat(100), "é".repeat(200), "__proto__", "{x}*"])(
  "a session is imported, exported and erased under the id %s",
  async (id) => {
    const path = `/v1/sessions/${encodeURIComponent(id)}?space=${encodeURIComponent(id)}`;
    const put = await call(`PUT ${path}`, { json: { messages: [{ role: "user", content: "hello" }] } });
    expect(put).toMatchObject({ status: 200, body: { sessionId: id, space: id } });
    expect((await call(`GET ${path}`)).text).toBe(put.text);
    expect((await call(`DELETE ${path}`)).status).toBe(204);
    expect((await call(`GET ${path}`)).status).toBe(404);
  },
);

test("a full space answers 429 with Retry-After", async () => {
  await call("PUT /v1/spaces/small", { json: { maxQueued: 1 } });
  await submit({ task: "1", space: "small" });
  const refused = await call("POST /v1/runs", { json: { task: "2", space: "small" } });
  expect(refused).toMatchObject({ status: 429, headers: { "retry-after": "5" } });
  expect((await call("GET /v1/spaces/small")).body).toMatchObject({ maxQueued: 1, queued: 1 });
});

test("the fleet's routes count what is stored", async () => {
  await submit({ task: "scale", pool: "night" });
  expect((await call("GET /v1/scale?pool=night")).body).toEqual({ demand: 1 });
  expect((await call("GET /v1/workers")).body).toEqual({ workers: [] });
  expect((await call("GET /metrics/fleet")).text).toContain('runlease_demand_slots{pool="night"} 1');
  const { text } = await call("GET /metrics");
  expect(text).toContain('duration_seconds_count{method="GET",route="/v1/scale",status="200"} 1');
  expect(text).not.toMatch(/^# TYPE \w+_total gauge/m);
});

test("the library reads and writes what the API does", async () => {
  const client = createClient({ redis: redis.url });
  onCleanup(() => client.close());
  const { key, ...info } = await client.keys.create({ name: "billing", scopes: ["read"] });
  expect((await call("GET /v1/keys")).body).toEqual({ keys: [{ ...info, spaces: ["*"] }] });
  await client.keys.delete(info.id);
  expect(await client.keys.list()).toEqual({ keys: [] });

  const request = { task: " ", limits: { turns: 1 } };
  const { error } = (await call("POST /v1/runs", { json: request })).body;
  await expect(client.submit(request as never)).rejects.toMatchObject(error);
});

test("logs name the route and the run, and nothing that the caller wrote", async () => {
  const ref = await submit({ task: "CANARY", space: "CANARY" });
  await call(`POST /v1/runs/${ref}/cancel`, { key: "CANARY" });
  for (const path of [
    "/v1/runs?piece=CANARY",
    "/v1/runs/CANARY",
    "/v1/groups/CANARY",
    "/CANARY",
    "/%CANARY",
  ]) {
    await call(`GET ${path}`);
  }
  await call("POST /v1/runs", { body: "CANARY" });
  expect(logs.join("")).toContain(`"route":"/v1/runs/:ref/cancel","runRef":"${ref}","status":200`);
  expect(logs.join("")).not.toContain("CANARY");
});

describe("the OpenAPI document", async () => {
  const { body: document, text } = await call("GET /openapi.json");
  const operations = Object.values<any>(document.paths).flatMap(Object.values<any>);

  test("describes every operation and answer", () => {
    expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
    for (const { summary, security, responses } of operations) {
      expect(summary).toBeTruthy();
      expect("401" in responses).toBe(security.length > 0);
      expect(responses[200] ?? responses[201] ?? responses[204]).toBeDefined();
    }
    expect(text).not.toContain("Default Response");
    for (const [, name] of text.matchAll(/"\$ref":"(?:#\/components\/schemas\/)?(.*?)"/g)) {
      expect(document.components.schemas).toHaveProperty([name]);
    }
    expect(document.paths["/v1/runs"].post.requestBody.required).toBe(true);
    expect(document.paths["/v1/runs/{ref}/retry"].post.requestBody.required).toBe(false);
  });

  test("fits what is sent and answered", async () => {
    const fits = (schema: object, value: unknown) =>
      new Validator({ ...schema, components: document.components }, "2020-12").validate(value);
    const ref = await submit({ task: "described", group: "described" });
    await call(`POST /v1/runs/${ref}/cancel`);
    await call("PUT /v1/tasks/described", {
      json: { request: { task: "t" }, schedule: { cron: "0 0 29 2 *" } },
    });
    const { worker } = await startFleet({ redis, config: { agents: [{ name: "described" }] } });
    await (await worker({ pool: "described" })).close();
    const gets = Object.entries<any>(document.paths).filter(
      ([path, { get }]) => get?.responses[200].content["application/json"] && !/sessions\/|chat/.test(path),
    );
    expect(gets.length).toBeGreaterThan(10);
    for (const [path, { get }] of gets) {
      const { body } = await call(`GET ${path.replace("{ref}", ref).replace(/{\w+}/, "described")}`);
      expect(fits(get.responses[200].content["application/json"].schema, body).errors, path).toEqual([]);
    }
    const { schema } = document.paths["/v1/runs"].post.requestBody.content["application/json"];
    expect(
      [{ task: "a" }, { agent: "a" }, {}, { task: "a", tsk: 1 }].map((body) => fits(schema, body).valid),
    ).toEqual([true, true, false, false]);
  });
});
