import type Anthropic from "@anthropic-ai/sdk";
import type { ModelCall, ModelReply } from "@runlease/core/agent/model.js";
import type { Block } from "@runlease/core/journal/messages.js";
import { isJsonObject, type Json, type JsonObject } from "@runlease/core/run/json.js";
import type { TokenCounts } from "@runlease/core/usage/tokens.js";
import { type Cause, cause } from "./faults.js";

export type StreamEvent = Anthropic.RawMessageStreamEvent;

/** Many times the longest reply that a model can write. */
export const MAX_REPLY_CHARS = 16 * 1024 * 1024;
const MAX_BLOCKS = 10_000;

/** The stop reasons that say the output was cut short. */
const CUT_SHORT = new Set([
  "max_tokens",
  "refusal",
  "schema_enforcement_failed",
  "model_context_window_exceeded",
]);

interface Draft {
  block: Block;
  /** Text, thinking or a tool call's JSON, by the block's type. */
  streamed: string;
  closed: boolean;
}

const takesInput = ({ type }: Block) => type === "tool_use" || type === "server_tool_use";
const malformed = (what: string) => cause("transient", "malformed_stream", `The provider's stream ${what}.`);

function parseInput(json: string): JsonObject | undefined {
  try {
    const input: Json = JSON.parse(json);
    return isJsonObject(input) ? input : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined for a block that would look whole and is not. */
function finished({ block, streamed, closed }: Draft, cutHere: boolean): Block | undefined {
  if (block.type === "text") return { ...block, text: `${block.text ?? ""}${streamed}` };
  if (!closed) return undefined;
  if (block.type === "thinking") return { ...block, thinking: `${block.thinking ?? ""}${streamed}` };
  if (!takesInput(block)) return block;
  // A call that was cut before its first delta cannot be told from one without arguments.
  if (streamed === "") return cutHere ? undefined : block;
  const input = parseInput(streamed);
  return input && { ...block, input };
}

/** Builds a reply from stream events. Unlike the SDK's helper, it never repairs a tool call's JSON. */
export class Accumulator {
  /** Set by `message_start`. */
  counts: TokenCounts | undefined;
  /** `message_stop` has arrived. */
  isComplete = false;
  readonly #listener: Pick<ModelCall, "onText" | "onFirstToken">;
  readonly #drafts: Draft[] = [];
  #model = "";
  #stop: Anthropic.RawMessageDeltaEvent["delta"] | undefined;
  #chars = 0;

  constructor(listener: Pick<ModelCall, "onText" | "onFirstToken">) {
    this.#listener = listener;
  }

  /** Returns a cause if the event breaks the protocol. Unknown events and deltas are skipped. */
  add(event: StreamEvent): Cause | undefined {
    if (this.isComplete) return undefined;
    if (event.type === "content_block_delta") return this.#extend(event);
    if (event.type === "message_start") {
      if (this.counts) return malformed("started twice");
      this.#model = event.message.model;
      this.#count(event.message.usage);
      return undefined;
    }
    if (!this.counts) return undefined;
    if (event.type === "content_block_start") return this.#open(event);
    if (event.type === "content_block_stop") {
      const draft = this.#drafts[event.index];
      if (draft) draft.closed = true;
    } else if (event.type === "message_delta") {
      this.#stop = event.delta;
      this.#count(event.usage);
    } else if (event.type === "message_stop") this.isComplete = true;
    return undefined;
  }

  result(simulated: boolean): ModelReply | Cause {
    const { counts } = this;
    const stopReason = this.#stop?.stop_reason;
    if (!this.isComplete || !counts || !stopReason) {
      return cause("transient", "incomplete_stream", "The provider's stream ended before the reply did.");
    }
    const cutShort = CUT_SHORT.has(stopReason);
    const content: Block[] = [];
    for (const draft of this.#drafts) {
      const block = finished(draft, cutShort && draft === this.#drafts.at(-1));
      if (block) content.push(block);
      else if (!cutShort) {
        const type = takesInput(draft.block) ? "incomplete_tool_call" : "incomplete_stream";
        return cause("transient", type, "The provider's reply holds a block that is cut short.");
      }
    }
    const reply: ModelReply = { kind: "reply", model: this.#model, content, stopReason, counts, simulated };
    if (stopReason === "refusal") {
      const { category, explanation } = this.#stop?.stop_details ?? {};
      reply.refusal = { ...(category && { category }), ...(explanation && { explanation }) };
    }
    return reply;
  }

  #open({ index, content_block: block }: Anthropic.RawContentBlockStartEvent): Cause | undefined {
    if (index !== this.#drafts.length || index >= MAX_BLOCKS) return malformed("has a block out of place");
    // It was parsed from JSON, which the SDK's types do not say.
    this.#drafts.push({ block: { ...(block as unknown as Block) }, streamed: "", closed: false });
    if (index === 0) this.#listener.onFirstToken?.();
    return undefined;
  }

  #extend({ index, delta }: Anthropic.RawContentBlockDeltaEvent): Cause | undefined {
    const draft = this.#drafts[index];
    if (!draft || draft.closed) return malformed("has a delta for a block that is not open");
    const { block } = draft;
    let piece = "";
    if (delta.type === "text_delta" && block.type === "text") {
      piece = delta.text;
      this.#listener.onText?.(piece);
    } else if (delta.type === "input_json_delta" && takesInput(block)) piece = delta.partial_json;
    else if (delta.type === "thinking_delta" && block.type === "thinking") piece = delta.thinking;
    else if (delta.type === "signature_delta" && block.type === "thinking") block.signature = delta.signature;
    else if (delta.type === "citations_delta" && block.type === "text") {
      const earlier = Array.isArray(block.citations) ? block.citations : [];
      block.citations = [...earlier, delta.citation as unknown as Json];
    }
    draft.streamed += piece;
    this.#chars += piece.length;
    return this.#chars > MAX_REPLY_CHARS ? malformed("is larger than any reply") : undefined;
  }

  /** Usage is cumulative, so each reported count replaces the last. */
  #count(
    usage: (Anthropic.MessageDeltaUsage & Partial<Pick<Anthropic.Usage, "cache_creation">>) | undefined,
  ): void {
    const counts = this.counts ?? {};
    this.counts = counts;
    const set = (name: keyof TokenCounts, value: unknown) => {
      if (typeof value === "number") counts[name] = value;
    };
    set("input", usage?.input_tokens);
    set("cacheRead", usage?.cache_read_input_tokens);
    set("cacheWrite", usage?.cache_creation_input_tokens);
    set("cacheWrite1h", usage?.cache_creation?.ephemeral_1h_input_tokens);
    set("output", usage?.output_tokens);
    set("reasoning", usage?.output_tokens_details?.thinking_tokens);
    // Only `message_start` splits the writes by lifetime, so the split can outgrow a later total.
    if (counts.cacheWrite1h)
      counts.cacheWrite1h = Math.min(counts.cacheWrite1h, counts.cacheWrite ?? Infinity);
  }
}
