import { once } from "node:events";
import { createServer } from "node:http";
import Anthropic from "@anthropic-ai/sdk";
import { expect, test } from "vitest";
import { onCleanup } from "../support/cleanup.js";
import { startFleet } from "../support/fleet.js";
import { RECORDINGS } from "./recordings.js";

// Each recorded reply is the first turn of a real run. The SDK's own reading of it says what must follow.

const usesServerTool = ({ request, response }) =>
  request?.mcp_servers ||
  request?.tools?.some(({ type = "custom" }) => type !== "custom") ||
  /"type": ?"(server|mcp)_tool_use"|"tool_id"/.test(
    typeof response === "string" ? response : JSON.stringify(response),
  );
const REPLIES = RECORDINGS.filter(
  (each) => each.route === "/v1/messages" && each.status === 200 && usesServerTool(each),
);

/** USD for a million tokens in and out, from the provider's price list. The cache costs a tenth, and a quarter more. */
const RATES = { haiku: [1, 5], sonnet: [3, 15], opus: [5, 25], fable: [10, 50] };
const ratesOf = (model) =>
  /sonnet-5/.test(model) ? [2, 10] : RATES[/haiku|sonnet|opus|fable/.exec(model)[0]];
/** Retired models, which runlease has no price for. */
const prices = Object.fromEntries(
  ["claude-sonnet-4-5", "claude-sonnet-4"].map((id) => [id, { input: 3, output: 15 }]),
);

function billedUsd({ model, usage }) {
  const costOf = (part) => {
    const [input, output] = ratesOf(part.model ?? model);
    const hourly = part.cache_creation?.ephemeral_1h_input_tokens ?? 0;
    const prompt =
      part.input_tokens +
      0.1 * (part.cache_read_input_tokens ?? 0) +
      1.25 * (part.cache_creation_input_tokens ?? 0) +
      0.75 * hourly;
    return ((prompt * input + part.output_tokens * output) / 1e6) * (usage.inference_geo === "us" ? 1.1 : 1);
  };
  const fees = 0.01 * (usage.server_tool_use?.web_search_requests ?? 0);
  return (usage.iterations?.length ? usage.iterations : [usage]).reduce(
    (sum, part) => sum + costOf(part),
    fees,
  );
}

const NO_TOKENS = {
  input_tokens: 0,
  output_tokens: 0,
  cache_read_input_tokens: 0,
  cache_creation_input_tokens: 0,
};
const followUps = new Map();

// The task is the number of the recording to answer with. Any later turn gets a free answer.
const server = createServer(async (request, response) => {
  const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
  const task = body.messages[0].content[0].text;
  const done = {
    model: body.model,
    content: [{ type: "text", text: "Done." }],
    stop_reason: "end_turn",
    usage: NO_TOKENS,
  };
  if (body.messages.length > 1) followUps.set(task, body);
  const answer = body.messages.length > 1 ? { type: "message", ...done } : REPLIES[Number(task)].response;
  const isStream = typeof answer === "string";
  response.writeHead(200, { "content-type": isStream ? "text/event-stream" : "application/json" });
  response.end(isStream ? answer : JSON.stringify(answer));
});
await once(server.listen(0, "127.0.0.1"), "listening");
onCleanup(() => server.close().closeAllConnections());
const baseUrl = `http://127.0.0.1:${server.address().port}`;
const sdk = new Anthropic({ apiKey: "dummy", baseURL: baseUrl, maxRetries: 0, logLevel: "off" });

const messages = await Promise.all(
  REPLIES.map(async ({ response }, at) => {
    const body = {
      model: "any",
      max_tokens: 1000,
      messages: [{ role: "user", content: [{ type: "text", text: `${at}` }] }],
    };
    return typeof response === "string"
      ? JSON.parse(JSON.stringify(await sdk.beta.messages.stream(body).finalMessage()))
      : response;
  }),
);

const callsOf = ({ content }) => content.filter(({ type }) => type === "tool_use");
const tools = Object.fromEntries(messages.flatMap(callsOf).map(({ name }) => [name, {}]));
const serverTools = [{ type: "code_execution_20260521", name: "code_execution" }];
const fleet = await startFleet({ tools, config: { prices, serverTools } });
await fleet.worker({ provider: { baseUrl } });

test("the recordings have each way in which such a turn can end", () => {
  const ends = {};
  for (const { stop_reason: reason } of messages) ends[reason] = (ends[reason] ?? 0) + 1;
  expect(ends).toMatchInlineSnapshot(`
    {
      "end_turn": 79,
      "pause_turn": 2,
      "refusal": 1,
      "tool_use": 18,
    }
  `);
});

test.for(REPLIES.map(({ name }, at) => ({ name, at })))(
  "$name leads to the right next step, at the right cost",
  async ({ at }) => {
    const message = messages[at];
    const run = await fleet.run({
      task: `${at}`,
      model: message.model,
      tools: ["code_execution", ...Object.keys(tools)],
    });
    expect(run).toMatchObject({
      state: message.stop_reason === "refusal" ? "refused" : "completed",
      attempts: 1,
    });
    expect(run.usage.estimatedCostUsd).toBeCloseTo(billedUsd(message), 8);
    const cited = message.content
      .flatMap(({ citations }) => citations ?? [])
      .map(({ cited_text: text }) => text);
    expect(new Set(run.citations?.map(({ cited_text: text }) => text))).toEqual(new Set(cited));

    const next = followUps.get(`${at}`);
    if (message.stop_reason === "refusal") return expect(next).toBeUndefined();
    if (message.stop_reason === "end_turn") {
      const closing = message.content.slice(message.content.findLastIndex(({ type }) => type !== "text") + 1);
      expect([next, run.result]).toEqual([undefined, closing.map(({ text }) => text).join("")]);
      return;
    }
    const calls = callsOf(message);
    const results = calls.map(({ id }) => ({ type: "tool_result", tool_use_id: id, content: "ok" }));
    // The provider sends blank text, and refuses to take it back.
    const said = { role: "assistant", content: message.content.filter(({ text }) => text?.trim() !== "") };
    expect(next.messages.slice(1)).toEqual(
      calls.length > 0 ? [said, { role: "user", content: results }] : [said],
    );
    expect([next.container, run.toolCalls]).toEqual([message.container?.id, calls.length]);
  },
);
