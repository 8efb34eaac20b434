import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { join } from "node:path";
import { Callers, guardRoutes, isLoopback, needs, perItem } from "@runlease/producer";
import { fastify } from "fastify";
import { describe, expect, test } from "vitest";
import { startHttpApi } from "../support/http-api.js";
import { runCli } from "../support/process.js";
import { startRedis } from "../support/redis.js";
import { until } from "../support/until.js";

const adminKey = "the admin key of these tests";
const redis = await startRedis({ persistent: true });
const api = await startHttpApi({ redis: redis.url, adminKey });
const { call, submit } = api;

const mint = (json: object, key = adminKey) => call("POST /v1/keys", { key, json: { name: "k", ...json } });
const newKey = async (json: object) => (await mint(json)).body;

describe("a key", () => {
  test("is shown once, and only its hash reaches Redis", async () => {
    const { id, key } = await newKey({ scopes: ["read"] });
    expect((await call("GET /v1/caller", { key })).body).toEqual({
      name: "k",
      spaces: ["*"],
      scopes: ["read"],
    });

    const files = readdirSync(redis.dir, { recursive: true, encoding: "utf8" }).filter((name) =>
      name.endsWith(".aof"),
    );
    const written = files.map((name) => readFileSync(join(redis.dir, name), "utf8")).join();
    const hash = createHash("sha256").update(key).digest("hex");
    const { text: listed } = await call("GET /v1/keys");
    expect(written).toContain(hash);
    expect(listed).toContain(id);
    expect(listed).not.toContain(hash);
    for (const secret of [key.slice(-64), adminKey])
      expect(written + listed + api.logs).not.toContain(secret);
    expect((await call("GET /v1/runs", { key: hash })).status).toBe(401);
  });

  test.each<[string, object, object, number]>([
    ["its own space", { spaces: ["a", "b"] }, { spaces: ["a"] }, 201],
    ["a further space", { spaces: ["a"] }, { spaces: ["a", "b"] }, 403],
    ["every space", { spaces: ["a"] }, { spaces: ["*"] }, 403],
    ["every space, by naming none", { spaces: ["a"] }, {}, 403],
    ["every space, beside its own", { spaces: ["a"] }, { spaces: ["a", "*"] }, 400],
    ["an empty list of spaces", { spaces: ["a"] }, { spaces: [] }, 400],
    [
      "anything, without admin",
      { scopes: ["read", "submit", "approve", "hooks"] },
      { scopes: ["read"] },
      403,
    ],
  ])("that asks for a key to %s", async (_, held, asked, status) => {
    const { key } = await newKey({ scopes: ["admin"], ...held });
    expect((await mint({ scopes: ["admin"], ...asked }, key)).status).toBe(status);
  });

  test("can neither see nor revoke one that reaches further", async () => {
    const narrow = await newKey({ scopes: ["admin"], spaces: ["n"] });
    const wider = [
      await newKey({ scopes: ["read"], spaces: ["n", "m"] }),
      await newKey({ scopes: ["read"] }),
    ];
    expect((await call("GET /v1/keys", { key: narrow.key })).body.keys).toMatchObject([{ id: narrow.id }]);
    for (const { id, key } of wider) {
      expect((await call(`DELETE /v1/keys/${id}`, { key: narrow.key })).status).toBe(404);
      expect((await call("GET /v1/caller", { key })).status).toBe(200);
    }
  });
});

describe("a revoked key", async () => {
  const other = await startHttpApi({ redis: redis.url, adminKey });

  test("stops at once on the producer that revoked it, and soon on another that had cached it", async () => {
    const { id, key } = await newKey({ scopes: ["read"] });
    for (const each of [api, other]) expect((await each.call("GET /v1/runs", { key })).status).toBe(200);
    await call(`DELETE /v1/keys/${id}`);
    expect((await call("GET /v1/runs", { key })).status).toBe(401);
    await until(async () => (await other.call("GET /v1/runs", { key })).status === 401);
  });

  test("loses its open streams and long polls, while other keys keep theirs", async () => {
    const { id, key } = await newKey({ scopes: ["read"] });
    const run = `/v1/runs/${await submit({ task: "watched" })}`;
    const kept = await other.open(`GET ${run}/stream`, { key: (await newKey({ scopes: ["read"] })).key });
    const streams = ["/stream", "/events?follow=true"].map((tail) =>
      other.call(`GET ${run}${tail}`, { key }).catch(() => "broken off"),
    );
    const poll = other.call(`GET ${run}?wait=200`, { key });
    await until(async () => (await other.openStreams()) === 4);

    await call(`DELETE /v1/keys/${id}`);
    expect(await Promise.all(streams)).toEqual(["broken off", "broken off"]);
    expect((await poll).status).toBe(401);
    await call(`POST ${run}/cancel`);
    expect(await kept.body.text()).toContain('"state":"cancelled"');
  });

  test("cannot finish a request whose body it held back", async () => {
    const { id, key } = await newKey({ scopes: ["admin"] });
    // This request is let in before the revocation, as its "100 Continue" and the round trip after it show.
    const request = httpRequest(`${api.url}/v1/keys`, {
      method: "POST",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json", expect: "100-continue" },
    });
    await once(request, "continue");
    await call("GET /v1/caller", { key });
    await call(`DELETE /v1/keys/${id}`);
    const [response] = await once(
      request.end(JSON.stringify({ name: "heir", scopes: ["admin"] })),
      "response",
    );
    expect(response.resume().statusCode).toBe(401);
    expect((await call("GET /v1/keys")).text).not.toContain("heir");
  });
});

describe("without an admin key", async () => {
  const open = await startHttpApi({ redis: redis.url, prefix: "open" });
  const { port } = new URL(open.url);

  test("serve refuses an address that is not loopback, and says why", async () => {
    const env = { REDIS_URL: redis.url, RUNLEASE_ADMIN_KEY: "" };
    const { code, stdout, stderr } = await runCli(["serve", "--host", "0.0.0.0", "--port", "0"], env);
    expect(code).not.toBe(0);
    expect(stdout + stderr).toMatch(/without authentication.*RUNLEASE_ADMIN_KEY/);
  });

  test("only loopback counts as loopback", () => {
    const near = ["localhost", "LOCALHOST", "127.0.0.1", "127.8.9.1", "::1", "::ffff:127.0.0.1"];
    const far = ["", "0", "0.0.0.0", "::", "192.0.2.1", "127.0.0.1.example.test", "localhost.example.test"];
    expect([...near, ...far].filter(isLoopback)).toEqual(near);
  });

  test.each<[Record<string, string>, number]>([
    [{}, 200],
    [{ host: `localhost:${port}` }, 200],
    [{ host: `[::1]:${port}` }, 200],
    [{ origin: open.url }, 200],
    [{ host: "example.test" }, 403],
    [{ host: `127.0.0.1.example.test:${port}` }, 403],
    [{ host: "example.test", origin: "http://example.test" }, 403],
    [{ host: "example.test", "x-forwarded-host": "localhost" }, 403],
    [{ origin: "http://example.test" }, 403],
    [{ origin: "http://127.0.0.1:1" }, 403],
    [{ origin: "null" }, 403],
  ])("the headers %j get %i", async (headers, status) => {
    for (const route of ["GET /v1/runs", "GET /openapi.json", "PUT /v1/spaces/s"]) {
      const answer = await open.call(route, { headers, json: route.startsWith("PUT") ? {} : undefined });
      expect(answer.status, route).toBe(status);
    }
  });
});

test("with an admin key any Host will do, and no answer lets another origin read it", async () => {
  const { status, headers } = await call("GET /v1/runs", {
    headers: { host: "runs.example.test", origin: "http://example.test" },
  });
  expect(status).toBe(200);
  expect(headers).not.toHaveProperty("access-control-allow-origin");
});

test("a route that does not say who may call it, or hides from the list of routes, cannot be added", () => {
  const app = fastify();
  guardRoutes(app, new Callers(undefined as any, adminKey), undefined as any);
  expect(() => app.get("/a", async () => "")).toThrow("does not say who may call it");
  const hidden = { config: needs("read", perItem), schema: { hide: true } };
  expect(() => app.get("/b", hidden, async () => "")).toThrow("may not be hidden");
});
