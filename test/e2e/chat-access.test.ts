import { describe, expect, test } from "vitest";
import { ADMIN, chatsOnOneRedis } from "../support/chat-fleets.js";
import { startHttpApi } from "../support/http-api.js";
import { until } from "../support/until.js";

const start = await chatsOnOneRedis();

describe("a token", () => {
  test("reaches no route but the chat's, and no key reaches those", async () => {
    const { producer, token } = await start();
    const { paths } = (await producer.call("GET /openapi.json")).body;
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/\{\w+\}/g, "x")}`),
    );
    const guarded = routes.filter((route) => route.includes(" /v1/") && !/completions/.test(route));
    expect(guarded.length).toBeGreaterThan(40);
    for (const route of guarded) {
      const isChat = route.includes("/v1/chat");
      const { status } = await producer.call(route, { key: isChat ? ADMIN : token });
      expect([route, status]).toEqual([route, 401]);
    }
  });

  test("reaches one conversation, whatever id is in the path", async () => {
    const { chat, client, producer } = await start();
    await chat.sendMessage({ text: "private" });
    const { token: key } = await client.tokens.create({ agent: "support", sessionId: "s-2", userId: "u-2" });
    expect((await producer.call("GET /v1/chat/s-1/messages", { key })).body).toEqual({ messages: [] });
  });

  test("is not made for another user's or agent's conversation, even before its first message", async () => {
    const { client, run } = await start();
    await run({ agent: "support", task: "t", sessionId: "used", userId: "u-1" });
    for (const sessionId of ["s-1", "used"]) {
      for (const other of [{ userId: "u-2" }, { userId: undefined }, { agent: "other" }]) {
        const asked = client.tokens.create({ agent: "support", userId: "u-1", sessionId, ...other });
        await expect(asked).rejects.toMatchObject({ status: 409 });
      }
    }
    await expect(client.tokens.create({ agent: "nobody", sessionId: "x" })).rejects.toMatchObject({
      status: 400,
      message: expect.stringContaining("support"),
    });
  });

  test("holds its cap against messages that arrive together, and can still read", async () => {
    const { post, load } = await start({ token: { maxMessages: 2 } });
    const answers = await Promise.all([1, 2, 3, 4, 5].map((at) => post(`m${at}`, "hi")));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 429, 429, 429]);
    expect(answers.find(({ body }) => body).body.error.reason).toBe("message-cap");
    expect((await load()).shown()).toHaveLength(4);
  });

  test("expires, and says so", async () => {
    const { client, post } = await start();
    const { token, expiresAt } = await client.tokens.create({ agent: "support", sessionId: "x", ttlMs: 1 });
    await until(() => Date.now() > Date.parse(expiresAt) + 50);
    expect(await post("m1", "hi", token)).toMatchObject({
      status: 401,
      body: { error: { reason: "expired" } },
    });
    const extended = token.replace(/^(rlt_..).{4}/, "$1ffff");
    expect((await post("m1", "hi", extended)).status).toBe(401);
  });

  test("ends with its conversation, its key, or the admin key", async () => {
    const { client, producer, post, token, store } = await start();
    const { key, id } = await client.keys.create({ name: "web", scopes: ["submit"], agents: ["support"] });
    const make = (agent) => producer.call("POST /v1/tokens", { key, json: { agent, sessionId: "x" } });
    expect((await make("other")).status).toBe(403);
    const made = (await make("support")).body.token;
    expect((await post("m1", "hi", made)).status).toBe(200);
    await producer.call(`DELETE /v1/keys/${id}`);
    expect((await post("m1", "hi", made)).status).toBe(401);

    const rotated = await startHttpApi({ ...store, adminKey: `${ADMIN}-next` });
    expect((await rotated.call("GET /v1/chat/x/messages", { key: token })).status).toBe(401);
    expect((await post("m1", "hi")).status).toBe(200);
    await client.sessions.delete("s-1");
    expect((await post("m2", "hi")).status).toBe(401);
  });
});

test("CORS is off unless origins are named, and then only for those and the chat routes", async () => {
  const { producer, store, token } = await start();
  const origin = "https://shop.example";
  const named = await startHttpApi({ ...store, adminKey: ADMIN, corsOrigins: [`${origin}/`] });
  const allowed = async (api, route, from = origin, key = token) =>
    (await api.call(route, { key, headers: { origin: from } })).headers["access-control-allow-origin"];
  for (const route of ["OPTIONS /v1/chat", "OPTIONS /v1/chat/x/stream", "GET /v1/chat/x/messages"]) {
    expect(await allowed(producer, route)).toBeUndefined();
    expect(await allowed(named, route)).toBe(origin);
    expect(await allowed(named, route, origin, "refused")).toBe(origin);
    expect(await allowed(named, route, `${origin}.test`)).toBeUndefined();
  }
  for (const route of ["OPTIONS /v1/runs", "GET /v1/runs", "POST /v1/tokens"])
    expect(await allowed(named, route, origin, ADMIN)).toBeUndefined();
  await expect(startHttpApi({ ...store, corsOrigins: ["shop.example"] })).rejects.toThrow("is not an origin");
});
