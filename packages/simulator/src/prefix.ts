import { hash } from "node:crypto";
import type { BodyBlock, CacheControl, PromptBody } from "./body.js";
import { blocksOf } from "./body.js";
import { Rejection } from "./rejection.js";

export const BYTES_PER_TOKEN = 4;
const MEDIA_TOKENS: Record<string, number> = { image: 1500, document: 3000 };
const MAX_BREAKPOINTS = 4;

/** The prompt up to and including one tool definition or block. */
export interface Prefix {
  digest: string;
  tokens: number;
  breakpoint: CacheControl | undefined;
  /** For the cache's lookback, in which a run of tool calls counts as one, as does a run of results. */
  position: number;
}

export interface MeasuredPrompt {
  prefixes: Prefix[];
  tokens: number;
  /** The digest up to the last user block: what the reply's thinking is bound to. */
  binding: string;
}

const digestOf = (text: string) => hash("sha1", text, "base64url");
const tokensOf = (json: string) => Math.ceil(Buffer.byteLength(json) / BYTES_PER_TOKEN);

// There is no per-server secret, so that a conversation outlives a restart of the server.
export const signThinking = (binding: string, text: string) =>
  `simulated.${binding}.${digestOf(`${binding} signs ${text}`)}`;

function blockTokens(block: BodyBlock, json?: string): number {
  if (block.type === "tool_result" && Array.isArray(block.content)) {
    return block.content.reduce((sum, part) => sum + blockTokens(part), tokensOf(block.tool_use_id));
  }
  const isText = block.type === "document" && block.source.type === "text";
  return (isText ? undefined : MEDIA_TOKENS[block.type]) ?? tokensOf(json ?? JSON.stringify(block));
}

/** Hashes and counts the prompt in the service's order, checking thinking and cache breakpoints on the way. */
export function measurePrompt(body: PromptBody): MeasuredPrompt {
  const prefixes: Prefix[] = [];
  let digest = "";
  let tokens = 0;
  let position = 0;
  let lastType: string | undefined;
  const add = (
    role: string,
    part: { cache_control?: CacheControl | null } | BodyBlock,
    block?: BodyBlock,
  ) => {
    const marked = "cache_control" in part;
    const json = JSON.stringify(marked ? { ...part, cache_control: undefined } : part);
    digest = digestOf(digest + role + json);
    tokens += block ? blockTokens(block, json) : tokensOf(json);
    if (block?.type !== lastType || !lastType?.startsWith("tool_")) position++;
    lastType = block?.type;
    prefixes.push({ digest, tokens, position, breakpoint: (marked && part.cache_control) || undefined });
  };

  for (const tool of body.tools ?? []) if (!tool.defer_loading) add("tool", tool);
  for (const block of blocksOf(body.system)) add("system", block);
  const dropsMismatch = body.thinking?.block_binding?.prefix_mismatch_behavior === "drop_block";
  let binding = digest;
  for (const [index, { role, content }] of body.messages.entries()) {
    for (const [at, block] of blocksOf(content).entries()) {
      if (isFromRealModel(block)) continue;
      const boundTo = bindingOf(block, index, at);
      if (boundTo === undefined || boundTo === binding) add(role, block, block);
      else if (!dropsMismatch) {
        throw new Rejection(
          `messages.${index}.content.${at}: This \`${block.type}\` block is bound to a different conversation. The system prompt, the tools or an earlier message changed.`,
        );
      }
    }
    if (role !== "assistant") binding = digest;
  }

  const last = prefixes.at(-1);
  if (last && body.cache_control) last.breakpoint ??= body.cache_control;
  checkBreakpoints(prefixes);
  return { prefixes, tokens, binding };
}

/** Thinking that this model cannot read is dropped, unbilled. A real model's is such, as in a replayed recording. */
const isFromRealModel = (block: BodyBlock) =>
  /^[\w+/]{100,}=*$/.test(
    block.type === "thinking" ? block.signature : block.type === "redacted_thinking" ? block.data : "",
  );

function bindingOf(block: BodyBlock, index: number, position: number): string | undefined {
  if (block.type !== "thinking" && block.type !== "redacted_thinking") return undefined;
  const [signature, text] = block.type === "thinking" ? [block.signature, block.thinking] : [block.data, ""];
  const binding = signature.split(".")[1] ?? "";
  if (signature === signThinking(binding, text)) return binding;
  throw new Rejection(
    `messages.${index}.content.${position}: Invalid \`signature\` in \`${block.type}\` block`,
  );
}

function checkBreakpoints(prefixes: Prefix[]): void {
  const ttls = prefixes.filter((each) => each.breakpoint).map((each) => each.breakpoint?.ttl ?? "5m");
  if (ttls.length > MAX_BREAKPOINTS) {
    throw new Rejection(`A maximum of ${MAX_BREAKPOINTS} blocks with cache_control may be provided`);
  }
  if (ttls.includes("5m") && ttls.lastIndexOf("1h") > ttls.indexOf("5m")) {
    throw new Rejection("A ttl='1h' cache_control block must not come after a ttl='5m' one");
  }
}
