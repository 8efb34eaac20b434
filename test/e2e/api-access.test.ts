import { reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { startFleet } from "../support/fleet.js";
import { startHttpApi } from "../support/http-api.js";

const SCOPES = ["read", "submit", "approve", "hooks", "admin"];
const SECRET = "only for the owner";

const fleet = await startFleet({
  tools: { refund: { needsApproval: true } },
  script: ({ task, exchangeTurn }) =>
    task?.includes("refund") && exchangeTurn === 1
      ? reply.toolCalls([{ name: "refund", input: {}, id: "toolu_1" }])
      : "done",
});
await fleet.worker();
const { client } = fleet;
const { call } = await startHttpApi({ ...fleet.store, adminKey: "the admin key of these tests" });
const keyFor = async (spaces: string[], scopes: any[]) =>
  (await client.keys.create({ name: "k", spaces, scopes })).key;

/** One of everything that a space can own, with a run that waits for approval. */
async function furnish(space: string) {
  const owned = { space, group: "thing" };
  const ended = await fleet.run({ task: SECRET, sessionId: "thing", ...owned });
  const { runRef } = await client.submit({ task: `${SECRET}: refund`, ...owned });
  await fleet.waitingFor(runRef, "approval");
  await client.tasks.put("thing", { request: { task: SECRET }, webhook: { slug: "thing" } }, { space });
  const { id: keyId } = await client.keys.create({ name: SECRET, spaces: [space], scopes: ["read"] });
  const contents = async () => ({
    runs: await client.list({ space }),
    journal: await client.journal(runRef),
    session: await client.sessions.get("thing", { space }),
    tasks: await client.tasks.list({ space }),
    space: await client.spaces.get(space),
    keys: new Set((await client.keys.list()).keys.map(({ id }) => id)),
  });
  return { space, live: runRef, ended: ended.runRef, keyId, contents };
}

interface Rule {
  /** Any one of them, or admin. */
  scopes: string[];
  /** What an admin key of another space gets. With 200, the answer must hold nothing of this space. */
  stranger: 200 | 403 | 404;
  /** What the owner gets. */
  status?: number;
  body?: (space: string) => object;
  onEnded?: boolean;
  inQuery?: boolean;
}

const owned = (scope: string, more?: Partial<Rule>): Rule => ({ scopes: [scope], stranger: 404, ...more });
const inSpace = (scope: string, more?: Partial<Rule>) => owned(scope, { inQuery: true, ...more });
const wholeFleet: Rule = { scopes: ["read"], stranger: 403 };

const PUBLIC = ["GET /healthz", "GET /readyz", "GET /openapi.json"];
const RULES: Record<string, Rule> = {
  "POST /v1/runs": owned("submit", { stranger: 403, status: 201, body: (space) => ({ task: "t", space }) }),
  "POST /v1/runs/bulk": owned("submit", {
    stranger: 200,
    body: (space) => ({ runs: [{ task: "t", space }] }),
  }),
  "GET /v1/runs": inSpace("read", { stranger: 200 }),
  "GET /v1/runs/{ref}": owned("read"),
  "DELETE /v1/runs/{ref}": owned("admin", { status: 409 }),
  "GET /v1/runs/{ref}/view": owned("read"),
  "POST /v1/runs/{ref}/cancel": owned("submit"),
  "POST /v1/runs/{ref}/retry": owned("submit", { onEnded: true, status: 201, body: () => ({ fresh: true }) }),
  "GET /v1/runs/{ref}/messages": owned("read"),
  "POST /v1/runs/{ref}/messages": owned("submit", { body: () => ({ messages: ["m"] }) }),
  "GET /v1/runs/{ref}/journal": owned("read"),
  "GET /v1/runs/{ref}/events": owned("read"),
  "GET /v1/runs/{ref}/stream": owned("read", { onEnded: true }),
  "GET /v1/approvals": { scopes: ["read", "approve"], stranger: 200, inQuery: true },
  "POST /v1/runs/{ref}/approvals/{callId}": owned("approve", { body: () => ({ decision: "approve" }) }),
  "GET /v1/sessions/{id}": inSpace("read"),
  "PUT /v1/sessions/{id}": inSpace("admin", {
    body: () => ({ messages: ["user", "assistant"].map((role) => ({ role, content: "hello" })) }),
  }),
  "DELETE /v1/sessions/{id}": inSpace("admin", { status: 204 }),
  "GET /v1/tasks": inSpace("read"),
  "GET /v1/tasks/{id}": inSpace("read"),
  "PUT /v1/tasks/{id}": inSpace("admin", { body: () => ({ request: { task: "t" } }) }),
  "DELETE /v1/tasks/{id}": inSpace("admin", { status: 204 }),
  "POST /v1/tasks/{id}/runs": inSpace("submit", { status: 201 }),
  "POST /v1/hooks/{slug}": inSpace("hooks", { status: 201 }),
  "GET /v1/groups/{id}": inSpace("read"),
  "POST /v1/groups/{id}/cancel": inSpace("submit"),
  "POST /v1/groups/{id}/retry": inSpace("submit"),
  "GET /v1/groups/{id}/results": inSpace("read"),
  "GET /v1/spaces/{space}": owned("read"),
  "PUT /v1/spaces/{space}": owned("admin", { body: () => ({ paused: true }) }),
  "GET /v1/caller": { scopes: SCOPES, stranger: 200 },
  "GET /v1/keys": owned("admin", { stranger: 200 }),
  "POST /v1/keys": owned("admin", {
    stranger: 403,
    status: 201,
    body: (space) => ({ name: "new", spaces: [space], scopes: ["read"] }),
  }),
  "DELETE /v1/keys/{id}": owned("admin", { status: 204 }),
  "GET /v1/overview": wholeFleet,
  "GET /v1/workers": wholeFleet,
  "GET /v1/gates": wholeFleet,
  "GET /v1/scale": wholeFleet,
  "GET /v1/diagnosis": wholeFleet,
  "GET /metrics": wholeFleet,
  "GET /metrics/fleet": wholeFleet,
};

test("every route has a rule here", async () => {
  const { paths } = (await call("GET /openapi.json")).body;
  const routes = Object.entries<object>(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(routes.sort()).toEqual([...PUBLIC, ...Object.keys(RULES)].sort());
});

test.each(PUBLIC)("%s needs no key", async (route) => {
  expect((await call(route, { key: "" })).status).toBe(200);
});

// A key of one space and a key of several take different paths through the lists.
const strangers = [await keyFor(["other"], ["admin"]), await keyFor(["other", "default"], ["admin"])];
let spaces = 0;

test.each(Object.entries(RULES))("%s", async (pattern, rule) => {
  const { space, live, ended, keyId, contents } = await furnish(`space-${++spaces}`);
  const id = pattern.includes("/keys/") ? keyId : "thing";
  const values = { ref: rule.onEnded ? ended : live, callId: "toolu_1", slug: "thing", id, space };
  const route =
    pattern.replace(/{(\w+)}/g, (_, name) => values[name]) + (rule.inQuery ? `?space=${space}` : "");
  const ask = (key: string) => call(route, { key, json: rule.body?.(space) });

  const reach = rule === wholeFleet ? ["*"] : [space];
  const lacking = SCOPES.filter((scope) => scope !== "admin" && !rule.scopes.includes(scope));
  const wrongScopes = await Promise.all(lacking.map((scope) => keyFor(reach, [scope])));
  const owners = await Promise.all(rule.scopes.map((scope) => keyFor(reach, [scope])));
  const before = await contents();

  const wrongSecret = owners[0].slice(0, -64) + "0".repeat(64);
  for (const key of ["", "nonsense", wrongSecret]) {
    expect(await ask(key)).toMatchObject({
      status: 401,
      headers: { "www-authenticate": "Bearer" },
      body: { error: { code: "UNAUTHORIZED" } },
    });
  }
  for (const key of wrongScopes) {
    expect(await ask(key)).toMatchObject({ status: 403, body: { error: { code: "FORBIDDEN" } } });
  }
  for (const key of strangers) {
    const { status, text } = await ask(key);
    expect(status, text).toBe(rule.stranger);
    expect(text).not.toContain(SECRET);
  }
  expect(await contents()).toEqual(before);

  for (const key of owners) {
    const { status, text } = await ask(key);
    expect(status, text).toBe(rule.status ?? 200);
  }
});

describe("another space's", async () => {
  const { space } = await furnish("watched");

  test.each([0, 1])("runs are in no list, whatever the filter (key %i)", async (index) => {
    const filters = [
      "",
      "state=queued",
      "piece=default",
      `space=${space}&group=thing`,
      `space=${space}&sessionId=thing`,
    ];
    for (const route of ["GET /v1/approvals", ...filters.map((filter) => `GET /v1/runs?${filter}`)]) {
      expect((await call(route)).text, route).toContain(SECRET);
      expect(await call(route, { key: strangers[index] }), route).toMatchObject({
        status: 200,
        text: expect.not.stringContaining(SECRET),
      });
    }
  });

  test("things look the same as things that do not exist", async () => {
    const { runRef } = await fleet.run({ task: "to be erased", space });
    const routes = [
      `GET /v1/runs/${runRef}`,
      ...["tasks", "groups", "sessions"].map((kind) => `GET /v1/${kind}/none?space=${space}`),
    ];
    const hidden = await Promise.all(routes.map((route) => call(route, { key: strangers[0] })));
    await client.delete(runRef);
    const missing = await Promise.all(routes.map((route) => call(route)));
    expect(hidden.map(({ text }) => text)).toEqual(missing.map(({ text }) => text));
  });

  test("name cannot be slipped in through a body", async () => {
    const key = strangers[0];
    await call("PUT /v1/tasks/mine?space=other", { key, json: { request: { task: "t" } } });
    const statuses = await Promise.all(
      Object.entries({
        "PUT /v1/tasks/t?space=other": { request: { task: "t", space } },
        "POST /v1/tasks/mine/runs?space=other": { space },
        "POST /v1/groups/thing/retry?space=other": { space },
        "POST /v1/runs": { task: "t", space: [space] },
        "POST /v1/runs?space=other": { task: "t" },
      }).map(async ([route, json]) => (await call(route, { key, json })).status),
    );
    expect(statuses).toEqual([400, 400, 400, 400, 400]);
  });

  test("items in a bulk call are refused in their place, and the rest go in", async () => {
    const runs = [{ space }, { space: "other" }, {}, { space: "other", tsk: 1 }].map((item) => ({
      task: "b",
      ...item,
    }));
    const { results } = (await call("POST /v1/runs/bulk", { key: strangers[0], json: { runs } })).body;
    expect(results.map(({ error }) => error?.code)).toEqual([
      "FORBIDDEN",
      undefined,
      "FORBIDDEN",
      "INVALID_INPUT",
    ]);
  });
});
