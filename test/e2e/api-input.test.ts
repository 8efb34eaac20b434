import { connect } from "node:net";
import { Readable } from "node:stream";
import { text as readText } from "node:stream/consumers";
import { expect, test } from "vitest";
import { startHttpApi } from "../support/http-api.js";
import { startRedis } from "../support/redis.js";

const MIB = 1024 * 1024;

const redis = await startRedis();
const { call, submit, url } = await startHttpApi({ redis: redis.url });
const run = `/v1/runs/${await submit({ task: "live" })}`;
const storedRuns = async () => (await redis.client.keys("*:run:*")).length;

const arrays = (depth: number) => "[".repeat(depth) + "]".repeat(depth);
const schemas = (depth: number) => `${'{"items":'.repeat(depth)}{}${"}".repeat(depth)}`;
const typed = (type: string) => ({ body: '{"task":"a"}', headers: { "content-type": type } });

test.each<[string, string, Parameters<typeof call>[1]]>([
  ["not valid JSON", "POST /v1/runs", { body: '{"task":' }],
  ["not valid UTF-8", "POST /v1/runs", { body: Buffer.from('{"task":"\xff"}', "latin1") }],
  ["task: holds half of a surrogate pair", "POST /v1/runs", { body: '{"task":"\\ud800"}' }],
  [
    "inputs.id: The number 1234567890123456789",
    "POST /v1/runs",
    { body: '{"task":"a","inputs":{"id":1234567890123456789}}' },
  ],
  ["result: The number", "PUT /v1/spaces/a", { body: '{"result":9007199254740993}' }],
  ["metadata: The number 1e999", "POST /v1/runs", { body: '{"task":"a","metadata":1e999}' }],
  ["body is missing", "POST /v1/runs", {}],
  ["A request is a JSON object", "POST /v1/runs", { json: null }],
  ["A request is a JSON object", "POST /v1/runs", { json: [] }],
  ["task: is required", "POST /v1/runs", { json: {} }],
  ['"limits.turns"', "POST /v1/runs", { json: { task: "a", limits: { turns: 1 } } }],
  ['"__proto__"', "POST /v1/runs", { body: '{"task":"a","__proto__":{}}' }],
  ["resultSchema", "POST /v1/runs", { json: { task: "a", resultSchema: { type: "text" } } }],
  ["100 levels", "POST /v1/runs", { body: `{"task":"a","metadata":${arrays(101)}}` }],
  ["100 levels", "POST /v1/runs", { body: `{"task":"a","metadata":${arrays(100_000)}}` }],
  ["100 levels", "POST /v1/runs", { body: `{"task":"a","resultSchema":${schemas(100_000)}}` }],
  ["100 levels", "PUT /v1/spaces/a", { body: `{"maxConfidentiality":${arrays(100_000)}}` }],
  ["With curl, add -H", "POST /v1/runs", typed("application/x-www-form-urlencoded")],
  ["application/json", "POST /v1/runs", typed("text/plain")],
  ["application/json", "POST /v1/runs", typed("nonsense")],
  ["uncompressed", "POST /v1/runs", { body: "x", headers: { "content-encoding": "gzip" } }],
  ['"space"', "POST /v1/runs?space=a", { json: { task: "a" } }],
  ["runs: must be a list", "POST /v1/runs/bulk", { json: {} }],
  ["expected object", "POST /v1/runs/bulk", { json: null }],
  ['"group"', "POST /v1/runs/bulk", { json: { runs: [{ task: "a" }], group: "g" } }],
  ["at most 1000", "POST /v1/runs/bulk", { json: { runs: Array(1001).fill({ task: "a" }) } }],
  ['"force"', `POST ${run}/cancel`, { json: { force: true } }],
  ["messages", `POST ${run}/messages`, { json: { messages: [] } }],
  ["decision", `POST ${run}/approvals/a`, { json: { decision: "maybe" } }],
  ['"space"', "POST /v1/groups/a/retry", { json: { space: "other" } }],
  ["scopes", "POST /v1/keys", { json: { name: "a", scopes: ["write"] } }],
  ["spaces", "POST /v1/keys", { json: { name: "a", scopes: ["read"], spaces: [] } }],
  ['"status"', "GET /v1/runs?status=queued", {}],
  ["state", "GET /v1/runs?state=queued&state=failed", {}],
  ["limit", "GET /v1/runs?limit=0", {}],
  ["cursor", "GET /v1/runs?cursor=x", {}],
  ["wait: must be a number of seconds", `GET ${run}?wait=soon`, {}],
  ["nowMs", `GET ${run}/view?nowMs=today`, {}],
  ["follow", `GET ${run}/events?follow=maybe`, {}],
  ["Last-Event-ID", `GET ${run}/stream`, { headers: { "last-event-id": "x" } }],
  ["id: Too big", `GET /v1/groups/${"a".repeat(5000)}`, {}],
  ["control characters", "GET /v1/groups/a%1Fb/results", {}],
  ["Percent-encode", "GET /v1/groups/%ff", {}],
  ["Percent-encode", "GET /v1/runs?space=%ff", {}],
])("400 %#: %s", async (words, route, how) => {
  const before = await storedRuns();
  const { status, body } = await call(route, how);
  expect(body).toEqual({ error: { code: "INVALID_INPUT", message: expect.stringContaining(words) } });
  expect(status).toBe(400);
  expect(await storedRuns()).toBe(before);
});

test("a body past its route's limit gets 413, whether or not its length is declared", async () => {
  const spaces = (mib: number) => Buffer.alloc(mib * MIB + 1, " ");
  for (const [route, mib, body] of [
    ["POST /v1/runs", 32, spaces(32)],
    ["PUT /v1/spaces/a", 1, spaces(1)],
    ["PUT /v1/spaces/a", 1, Readable.from([spaces(1), spaces(1)])],
  ] as const) {
    const error = { code: "INVALID_INPUT", message: expect.stringContaining(`${mib * MIB} bytes`) };
    expect(await call(route, { body })).toMatchObject({ status: 413, body: { error } });
  }
  expect((await call("POST /v1/runs", { body: `{"task":"roomy"}${spaces(2)}` })).status).toBe(201);
});

function sendRaw(request: string) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  socket.write(request);
  return readText(socket);
}

test("a body that is declared too large is refused before it is sent", async () => {
  const head = `POST /v1/runs HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: ${33 * MIB}`;
  expect(await sendRaw(`${head}\r\n\r\n`)).toMatch(/^HTTP\/1.1 413 /);
});

test("broken HTTP gets the usual error shape", async () => {
  const answer = await sendRaw("GET /v1/groups/a b HTTP/1.1\r\n\r\n");
  expect(answer).toMatch(/^HTTP\/1.1 400 .*\r\n\r\n{"error":{"code":"INVALID_INPUT"/s);
});

test.each(["GET /v2/runs", "PATCH /v1/runs", "POST /v1/workers"])("%s is no route", async (route) => {
  const { status, body } = await call(route, route.startsWith("GET") ? {} : { body: "{" });
  expect([status, body.error.code]).toEqual([404, "NOT_FOUND"]);
});

test("a leading BOM, a charset, __proto__ and constructor are all plain", async () => {
  const inputs = '{"__proto__":{"a":1},"constructor":{"prototype":{"b":2}}}';
  const { status, text } = await call("POST /v1/runs", {
    body: `\ufeff{"task":"plain","inputs":${inputs}}`,
    headers: { "content-type": "application/json; charset=utf-8" },
  });
  expect(status).toBe(201);
  expect(text).toContain(`"inputs":${inputs}`);
});

test.each([{}, { headers: { "content-type": "application/json" } }, { json: {} }])(
  "a POST that needs no body takes %j",
  async (how) => {
    const path = `/v1/runs/${await submit({ task: JSON.stringify(how) })}`;
    expect((await call(`POST ${path}/cancel`, how)).status).toBe(200);
    expect((await call(`POST ${path}/retry`, how)).status).toBe(201);
  },
);
