import Anthropic from "@anthropic-ai/sdk";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { MAX_REPLY_CHARS } from "./accumulator.js";
import { CallInFlight } from "./call-in-flight.js";
import { readEventStream } from "./event-stream.js";

const SSE = { "content-type": "text/event-stream" };

function read(totalTimeoutMs = 60_000) {
  const texts = [];
  let pending: CallInFlight;
  const outcome = new Promise((resolve) => {
    const call = { maxTokens: 1, signal: new AbortController().signal, onText: (text) => texts.push(text) };
    pending = new CallInFlight(call, totalTimeoutMs, resolve);
  });
  return { pending, outcome, texts, reader: readEventStream(pending, new Headers(SSE)) };
}

const cut = (whole, points) => {
  const ends = [...points.map((point) => point % (whole.length + 1)).sort((a, b) => a - b), whole.length];
  return ends.map((end, index) => whole.slice(ends[index - 1] ?? 0, end));
};
const points = (maxLength) => fc.array(fc.nat(), { maxLength, size: "max" });
const text = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.string(),
  fc.constantFrom("\n\ndata: x", "\r", "😀", "\ud83d"),
);
const object = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2, stringUnit: "binary" }), {
  maxKeys: 4,
});
const block = (start, deltas) => fc.record({ start, deltas });
const typed = (type, fields = {}) => fc.record({ type: fc.constant(type), ...fields });
const strayDelta = fc.oneof(typed("future_delta", { text }), typed("signature_delta", { signature: text }));

const jsonDeltas = fc
  .oneof(
    fc.constantFrom([], [""]),
    fc
      .tuple(object, fc.constantFrom(0, 2), points(6))
      .map(([input, indent, at]) => cut(JSON.stringify(input, null, indent), at)),
  )
  .map((pieces) => pieces.map((piece) => ({ type: "input_json_delta", partial_json: piece })));

const blocks = fc.oneof(
  block(
    fc.oneof(
      typed("text", { text }),
      typed("text", { text: fc.constant(""), citations: fc.constantFrom(null, []) }),
    ),
    fc.array(
      fc.oneof(typed("text_delta", { text }), typed("citations_delta", { citation: object }), strayDelta),
    ),
  ),
  block(
    typed("thinking", { thinking: text, signature: fc.constant("") }),
    fc.array(
      fc.oneof(typed("thinking_delta", { thinking: text }), typed("text_delta", { text }), strayDelta),
    ),
  ),
  ...["tool_use", "server_tool_use"].map((type) =>
    block(typed(type, { id: text, name: text, input: fc.constant({}), caller: typed("direct") }), jsonDeltas),
  ),
  ...[
    "redacted_thinking",
    "web_search_tool_result",
    "web_fetch_tool_result",
    "code_execution_tool_result",
    "bash_code_execution_tool_result",
    "text_editor_code_execution_tool_result",
    "tool_search_tool_result",
    "container_upload",
    "future_block",
  ].map((type) => ({
    weight: 1,
    arbitrary: block(typed(type, { content: object }), fc.array(strayDelta, { maxLength: 1 })),
  })),
);

const count = fc.option(fc.nat());
const usage = (input) =>
  fc.record({
    input_tokens: input,
    output_tokens: fc.nat(),
    cache_read_input_tokens: count,
    cache_creation_input_tokens: count,
    output_tokens_details: fc.option(fc.record({ thinking_tokens: fc.nat() })),
  });

const streams = fc.record({
  content: fc.array(blocks, { maxLength: 8 }),
  stopReason: fc.constantFrom("end_turn", "tool_use", "pause_turn", "stop_sequence", "future_reason"),
  opening: usage(fc.nat()),
  updates: fc.array(usage(count), { minLength: 1, maxLength: 2 }),
  newline: fc.constantFrom("\n", "\r\n"),
  noise: fc.constantFrom(
    "",
    ": comment\n\n",
    "event: ping\ndata: {}\n\n",
    'event: new\ndata: {"type":"new"}\n\n',
  ),
  chunkAt: points(60),
});

function chunksOf({ content, stopReason, opening, updates, newline, noise, chunkAt }) {
  const events = [
    { type: "message_start", message: { model: "m", role: "assistant", content: [], usage: opening } },
    ...content.flatMap(({ start, deltas }, index) => [
      { type: "content_block_start", index, content_block: start },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    ...updates.map((update) => ({
      type: "message_delta",
      delta: { stop_reason: stopReason },
      usage: update,
    })),
    { type: "message_stop" },
  ];
  const wire = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(noise);
  return cut(Buffer.from(wire.replaceAll("\n", newline)), chunkAt);
}

test("a reply equals the SDK's own, for every block and delta and any chunking", async () => {
  await fc.assert(
    fc.asyncProperty(streams, async (stream) => {
      const chunks = chunksOf(stream);
      const fetch = async () => new Response(ReadableStream.from(chunks), { headers: SSE });
      const sdk = new Anthropic({ apiKey: "dummy", baseURL: "http://127.0.0.1:1", fetch });
      const sdkTexts = [];
      const { content, stop_reason, model, usage } = await sdk.messages
        .stream({ model: "m", max_tokens: 1, messages: [] })
        .on("text", (piece) => sdkTexts.push(piece))
        .finalMessage();

      const { reader, outcome, texts } = read();
      for (const chunk of chunks) reader.write(chunk);
      reader.end();
      expect(texts).toEqual(sdkTexts);
      expect(await outcome).toEqual({
        kind: "reply",
        model,
        content,
        stopReason: stop_reason,
        simulated: false,
        counts: {
          input: usage.input_tokens,
          output: usage.output_tokens,
          cacheRead: usage.cache_read_input_tokens ?? undefined,
          cacheWrite: usage.cache_creation_input_tokens ?? undefined,
          reasoning: usage.output_tokens_details?.thinking_tokens,
        },
      });
    }),
    { seed: 20_261_021, numRuns: 300 },
  );
});

test("a stream that is cut anywhere before its stop reason is never a reply", async () => {
  await fc.assert(
    fc.asyncProperty(streams, fc.nat(), async (stream, at) => {
      const bytes = Buffer.concat(chunksOf(stream));
      const { reader, outcome } = read();
      reader.write(bytes.subarray(0, at % bytes.indexOf("event: message_delta")));
      reader.end();
      expect(await outcome).toMatchObject({ fault: "transient", type: "incomplete_stream" });
    }),
    { seed: 20_261_021, numRuns: 100 },
  );
});

test("a whole reply is used though its events have no names and its stream stays open", async () => {
  const { reader, outcome } = read();
  const events = [
    { type: "message_start", message: { model: "m", usage: { input_tokens: 1 } } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "Hi" } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "stop" }, usage: { output_tokens: 1 } },
  ];
  reader.write(
    Buffer.from(`${events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("")}data: [DONE]\n\n`),
  );
  expect(await outcome).toMatchObject({ content: [{ text: "Hi" }], stopReason: "end_turn" });
});

test("pings hold off the idle limit, and not the total one", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { pending, reader, outcome } = read(1000);
  pending.watchIdle(100);
  for (let ping = 0; ping < 12; ping++) {
    vi.advanceTimersByTime(90);
    reader.write(Buffer.from("event: ping\ndata: {}\n\n"));
  }
  expect(await outcome).toMatchObject({ type: "total_timeout" });
});

test("an event without end is not buffered without end", async () => {
  const { reader, outcome } = read();
  reader.write(Buffer.alloc(MAX_REPLY_CHARS + 1, "x"));
  expect(await outcome).toMatchObject({ fault: "transient", type: "malformed_stream" });
});
