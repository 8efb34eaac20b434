import { expect, test } from "vitest";
import { parseDefinition, requestOf } from "./definition.js";
import { checkParameters } from "./parameters.js";

const parse = (fields: object, request: object = {}) =>
  parseDefinition({ request: { task: "t", ...request }, ...fields }, "default");
const hook = (...parameters: object[]) => ({ webhook: { slug: "s", parameters } });

test.each([
  [{ schedule: { cron: "61 * * * *" } }, {}, /schedule\.cron: "61 \* \* \* \*"/],
  [{ schedule: { cron: "* * *" } }, {}, /schedule\.cron.*five fields/],
  [{ schedule: { cron: "" } }, {}, /schedule\.cron/],
  [{ schedule: { cron: "@never" } }, {}, /schedule\.cron/],
  [{ schedule: { cron: "0 0 30 2 *" } }, {}, /schedule\.cron/],
  [{ schedule: { cron: "H * * * *" } }, {}, /schedule\.cron.*random/],
  [{ schedule: { cron: "@daily", timeZone: "Mars/Base" } }, {}, /schedule\.timeZone: "Mars\/Base"/],
  [{ schedule: { everyMs: 1000, timeZone: "UTC" } }, {}, /schedule\.timeZone/],
  [{ schedule: { everyMs: 0 } }, {}, /schedule\.everyMs/],
  [{ schedule: { at: "2030-01-01T09:00" } }, {}, /schedule\.at/],
  [{ schedule: { everyMs: 1000, cron: "@daily" } }, {}, /schedule: give exactly one/],
  [{ schedule: {} }, {}, /schedule: give exactly one/],
  [{ shedule: {} }, {}, /"shedule"/],
  [hook({ name: "a b" }), {}, /parameters\[0\]\.name: "a b"/],
  [hook({ name: "a", kind: "date" }), {}, /parameters\[0\]\.kind/],
  [hook({ name: "id" }, { name: "ID" }), {}, /"ID" is declared twice/],
  [hook({ name: "id" }), { inputs: { a: ["{{parameters.di}}"] } }, /request\.inputs: .*di.* not declared/],
  [hook({ name: "id" }), { group: "{{parameters.id}}" }, /request\.group/],
  [
    { ...hook({ name: "id", required: true }), schedule: { everyMs: 1000 } },
    { task: "{{parameters.id}}" },
    /id.* is required, and a schedule/,
  ],
  [{ webhook: { slug: "a/b" } }, {}, /webhook\.slug/],
  [{}, { dedupeKey: "k" }, /request\.dedupeKey/],
  [{}, { deadline: "2030-01-01T00:00:00Z" }, /request\.deadline/],
  [{}, { space: "other" }, /request\.space/],
  [{ space: "other" }, {}, /^space/],
  [{}, { sessionId: "s" }, /request\.sessionId/],
  [{ owner: "a" }, { userId: "b" }, /request\.userId/],
  [{}, { resultSchema: { type: "text" } }, /request\.resultSchema/],
])("%j with the request %j is refused by name", (fields, request, message) => {
  expect(() => parse(fields, request)).toThrow(message);
});

test("a cron expression is taken as it is pasted from a crontab", () => {
  expect(parse({ schedule: { cron: " 0  9\t* * THU\n" } }).schedule).toEqual({ cron: "0 9 * * THU" });
});

const declared = hook(
  { name: "orderId", kind: "number", required: true },
  { name: "note" },
  { name: "rush", kind: "boolean" },
  { name: "extra", kind: "json" },
);

function fill(request: object, given: any) {
  const task = { ...parse(declared, request), id: "t", space: "default" };
  return requestOf(task, checkParameters(task.webhook!.parameters, given));
}

test.each([
  [{}, /parameters\.orderId: is required/],
  [{ orderId: null }, /parameters\.orderId: is required/],
  [{ orderId: "7" }, /parameters\.orderId: must be a number/],
  [{ orderId: 7, rush: "yes" }, /parameters\.rush: must be a boolean/],
  [{ orderId: 7, ORDERID: 8 }, /parameters\.orderId: is given twice/],
  [{ orderId: 7, toString: 1 }, /no parameter "toString"/],
])("the parameters %j are refused by name", (given, message) => {
  expect(() => fill({}, given)).toThrow(message);
});

test("placeholders are filled in one pass, and a lone one in data keeps its value's kind", () => {
  const note = "$& {{parameters.orderId}}";
  const request = fill(
    {
      task: "{{parameters.note}} #{{ parameters.ORDERID }}{{parameters.rush}} {{parameters.extra}} {{other}}",
      inputs: { id: "{{parameters.orderId}}", rush: "{{parameters.rush}}", deep: ["{{parameters.extra}}"] },
      context: { text: "order {{parameters.orderId}}" },
    },
    { OrderID: 7, note, extra: { a: "{{parameters.note}}" } },
  );
  expect(request.task).toBe(`${note} #7 {"a":"{{parameters.note}}"} {{other}}`);
  expect(request.inputs).toEqual({ id: 7, rush: null, deep: [{ a: "{{parameters.note}}" }] });
  expect(request.context).toEqual({ text: "order 7" });
});

test("filling stops at the size limit of a request", () => {
  const task = "{{parameters.note}}".repeat(10_000);
  expect(() => fill({ task }, { orderId: 1, note: "x".repeat(1e6) })).toThrow(/parameters\.note.*limit/);
});
