import { fault, inOrder, reply } from "runlease/testing";
import { describe, expect, test } from "vitest";
import { startFleet } from "../support/fleet.js";
import { until } from "../support/until.js";

const refund = reply.toolCall("refund", { order: 7, cents: 123_456 });
const tools = { refund: {} };

async function runAgainst(script, request = {}, config = {}) {
  const fleet = await startFleet({ tools, script, config });
  await fleet.worker();
  return { ...fleet, done: await fleet.run({ task: "Refund", ...request }) };
}

describe.concurrent("a passing fault costs one attempt, and no half-formed call runs", () => {
  test.for([
    ["HTTP 500", fault.http(500)],
    ["HTTP 408", fault.http(408)],
    ["HTTP 503", fault.http(503)],
    ["a web page", fault.html()],
    ["a closed socket", fault.hangUp()],
    ["no response", fault.noResponse()],
    ["a stall", fault.stall(refund)],
    ["endless pings", fault.endlessPings(20, refund)],
    ["an early end", fault.earlyEnd(refund)],
    ["a socket closed mid-stream", fault.destroySocket(refund)],
    ["an error inside HTTP 200", fault.streamError("api_error", refund)],
    ["an overload after billed output", fault.streamError("overloaded_error", refund)],
    ["a cut tool call", fault.cutToolJson("refund", { order: 7, cents: 123_456 })],
  ])("%s", async ([, step]) => {
    const limits = { streamIdleMs: 3000, streamTotalMs: 4000 };
    const { done, effects } = await runAgainst([inOrder(step, refund), "done"], {}, limits);
    expect(done).toMatchObject({ result: "done", attempts: 2, modelTurns: 2 });
    expect(effects.map(({ args }) => args)).toEqual([{ order: 7, cents: 123_456 }]);
  });
});

describe.concurrent("attempts", () => {
  test("end at maxAttempts, and the error names the last fault", async () => {
    const script = fault.http(500, { message: "boom" });
    const { done, api } = await runAgainst(script, { limits: { maxAttempts: 3 } });
    expect(done).toMatchObject({ state: "failed", errorCode: "PROVIDER_FAILURE", attempts: 3 });
    expect(done.error).toContain("HTTP 500: boom");
    expect(api.requests).toHaveLength(3);
  });

  test("count only failures in a row, so a long run outlives scattered faults", async () => {
    const script = [...Array.from({ length: 4 }, () => inOrder(fault.http(500), refund)), "done"];
    const { done } = await runAgainst(script, { limits: { maxAttempts: 2 } });
    expect(done).toMatchObject({ state: "completed", attempts: 5 });
  });

  test("wait in the due set with no slot, and say until when", async () => {
    const fleet = await startFleet({
      script: ({ task }) => (task === "Fail" ? fault.http(500) : "done"),
      config: { retryBackoffMs: 60_000 },
    });
    await fleet.worker({ concurrency: 1 });
    const { runRef } = await fleet.client.submit({ task: "Fail" });
    const { waitingFor, stateSince } = await fleet.waitingFor(runRef, "retry");
    const backoffMs = Date.parse(waitingFor!.until!) - Date.parse(stateSince);
    expect(backoffMs).toBeGreaterThanOrEqual(30_000);
    expect(backoffMs).toBeLessThanOrEqual(60_000);
    expect((await fleet.run({ task: "Other" })).state).toBe("completed");
    const dueAt = await fleet.redis.client.zscore("runlease:{s0}:due", `job:${runRef}:2`);
    expect(Number(dueAt)).toBe(Date.parse(waitingFor!.until!));
  });

  test.for([
    ["429", fault.http(429, { retryAfterSeconds: 1 })],
    ["529", fault.http(529)],
  ])("are not spent on %s", async ([, step]) => {
    const { done } = await runAgainst(inOrder(step, "done"), { limits: { maxAttempts: 1 } });
    expect(done).toMatchObject({ result: "done", attempts: 1 });
  });
});

describe.concurrent("what another attempt cannot mend ends the run at once", () => {
  const stopping = (stopReason) => reply.toolCall("refund", {}, { stopReason });
  test.for([
    ["HTTP 400", fault.http(400), "INVALID_INPUT"],
    ["HTTP 404", fault.http(404), "INVALID_INPUT"],
    ["HTTP 422", fault.http(422), "INVALID_INPUT"],
    ["HTTP 413", fault.http(413), "LIMIT_REACHED"],
    ["too long a prompt", fault.http(400, { message: "prompt is too long: 9 tokens" }), "LIMIT_REACHED"],
    ["max_tokens", stopping("max_tokens"), "LIMIT_REACHED"],
    ["a full context", stopping("model_context_window_exceeded"), "LIMIT_REACHED"],
    ["a refusal after a whole call", stopping("refusal"), "REFUSED"],
    ["an unknown stop reason", stopping("compaction"), "PROVIDER_FAILURE"],
  ])("%s", async ([, step, errorCode]) => {
    const { done, api, effects } = await runAgainst(step);
    expect(done).toMatchObject({ errorCode, attempts: 1, error: expect.any(String) });
    expect(done.state).toBe(errorCode === "REFUSED" ? "refused" : "failed");
    expect(api.requests).toHaveLength(1);
    expect(effects).toEqual([]);
  });

  test("a 403 for one model only", async () => {
    const script = ({ body }) => (body.model === "barred" ? fault.http(403) : "pong");
    expect((await runAgainst(script, { model: "barred" })).done.errorCode).toBe("INVALID_INPUT");
  });
});

describe.concurrent("a turn that is to be sent again", () => {
  test("after pause_turn goes back with no user message", async () => {
    const { done, api } = await runAgainst([reply.text("So far", { stopReason: "pause_turn" }), "done"], {
      model: "claude-haiku-4-5",
    });
    expect(done.result).toBe("done");
    expect(api.requests[1].body.messages.at(-1)?.role).toBe("assistant");
  });

  test("after schema_enforcement_failed is discarded, a bounded number of times", async () => {
    const { done, api } = await runAgainst(reply.text("{", { stopReason: "schema_enforcement_failed" }));
    expect(done.errorCode).toBe("PROVIDER_FAILURE");
    expect(api.requests.map(({ turn }) => turn)).toEqual([1, 1, 1, 1, 1, 1]);
  });
});

test.concurrent.for([
  ["a revoked key", fault.http(401)],
  ["exhausted credit", fault.http(402)],
  ["a barred key", fault.http(403)],
  ["a spend cap", fault.http(429, { errorCode: "enforced_spend_limit_reached" })],
  ["a self-set limit", fault.http(400, { message: "You have reached your specified API usage limits." })],
])("%s fails no run of a backlog, and work resumes unaided", async ([, refusal]) => {
  const fleet = await startFleet({ script: refusal as any });
  const backlog = Array.from({ length: 20 }, (_, n) => ({ task: `Run ${n}`, limits: { maxAttempts: 1 } }));
  const { results } = await fleet.client.submitBulk(backlog);
  const worker = await fleet.worker({ concurrency: 3 });

  await until(async () => (await worker.get("/readyz")).status === 503);
  await until(async () => (await fleet.client.workers()).workers[0].status === "unready");
  await until(async () => (await fleet.client.list({ state: "queued" })).runs.length === 20);
  expect(fleet.api.requests.filter(({ task }) => task.startsWith("Run")).length).toBeLessThanOrEqual(6);

  fleet.api.script("done");
  for (const { runRef } of results as any) {
    expect(await fleet.client.wait(runRef)).toMatchObject({ state: "completed", attempts: 1 });
  }
  expect((await worker.get("/readyz")).status).toBe(200);
});

test.concurrent("a worker with a good key takes over from one whose key is refused", async () => {
  const fleet = await startFleet();
  fleet.api.refuseKey("revoked");
  await fleet.worker({ provider: { apiKey: "revoked" } });
  const { runRef } = await fleet.client.submit({ task: "Hello" });
  await fleet.waitingFor(runRef, "provider");
  await fleet.worker();
  expect(await fleet.client.wait(runRef)).toMatchObject({ state: "completed", attempts: 1 });
});
