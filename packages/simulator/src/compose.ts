import type { JsonObject } from "@runlease/contract";
import type { PromptUsage } from "./cache.js";
import { newId } from "./ids.js";
import { BYTES_PER_TOKEN, signThinking } from "./prefix.js";
import type { ReplyStep } from "./script.js";
import type { ResultBlock, ServerWork } from "./server-tools.js";

type ReplyBlock = ServerWork["content"][number];

/** Thinking whose text is withheld is billed all the same. */
const HIDDEN_THINKING_BYTES = 16;

/** `payload` is what the block's deltas add up to: text, thinking, or a tool call's JSON. */
export type OutputBlock = { payload: string } & (
  | { type: "text"; citations?: JsonObject[] }
  | ResultBlock
  | { type: "thinking" | "redacted_thinking"; signature: string }
  | { type: "tool_use" | "server_tool_use"; id: string; name: string; cut: boolean }
);

export interface Output {
  id: string;
  model: string;
  blocks: OutputBlock[];
  stopReason: string;
  inferenceGeo?: string;
  ending?: ReplyStep["ending"];
  stopDetails: { type: "refusal"; category: string | null; explanation: string | null } | null;
  container?: string;
  isBatched?: boolean;
  usage: PromptUsage & { output: number; thinking: number; searches: number; fetches: number };
  /** Of the first of its inner calls. */
  firstUsage: PromptUsage;
}

export interface Call {
  model: string;
  maxTokens: number;
  /** The digest that thinking is bound to. */
  binding: string;
  usage: PromptUsage;
}

const isCall = (block: ReplyBlock) => block.type === "tool_use" || block.type === "server_tool_use";

function withThinking(content: ReplyBlock[], thinking: ReplyStep["thinking"]): ReplyBlock[] {
  if (thinking === false || content[0]?.type.endsWith("thinking")) return content;
  const text = typeof thinking === "string" ? thinking : "";
  const block: ReplyBlock =
    typeof thinking === "object" ? { type: "redacted_thinking" } : { type: "thinking", thinking: text };
  // The results that the prompt left open come before the model is called.
  return content.toSpliced(
    Math.max(
      0,
      content.findIndex(({ type }) => type !== "server_result"),
    ),
    0,
    block,
  );
}

function payloadOf(block: ReplyBlock): string {
  if (block.type === "text") return block.text;
  if (!isCall(block)) return block.type === "thinking" ? block.thinking : "";
  const json = block.rawInput ?? JSON.stringify(block.input ?? {});
  return block.type === "tool_use" && block.cut ? head(json, json.length / 2) : json;
}

function bytesOf(block: ReplyBlock, payload: string): number {
  const bytes = Buffer.byteLength(payload);
  if (isCall(block)) return bytes + block.name.length;
  if (block.type === "server_result") return 0;
  return block.type === "text" ? bytes : Math.max(bytes, HIDDEN_THINKING_BYTES);
}

/** The first `length` UTF-16 units, less half a surrogate pair. */
export const head = (text: string, length: number) => text.slice(0, length).replace(/[\ud800-\udbff]$/, "");

function outputBlock(block: ReplyBlock, payload: string, cut: boolean, binding: string): OutputBlock {
  if (block.type === "text") return { type: "text", payload, citations: block.citations };
  if (block.type === "server_result") return { ...block, payload };
  if (!isCall(block)) return { type: block.type, payload, signature: signThinking(binding, payload) };
  const id = block.id ?? newId("toolu");
  return {
    type: block.type,
    payload,
    id,
    name: block.name,
    cut: cut || (block.type === "tool_use" && block.cut === true),
  };
}

function promptUsage(counted: PromptUsage, override: ReplyStep["usage"] = {}): PromptUsage {
  if ((override.input ?? override.cacheRead ?? override.cacheWrite) === undefined) return counted;
  const { input = 0, cacheRead = 0, cacheWrite = 0 } = override;
  return { input, cacheRead, cacheWrite, cacheWrite1h: 0 };
}

/** After each round of results the model is called again, with the prompt and all that has come since. */
function withInnerCalls(first: PromptUsage, blocks: OutputBlock[]): PromptUsage {
  const usage = { ...first };
  let bytes = 0;
  for (const [at, block] of blocks.entries()) {
    bytes += Buffer.byteLength(block.type === "server_result" ? JSON.stringify(block.block) : block.payload);
    if (block.type !== "server_result" || blocks[at + 1]?.type === "server_result") continue;
    usage.input += Math.ceil(bytes / BYTES_PER_TOKEN);
    if (blocks.slice(0, at).every(({ type }) => type === "server_result")) continue;
    usage.input += first.input;
    usage.cacheRead += first.cacheRead + first.cacheWrite;
  }
  return usage;
}

/** Turns a scripted reply into what the model produces within `max_tokens`. */
export function compose(step: ReplyStep, work: ServerWork, call: Call): Output {
  const { content, searches, fetches, container } = work;
  // The limit is for each inner call.
  const maxTokens = call.maxTokens * (1 + content.filter(({ type }) => type === "server_result").length);
  const parts = withThinking(content, step.thinking).map((block) => {
    const payload = payloadOf(block);
    return { block, payload, bytes: bytesOf(block, payload) };
  });
  const totalBytes = parts.reduce((sum, part) => sum + part.bytes, 0);
  const wantedTokens = step.usage?.output ?? Math.ceil(totalBytes / BYTES_PER_TOKEN);
  const overflows = wantedTokens > maxTokens;
  const output = Math.min(wantedTokens, maxTokens);

  const blocks: OutputBlock[] = [];
  let roomBytes = overflows ? (totalBytes * output) / wantedTokens : Infinity;
  let thinkingBytes = 0;
  for (const { block, payload, bytes } of parts) {
    const cut = bytes > roomBytes;
    const kept = cut ? head(payload, (payload.length * roomBytes) / bytes) : payload;
    if (!(cut && kept === "" && block.type === "text"))
      blocks.push(outputBlock(block, kept, cut, call.binding));
    if (block.type.endsWith("thinking")) thinkingBytes += Math.min(bytes, roomBytes);
    if (cut) break;
    roomBytes -= bytes;
  }

  const isPaused = content.at(-1)?.type === "server_tool_use";
  const natural = content.some((block) => block.type === "tool_use")
    ? "tool_use"
    : isPaused
      ? "pause_turn"
      : "end_turn";
  const firstUsage = promptUsage(call.usage, step.usage);
  const stopReason = overflows ? "max_tokens" : (step.stopReason ?? natural);
  const { category = null, explanation = null } = step.refusal ?? {};
  const thinking = Math.min(output, Math.ceil(thinkingBytes / BYTES_PER_TOKEN));
  return {
    id: newId("msg"),
    model: step.model ?? call.model,
    blocks,
    stopReason,
    inferenceGeo: step.inferenceGeo,
    ending: step.ending,
    stopDetails: stopReason === "refusal" ? { type: "refusal", category, explanation } : null,
    container,
    usage: {
      ...(firstUsage === call.usage ? withInnerCalls(firstUsage, blocks) : firstUsage),
      output,
      thinking,
      searches,
      fetches,
    },
    firstUsage,
  };
}
