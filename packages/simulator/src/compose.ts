import { randomUUID } from "node:crypto";
import type { PromptUsage } from "./cache.js";
import { BYTES_PER_TOKEN, signThinking } from "./prefix.js";
import type { ReplyStep, ScriptedBlock } from "./script.js";

/** Thinking whose text is withheld is billed all the same. */
const HIDDEN_THINKING_BYTES = 16;

/** `payload` is what the block's deltas add up to: text, thinking, or a tool call's JSON. */
export type OutputBlock = { payload: string } & (
  | { type: "text" }
  | { type: "thinking" | "redacted_thinking"; signature: string }
  | { type: "tool_use"; id: string; name: string; cut: boolean }
);

export interface Output {
  id: string;
  model: string;
  blocks: OutputBlock[];
  stopReason: string;
  inferenceGeo?: string;
  ending?: ReplyStep["ending"];
  stopDetails: { type: "refusal"; category: string | null; explanation: string | null } | null;
  usage: PromptUsage & { output: number; thinking: number };
}

export interface Call {
  model: string;
  maxTokens: number;
  /** The digest that thinking is bound to. */
  binding: string;
  usage: PromptUsage;
}

export const newId = (prefix: string) => `${prefix}_sim${randomUUID().replaceAll("-", "").slice(8)}`;

function withThinking(content: ScriptedBlock[], thinking: ReplyStep["thinking"]): ScriptedBlock[] {
  if (thinking === false || content[0]?.type.endsWith("thinking")) return content;
  if (typeof thinking === "object") return [{ type: "redacted_thinking" }, ...content];
  return [{ type: "thinking", thinking: typeof thinking === "string" ? thinking : "" }, ...content];
}

function payloadOf(block: ScriptedBlock): string {
  if (block.type === "text") return block.text;
  if (block.type !== "tool_use") return block.type === "thinking" ? block.thinking : "";
  const json = block.rawInput ?? JSON.stringify(block.input ?? {});
  return block.cut ? head(json, json.length / 2) : json;
}

function bytesOf(block: ScriptedBlock, payload: string): number {
  const bytes = Buffer.byteLength(payload);
  if (block.type === "tool_use") return bytes + block.name.length;
  return block.type === "text" ? bytes : Math.max(bytes, HIDDEN_THINKING_BYTES);
}

/** The first `length` UTF-16 units, less half a surrogate pair. */
export const head = (text: string, length: number) => text.slice(0, length).replace(/[\ud800-\udbff]$/, "");

function outputBlock(block: ScriptedBlock, payload: string, cut: boolean, binding: string): OutputBlock {
  if (block.type === "text") return { type: "text", payload };
  if (block.type !== "tool_use")
    return { type: block.type, payload, signature: signThinking(binding, payload) };
  const id = block.id ?? newId("toolu");
  return { type: "tool_use", payload, id, name: block.name, cut: cut || block.cut === true };
}

function promptUsage(counted: PromptUsage, override: ReplyStep["usage"] = {}): PromptUsage {
  if ((override.input ?? override.cacheRead ?? override.cacheWrite) === undefined) return counted;
  const { input = 0, cacheRead = 0, cacheWrite = 0 } = override;
  return { input, cacheRead, cacheWrite, cacheWrite1h: 0 };
}

/** Turns a scripted reply into what the model produces within `max_tokens`. */
export function compose(step: ReplyStep, content: ScriptedBlock[], call: Call): Output {
  const parts = withThinking(content, step.thinking).map((block) => {
    const payload = payloadOf(block);
    return { block, payload, bytes: bytesOf(block, payload) };
  });
  const totalBytes = parts.reduce((sum, part) => sum + part.bytes, 0);
  const wantedTokens = step.usage?.output ?? Math.ceil(totalBytes / BYTES_PER_TOKEN);
  const overflows = wantedTokens > call.maxTokens;
  const output = Math.min(wantedTokens, call.maxTokens);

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

  const natural = content.some((block) => block.type === "tool_use") ? "tool_use" : "end_turn";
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
    usage: { ...promptUsage(call.usage, step.usage), output, thinking },
  };
}
