import type { Output, OutputBlock } from "./compose.js";

export const sse = (event: { type: string; [field: string]: unknown }) =>
  `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;

/** `message_start` reports the first prompt, and a token of the output. */
export const openingUsage = ({ usage, firstUsage }: Output): Output["usage"] => ({
  ...firstUsage,
  ...{ output: Math.min(1, usage.output), thinking: 0, searches: 0, fetches: 0 },
});

const containerOf = ({ container: id }: Output) =>
  id && { id, expires_at: new Date(Date.now() + 300_000).toISOString() };

const cumulativeUsage = (usage: Output["usage"]) => ({
  input_tokens: usage.input,
  cache_creation_input_tokens: usage.cacheWrite,
  cache_read_input_tokens: usage.cacheRead,
  output_tokens: usage.output,
  output_tokens_details: { thinking_tokens: usage.thinking },
  server_tool_use:
    usage.searches + usage.fetches > 0
      ? { web_search_requests: usage.searches, web_fetch_requests: usage.fetches }
      : undefined,
});

function contentBlock(block: OutputBlock, whole: boolean): object {
  const payload = whole ? block.payload : "";
  switch (block.type) {
    case "text":
      return { type: "text", text: payload, citations: block.citations && (whole ? block.citations : []) };
    case "server_result":
      return block.block;
    case "thinking":
      return { type: "thinking", thinking: payload, signature: whole ? block.signature : "" };
    case "redacted_thinking":
      return { type: "redacted_thinking", data: block.signature };
    case "server_tool_use":
    case "tool_use": {
      const input = whole && !block.cut ? JSON.parse(payload) : {};
      return { type: block.type, id: block.id, name: block.name, input, caller: { type: "direct" } };
    }
  }
}

/** The finished message, or the empty one that opens a stream. */
export function messageOf(output: Output, whole: boolean): object {
  const { cacheWrite, cacheWrite1h } = output.usage;
  return {
    id: output.id,
    type: "message",
    role: "assistant",
    model: output.model,
    content: whole ? output.blocks.map((block) => contentBlock(block, true)) : [],
    stop_reason: whole ? output.stopReason : null,
    stop_sequence: null,
    stop_details: whole ? output.stopDetails : null,
    container: whole ? containerOf(output) : undefined,
    usage: {
      ...cumulativeUsage(whole ? output.usage : openingUsage(output)),
      ...(!whole && { output_tokens_details: null }),
      cache_creation: {
        ephemeral_5m_input_tokens: cacheWrite - cacheWrite1h,
        ephemeral_1h_input_tokens: cacheWrite1h,
      },
      service_tier: output.isBatched ? "batch" : "standard",
      inference_geo: output.inferenceGeo,
    },
  };
}

function split(text: string, count: number): string[] {
  const pieces: string[] = [];
  for (let piece = 1, start = 0; start < text.length; piece++) {
    let end = Math.ceil((text.length * piece) / count);
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end += 1;
    if (end > start) pieces.push(text.slice(start, end));
    start = Math.max(start, end);
  }
  return pieces;
}

const DELTA_OPENINGS = {
  text: '"text_delta","text"',
  thinking: '"thinking_delta","thinking"',
  redacted_thinking: "",
  tool_use: '"input_json_delta","partial_json"',
  server_tool_use: '"input_json_delta","partial_json"',
  server_result: "",
};

// Deltas are most of a stream, so they are written without building an object for each.
const delta = (index: number, opening: string, text: string) =>
  `event: content_block_delta\ndata: {"type":"content_block_delta","index":${index},"delta":{"type":${opening}:${JSON.stringify(text)}}}\n\n`;

const ENDINGS = { usual: sse({ type: "message_stop" }), "[DONE]": "data: [DONE]\n\n", nothing: "" };

export interface Frames {
  /** The first opens the message, and each other ends with a delta. */
  frames: string[];
  /** How many frames reach the middle of the last block. */
  midpoint: number;
  /** Closes the message, with its final usage. */
  ending: string;
}

export function framesOf(output: Output, deltas: number): Frames {
  const frames = [sse({ type: "message_start", message: messageOf(output, false) })];
  let midpoint = 1;
  let pending = "";
  for (const [index, block] of output.blocks.entries()) {
    pending += sse({ type: "content_block_start", index, content_block: contentBlock(block, false) });
    if (index === 0) pending += sse({ type: "ping" });
    for (const citation of (block.type === "text" && block.citations) || [])
      pending += sse({ type: "content_block_delta", index, delta: { type: "citations_delta", citation } });
    const pieces = split(block.payload, Math.max(1, deltas));
    midpoint = frames.length + Math.ceil(pieces.length / 2);
    for (const piece of pieces) {
      frames.push(pending + delta(index, DELTA_OPENINGS[block.type], piece));
      pending = "";
    }
    if (block.type === "thinking") pending += delta(index, '"signature_delta","signature"', block.signature);
    const staysOpen = output.stopReason === "schema_enforcement_failed" && block === output.blocks.at(-1);
    if (!staysOpen) pending += sse({ type: "content_block_stop", index });
  }
  const stop = {
    stop_reason: output.stopReason,
    stop_sequence: null,
    stop_details: output.stopDetails,
    container: containerOf(output),
  };
  const messageDelta = sse({ type: "message_delta", delta: stop, usage: cumulativeUsage(output.usage) });
  return { frames, midpoint, ending: pending + messageDelta + ENDINGS[output.ending ?? "usual"] };
}
