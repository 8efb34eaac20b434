// Only compiled, by standard-schemas.test.ts. Each expected error is one that a user must get.
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import type { Client, Json, TypedRequest } from "runlease";
import { defineAgent, defineConfig, defineTool } from "runlease";
import * as v from "valibot";
import { z } from "zod";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
const is =
  <Expected>() =>
  <Actual>(_value: Actual, ..._proof: Same<Actual, Expected> extends true ? [] : [never]) => {};

declare const client: Client;

const byZod = defineAgent({
  name: "a",
  inputSchema: z.object({ id: z.number(), note: z.string().default("") }),
  resultSchema: z.object({ team: z.enum(["x", "y"]) }),
});
const byArk = defineAgent({ name: "b", inputSchema: type({ id: "number" }), resultSchema: type("string[]") });
const byValibot = defineAgent({
  name: "c",
  inputSchema: toStandardJsonSchema(v.object({ id: v.number() })),
  resultSchema: toStandardJsonSchema(v.boolean()),
});
const byJson = defineAgent({ name: "d", inputSchema: { type: "object" }, resultSchema: { type: "number" } });
const bare = defineAgent({ name: "e" });

const { runRef } = await client.submit({ agent: byZod, inputs: { id: 1 } });
is<{ team: "x" | "y" } | undefined>()((await client.wait(runRef)).result);
is<{ team: "x" | "y" } | undefined>()((await client.retry(runRef)).result);
is<string[] | undefined>()((await client.submit({ agent: byArk, inputs: { id: 1 } })).result);
is<boolean | undefined>()((await client.submit({ agent: byValibot, inputs: { id: 1 } })).result);
is<Json | undefined>()((await client.submit({ agent: byJson, inputs: { any: 1 } })).result);
is<string | undefined>()((await client.submit({ agent: bare, task: "t" })).result);
is<Json | undefined>()((await client.submit({ agent: "by-name" })).result);
is<string | undefined>()((await client.submit({ task: "t" })).result);
is<string[] | undefined>()((await client.submit({ task: "t", resultSchema: type("string[]") })).result);
await client.submitBulk([
  { agent: "a", inputs: { id: 1 } },
  { agent: byZod, inputs: { id: 1 } },
  { task: "t" },
]);
declare const typed: TypedRequest<z.ZodNumber>;
is<number | undefined>()((await client.submit(typed)).result);
is<number | undefined>()((await client.submit<z.ZodNumber>({ task: "t", resultSchema: z.number() })).result);
export const wrapped: Client["submit"] = (request) => client.submit(request);
await client.tasks.put("t", { request: { agent: "a" } });

// @ts-expect-error The id is a number.
await client.submit({ agent: byZod, inputs: { id: "1" } });
// @ts-expect-error The same, with a task of its own.
await client.submit({ agent: byZod, task: "t", inputs: { id: "1" } });
// @ts-expect-error It needs a task or an agent.
await client.submit({});
// @ts-expect-error It needs inputs.
await client.submit({ agent: byZod });
// @ts-expect-error The id is a number.
await client.submit({ agent: byArk, inputs: { id: "1" } });
// @ts-expect-error The id is missing.
await client.submit({ agent: byValibot, inputs: {} });
// @ts-expect-error An agent has its own tools.
await client.submit({ agent: bare, tools: [] });
// @ts-expect-error It needs a result or an error.
await client.complete("token", {});
// @ts-expect-error The helper itself can fail.
is<string>()(1);

export const config = defineConfig({
  agents: [byZod, byArk, byValibot, byJson, bare],
  tools: [
    defineTool({
      name: "zod",
      inputSchema: z.object({ at: z.string().transform((text) => new Date(text)) }),
      needsApproval: ({ at }) => at.getTime() > 0,
      execute: (args, { completionToken }) => [
        is<{ at: Date }>()(args),
        is<string | undefined>()(completionToken),
      ],
    }),
    defineTool({
      name: "ark",
      inputSchema: type({ cents: "number" }),
      deferred: true,
      execute: (args, { completionToken }) => [is<{ cents: number }>()(args), is<string>()(completionToken)],
    }),
    defineTool({
      name: "valibot",
      inputSchema: toStandardJsonSchema(v.object({ cents: v.number() })),
      deferred: { timeoutMs: 1000 },
      execute: ({ cents }, { completionToken }) => [is<number>()(cents), is<string>()(completionToken)],
    }),
    defineTool<{ id: string }>({ name: "given", deferred: true, execute: ({ id }) => is<string>()(id) }),
  ],
});
