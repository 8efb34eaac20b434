// What only the HTTP client meets: wrong addresses, proxies and lost connections.
import { build } from "esbuild";
import { createClient } from "runlease/http";
import { fault, reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { latch } from "../support/fleet.js";
import { collect, fleetsOnOneRedis } from "../support/fleets.js";
import { startHttpApi } from "../support/http-api.js";
import { HTML_PAGE, startHttpProxy } from "../support/http-proxy.js";
import { freePort } from "../support/ports.js";
import { ROOT } from "../support/process.js";
import { until } from "../support/until.js";

const startFleet = await fleetsOnOneRedis();
const apiKey = "an-admin-key-of-enough-length-0123456789";
const TEXT = "One two three four five six seven eight.";

async function start(options = {}, settings = {}) {
  const fleet = await startFleet({ config: { agents: [{ name: "helper" }] }, ...options });
  const producer = await startHttpApi({ ...fleet.store, adminKey: apiKey });
  const proxy = await startHttpProxy(producer.url);
  const http = createClient({ url: `${proxy.url}/`, apiKey, ...settings });
  onCleanup(http.close);
  return { ...fleet, ...proxy, producer, http };
}

test("it bundles for a browser in under 30 KB, with nothing of Node's", async () => {
  const { outputFiles, metafile } = await build({
    stdin: { contents: 'export * from "./dist/http.js"', resolveDir: ROOT },
    ...{ bundle: true, minify: true, platform: "browser", format: "esm", write: false, metafile: true },
  });
  expect(outputFiles[0].contents.length).toBeLessThan(30_000);
  expect(outputFiles[0].text).not.toMatch(/\b(process|Buffer|require)\b[.(]/);
  expect(Object.keys(metafile.inputs).join()).not.toContain("zod");
});

test.each([
  [{ url: "localhost:7420" }, /^url: /],
  [{ url: "redis://127.0.0.1:1" }, /For Redis/],
  [{ url: "http://user:SECRET@127.0.0.1:1" }, /^url: (?!.*SECRET)/],
  [{ url: "http://127.0.0.1:1", apiKey: "SECRET\nx" }, /^apiKey: (?!.*SECRET)/s],
  [{ url: "http://127.0.0.1:1", api_key: "k" }, /no option "api_key"/],
  [{ url: "http://127.0.0.1:1", maxRetries: -1 }, /^maxRetries: /],
])("the options %j are refused", (options, message) => expect(() => createClient(options)).toThrow(message));

describe("an error says which", () => {
  test("nothing at the URL, also for a wait", async () => {
    const http = createClient({ url: `http://127.0.0.1:${await freePort()}`, maxRetries: 0 });
    const error = {
      code: "UNAVAILABLE",
      reason: "unreachable",
      message: expect.stringContaining("ECONNREFUSED"),
    };
    await expect(http.wait("run")).rejects.toMatchObject(error);
    await expect(collect(http.stream("run"))).rejects.toMatchObject(error);
  });

  test("a wrong path, a refused key, an expired token and a silent producer", async () => {
    const { producer, http, worker } = await start({}, { maxRetries: 0 });
    await expect(createClient({ url: `${producer.url}/v1`, apiKey }).list()).rejects.toMatchObject({
      reason: "no-route",
      message: expect.stringContaining("Check the url"),
    });
    await expect(createClient({ url: producer.url, apiKey: "wrong" }).list()).rejects.toMatchObject({
      code: "UNAUTHORIZED",
    });
    await worker();
    const { token, expiresAt } = await http.tokens.create({ agent: "helper", sessionId: "s", ttlMs: 1 });
    await until(() => Date.now() > Date.parse(expiresAt) + 50);
    await expect(createClient({ url: `${producer.url}/v1` }).chat.messages(token)).rejects.toMatchObject({
      reason: "no-route",
    });
    await expect(http.chat.messages(token)).rejects.toMatchObject({
      code: "UNAUTHORIZED",
      reason: "expired",
    });
    const slow = await start({}, { maxRetries: 0, timeoutMs: 50 });
    slow.troubles.push("hang");
    await expect(slow.http.list()).rejects.toMatchObject({ code: "UNAVAILABLE", reason: "timeout" });
  });

  test.each([
    ["a proxy's error page", HTML_PAGE],
    ["its 404", { ...HTML_PAGE, status: 404 }],
    ["a login page", { ...HTML_PAGE, status: 200 }],
    ["another service's JSON", { status: 200, body: '{"nginx-inside":true}' }],
    ["a redirect", { status: 301, headers: { location: "/prefix/v1/runs" } }],
  ])("%s", async (_, page) => {
    const { http, troubles } = await start({}, { maxRetries: 0 });
    for (const call of [
      () => http.submit({ task: "t" }),
      () => http.delete("run"),
      () => collect(http.stream("run")),
    ]) {
      troubles.push(page);
      await expect(call()).rejects.toMatchObject({
        ...{ code: "UNAVAILABLE", reason: "foreign", status: page.status },
        message: expect.not.stringContaining("nginx-inside"),
      });
    }
  });

  test("an id that would reach another route", async () => {
    const { http, requests } = await start();
    for (const id of ["", ".", ".."])
      await expect(http.sessions.delete(id)).rejects.toMatchObject({ code: "INVALID_INPUT" });
    expect(requests).toEqual([]);
  });
});

describe("after a lost reply", () => {
  test("what is safe is sent again, and has the effect of once", async () => {
    const { http, troubles, client, worker, api } = await start();
    const lost = (call) => troubles.push("lose-reply") && call();
    const { runRef } = await lost(() => http.submit({ task: "t" }));
    await lost(() => http.steer(runRef, { messages: ["STEERED"] }));
    await worker();
    await lost(() => http.wait(runRef));
    expect(JSON.stringify(api.requests.at(-1).body).match(/STEERED/g)).toHaveLength(1);
    expect((await client.list()).runs).toHaveLength(1);
    await lost(() => http.delete(runRef));
    expect((await client.list()).runs).toEqual([]);
  });

  test.each([
    ["a request that reuses only a live run", (http) => http.submit({ task: "t", reuse: "live" })],
    ["a conversation's message without a key", (http) => http.submit({ task: "t", sessionId: "s" })],
    ["a bulk call with one", (http) => http.submitBulk([{ task: "a" }, { task: "t", sessionId: "s" }])],
    ["a trigger without a key", (http) => http.tasks.run("daily")],
    ["a new key", (http) => http.keys.create({ name: "k", scopes: ["read"] })],
    ["a decision that names no asking", (http) => http.decide("run", "call", { decision: "approve" })],
  ])("%s is not", async (_, call) => {
    const { http, troubles, requests } = await start();
    troubles.push("lose-reply");
    await expect(call(http)).rejects.toMatchObject({ code: "UNAVAILABLE", reason: "unreachable" });
    expect(requests).toHaveLength(1);
  });
});

test("it obeys Retry-After, leaves a long one to the caller, and gives up after maxRetries", async () => {
  const { http, troubles, requests } = await start({}, { maxRetries: 1 });
  const busy = (seconds) => ({ status: 429, headers: { "retry-after": seconds } });
  troubles.push(busy("1"));
  await http.submit({ task: "t", reuse: "live" });
  expect(requests[1].atMs - requests[0].atMs).toBeGreaterThanOrEqual(1000);
  troubles.push(busy("3600"));
  await expect(http.list()).rejects.toMatchObject({ code: "LIMIT_REACHED", retryAfterMs: 3_600_000 });
  troubles.push(HTML_PAGE, HTML_PAGE, HTML_PAGE);
  await expect(http.list()).rejects.toMatchObject({ status: 502 });
  expect(troubles).toHaveLength(1);
});

test("no Retry-After puts off the end of a wait", async () => {
  const { http, troubles } = await start();
  const { runRef } = await http.submit({ task: "t" });
  troubles.push({ status: 503, headers: { "retry-after": "3600" } });
  expect((await http.get(runRef, { waitMs: 1000 })).state).toBe("queued");
});

test("a chat message that is posted again after a lost connection retries no run", async () => {
  const { http, troubles, requests, worker, client } = await start({ script: fault.http(400) });
  await worker();
  const { token } = await http.tokens.create({ agent: "helper", sessionId: "s" });
  const count = requests.length;
  troubles.push({ cutAfter: "start" }, { status: 503, headers: { "retry-after": "1" } });
  expect((await collect(http.chat.send(token, { id: "m", text: "Hi" }))).at(-1).type).toBe("error");
  expect(requests).toHaveLength(count + 3);
  expect((await client.list()).runs).toHaveLength(1);
});

test("a signal ends a call and a pause, and close ends a wait", async () => {
  const { http, troubles, requests } = await start();
  for (const trouble of ["hang", { status: 503, headers: { "retry-after": "59" } }]) {
    const [aborter, count] = [new AbortController(), requests.length];
    troubles.push(trouble);
    const listing = http.list({}, { signal: aborter.signal }).catch((reason) => reason);
    await until(() => requests.length > count);
    aborter.abort("enough");
    expect(await listing).toBe("enough");
  }
  const waiting = http.wait((await http.submit({ task: "t" })).runRef).catch((error) => error.message);
  await http.close();
  expect(await waiting).toContain("closed");
});

describe("a stream that is cut off, and then meets error pages,", () => {
  async function cutOff(cutAfter, open, isResumed = () => true) {
    const hold = latch();
    const fleet = await start(
      { script: reply.text(TEXT, { hold: hold.opened, deltas: 8 }) },
      { maxRetries: 0 },
    );
    await fleet.worker();
    const items = await open(fleet.http);
    const count = fleet.requests.length;
    fleet.troubles.push({ cutAfter }, HTML_PAGE);
    const heard = [];
    const all = collect(items, heard);
    await until(() => fleet.requests.length === count + 3 && isResumed(heard));
    hold.open();
    return { ...fleet, items: await all };
  }
  const submitted = async (http) => (await http.submit({ task: "t" })).runRef;

  test("gives each event once", async () => {
    const { items, client } = await cutOff("\n", async (http) =>
      http.events(await submitted(http), { follow: true }),
    );
    expect(items).toEqual(await collect(client.events((await client.list()).runs[0].runRef)));
  });

  test("resumes from its last id, and takes back the text that will come again", async () => {
    const { items, requests } = await cutOff(
      "delta",
      async (http) => http.stream(await submitted(http)),
      (heard) => heard.some(({ event }) => event === "reset"),
    );
    const ids = items.flatMap(({ id }) => id ?? []);
    expect([ids, ids.includes(requests.at(-1).headers["last-event-id"])]).toEqual([[...new Set(ids)], true]);
    const afterReset = items.slice(items.findLastIndex(({ event }) => event === "reset"));
    const text = afterReset.flatMap(({ event, data }) => (event === "delta" ? data.text : [])).join("");
    expect([afterReset[0].event, TEXT.startsWith(text)]).toEqual(["reset", true]);
  });

  test("starts a chat's answer again, from the same run", async () => {
    const { items, api } = await cutOff("text-delta", async (http) => {
      const { token } = await http.tokens.create({ agent: "helper", sessionId: "s" });
      return http.chat.send(token, { id: "m1", text: "Hi" });
    });
    const again = items.slice(items.findLastIndex(({ type }) => type === "start"));
    expect([again.map(({ delta = "" }) => delta).join(""), api.requests.length]).toEqual([TEXT, 1]);
    expect(again.length).toBeLessThan(items.length);
  });
});
