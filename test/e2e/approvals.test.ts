import { reply } from "runlease/testing";
import { expect, test } from "vitest";
import { untilAborted } from "../support/fleet.js";
import { collect, fleetsOnOneRedis } from "../support/fleets.js";
import { holdWrite } from "../support/held-write.js";
import { startHttpApi } from "../support/http-api.js";
import { until } from "../support/until.js";

const start = await fleetsOnOneRedis();
const refund = { needsApproval: ({ cents }) => cents > 100 };
const refunds = (...amounts) =>
  reply.toolCalls(amounts.map((cents) => ({ name: "refund", input: { cents }, id: `call_${cents}` })));
const refunded = ({ effects }) => effects.map(({ args }) => args.cents);
const pendingIds = (run) => run.waitingFor?.calls?.map(({ callId }) => callId).join();
const approve = { decision: "approve" } as const;

async function parked(options = {}, request = {}) {
  const fleet = await start({ tools: { refund }, script: [refunds(500), "done"], ...options });
  const worker = await fleet.worker();
  const { runRef } = await fleet.client.submit({ task: "t", ...request });
  return { ...fleet, runRef, first: worker, record: await fleet.waitingFor(runRef, "approval") };
}

test("two approvals answered in reverse order, one denied: only the approved call runs, as it was shown", async () => {
  const fleet = await parked({ script: [refunds(5, 500, 900), "done"] });
  const { client, runRef } = fleet;
  const http = await startHttpApi({ ...fleet.store, adminKey: "an-admin-key-that-is-long-enough" });
  const { key } = await client.keys.create({ name: "desk", spaces: ["default"], scopes: ["approve"] });
  const decide = (callId, json) => http.call(`POST /v1/runs/${runRef}/approvals/${callId}`, { key, json });

  expect(refunded(fleet)).toEqual([5]);
  expect(fleet.record).toMatchObject({ state: "queued" });
  expect(fleet.record.claim).toBeUndefined();
  expect((await http.call("GET /v1/approvals", { key })).body.approvals).toMatchObject([
    { runRef, task: "t", kind: "approval", callId: "call_500", name: "refund", arguments: { cents: 500 } },
    { runRef, callId: "call_900", arguments: { cents: 900 }, simulated: true },
  ]);

  const denial = { decision: "deny", reason: "Too much", decidedBy: "lead-7" };
  expect((await decide("call_900", denial)).status).toBe(200);
  await fleet.when(runRef, (run) => pendingIds(run) === "call_500");
  expect((await client.approvals()).approvals).toHaveLength(1);
  expect((await decide("call_500", approve)).status).toBe(200);

  expect(await client.wait(runRef)).toMatchObject({ state: "completed", attempts: 1 });
  expect(refunded(fleet)).toEqual([5, 500]);
  expect(fleet.api.requests.map(({ toolResults }) => toolResults)).toMatchObject([
    [],
    [
      { text: "ok", isError: false },
      { text: "ok", isError: false },
      { text: "A person denied this call, so it was not run. Reason: Too much", isError: true },
    ],
  ]);
  expect((await client.journal(runRef)).entries.filter(({ type }) => type === "decision")).toMatchObject([
    { callId: "call_900", ...denial, decidedBy: "lead-7 (via desk)", decidedAt: expect.any(String) },
    { callId: "call_500", decision: "approve", decidedBy: "desk" },
  ]);
  const events = (await collect(client.events(runRef))).map(({ event }) => event);
  expect(events.filter(({ kind }) => kind === "Approval")).toEqual([
    { kind: "Approval", actions: ["refund", "refund"] },
    { kind: "Approval", actions: ["refund"] },
  ]);
  expect((await client.approvals()).approvals).toEqual([]);
});

test("an approval covers one call, and an equal call in a later turn asks again", async () => {
  const call = reply.toolCall("refund", { cents: 1 });
  const fleet = await parked({ tools: { refund: { needsApproval: true } }, script: [call, call, "done"] });
  const first = pendingIds(fleet.record);
  await fleet.client.decide(fleet.runRef, first, approve);
  await fleet.when(fleet.runRef, (run) => pendingIds(run) && pendingIds(run) !== first);
  await fleet.client.decide(fleet.runRef, first, approve);
  expect((await fleet.client.get(fleet.runRef)).waitingFor.calls).toHaveLength(1);
  expect(refunded(fleet)).toEqual([1]);
});

test("an approval that arrives while the run is still parking wakes it", async () => {
  const fleet = await start({ tools: { refund }, script: [refunds(500, 900), "done"] });
  const { client } = fleet;
  const parking = await holdWrite(fleet.redis, (step) => step.calls?.length === 1);
  await fleet.worker({ redis: parking.url });
  const { runRef } = await client.submit({ task: "t" });
  await fleet.waitingFor(runRef, "approval");
  await client.decide(runRef, "call_500", approve);
  await parking.held;
  await client.decide(runRef, "call_900", approve);
  parking.release();

  expect((await client.wait(runRef)).state).toBe("completed");
  expect(refunded(fleet)).toEqual([500, 900]);
});

test("an approval that expires ends the run refused, and a retry asks again", async () => {
  const fleet = await start({ tools: { refund }, script: [refunds(500), "done"] });
  const { client } = fleet;
  const worker = await fleet.worker();
  const ended = await fleet.run({ task: "t", limits: { approvalTimeoutMs: 1 } });
  expect(ended).toMatchObject({ state: "refused", errorCode: "REFUSED" });
  await expect(client.decide(ended.runRef, "call_500", approve)).rejects.toMatchObject({
    code: "CONFLICT",
    message: expect.stringContaining("approvalTimeoutMs"),
  });
  expect((await client.approvals()).approvals).toEqual([]);

  await worker.close();
  const { runRef } = await client.retry(ended.runRef, { limits: { approvalTimeoutMs: 600_000 } });
  await expect(client.decide(runRef, "call_500", approve)).rejects.toThrow("is not waiting for a decision");
  await fleet.worker();
  const { waitingFor } = await fleet.waitingFor(runRef, "approval");
  const [{ requestedAt, expiresAt }] = waitingFor.calls;
  expect([Date.parse(expiresAt) - Date.parse(requestedAt), waitingFor.until]).toEqual([600_000, expiresAt]);
  expect(refunded(fleet)).toEqual([]);
  await client.decide(runRef, "call_500", approve);
  expect((await client.wait(runRef)).state).toBe("completed");
  expect(refunded(fleet)).toEqual([500]);
});

test("bad decisions get a clear error and change nothing", async () => {
  const fleet = await parked();
  const http = await startHttpApi(fleet.store);
  const cases = [
    ["call_1", approve, 404, "call_1"],
    ["call_500", { decision: "maybe" }, 400, "decision"],
    ["call_500", { decision: "resolve", result: "ok" }, 400, "has not run"],
    ["call_500", { decision: "approve", result: "ok" }, 400, "result"],
    ["call_500", { decision: "approve", arguments: { cents: 1 } }, 400, "arguments"],
    ["call_500", { decision: "deny", reason: "x".repeat(2001) }, 400, "reason"],
  ];
  for (const [callId, json, status, named] of cases) {
    const answer = await http.call(`POST /v1/runs/${fleet.runRef}/approvals/${callId}`, { json });
    expect(answer).toMatchObject({ status, body: { error: { message: expect.stringContaining(named) } } });
  }
  expect(await fleet.client.get(fleet.runRef)).toEqual(fleet.record);
});

test("of decisions sent at once one wins, and its repeats succeed before and after the run ends", async () => {
  const fleet = await parked();
  const { client, runRef } = fleet;
  await fleet.first.close();
  const send = async () => {
    const sent = ["approve", "deny", "approve", "deny"].map((decision) =>
      client.decide(runRef, "call_500", { decision }),
    );
    return (await Promise.allSettled(sent)).map((each) => each.reason?.code ?? "ok");
  };
  const outcomes = await send();
  expect(["ok,CONFLICT,ok,CONFLICT", "CONFLICT,ok,CONFLICT,ok"]).toContain(outcomes.join());
  await fleet.worker();
  await client.wait(runRef);
  expect(await send()).toEqual(outcomes);
  expect(refunded(fleet)).toEqual(outcomes[0] === "ok" ? [500] : []);
});

test("a decision that names the question it saw cannot answer a later one about the same call", async () => {
  const fleet = await parked({ tools: { refund: { ...refund, execute: untilAborted } } });
  const { client, runRef } = fleet;
  const seen = { ...approve, requestedAt: fleet.record.waitingFor.calls[0].requestedAt };
  await client.decide(runRef, "call_500", seen);
  await until(() => fleet.effects.length);
  await fleet.first.close();
  const second = await fleet.worker();
  await fleet.waitingFor(runRef, "tool-outcome");
  await expect(client.decide(runRef, "call_500", seen)).rejects.toThrow("asked about again");

  // Two people who report different outcomes must not both be told that theirs was taken.
  await second.close();
  const resolve = (result) => client.decide(runRef, "call_500", { decision: "resolve", result });
  await resolve({ paid: true });
  await resolve({ paid: true });
  await expect(resolve({ paid: false })).rejects.toThrow("already decided otherwise");
  await fleet.worker();
  expect((await client.wait(runRef)).state).toBe("completed");
  await expect(resolve({ paid: false })).rejects.toThrow("already decided otherwise");
  expect(fleet.api.requests[1].toolResults).toMatchObject([{ text: '{"paid":true}' }]);
  expect(refunded(fleet)).toEqual([500]);
});

test("a call that repeats one of unknown outcome is shown with that one's key", async () => {
  const call = reply.toolCall("refund", { cents: 1 });
  const fleet = await parked({
    tools: { refund: { timeoutMs: 50, execute: untilAborted } },
    script: [call, call],
  });
  expect(fleet.effects).toHaveLength(1);
  expect(fleet.record.waitingFor.calls).toMatchObject([{ idempotencyKey: fleet.effects[0].idempotencyKey }]);
});

test("waiting runs take no slot, are listed by space and page, and leave the list when cancelled", async () => {
  const fleet = await start({ tools: { refund }, script: [refunds(500)] });
  const { client } = fleet;
  await fleet.worker({ concurrency: 1 });
  const refs = [];
  for (const space of ["a", "b", "a"])
    refs.push((await client.submit({ task: `${refs.length}`, space })).runRef);
  for (const runRef of refs) await fleet.waitingFor(runRef, "approval");
  expect(await client.scale()).toEqual({ demand: 0 });

  const listed = ({ approvals }) => approvals.map(({ runRef }) => runRef);
  const page = await client.approvals({ space: "a", limit: 1 });
  expect(listed(page)).toEqual([refs[2]]);
  expect(listed(await client.approvals({ space: "a", cursor: page.nextCursor }))).toEqual([refs[0]]);
  await client.cancel(refs[1]);
  expect(listed(await client.approvals())).toEqual([refs[2], refs[0]]);
  await expect(client.decide(refs[1], "call_500", approve)).rejects.toThrow("cancelled");
});
