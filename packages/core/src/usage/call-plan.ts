import type { Block, EffectiveLimits, Message, Price, ServerTool } from "@runlease/contract";
import { SEARCH_FEE_NANO_USD, toNanoUsd, worstRatesNanoUsd } from "./cost.js";
import { innerCallsOf } from "./inner-calls.js";
import { priceIn } from "./settlement.js";

/** What the provider adds around a block, and before a prompt for tool use and structured output. */
const BLOCK_TOKENS = 32;
export const PROMPT_TOKENS = 1000;
const IMAGE_TOKENS = 8000;
/** A small PDF can hold any number of pages, so only the provider's count bounds it below the context. */
export const DOCUMENT_TOKENS = 1_000_000;

/** A call with less room than this would only be cut off. */
const MIN_OUTPUT_TOKENS = 16;
/** Under a shared cap there may be more later, so it takes more to be worth trying now. */
const MIN_OUTPUT_TOKENS_IF_SHARED = 256;

export interface PromptSize {
  /** Never below the true count, since no token is shorter than a byte. */
  most: number;
  likely: number;
}

export const sizeOfText = (text: string): PromptSize => {
  const bytes = Buffer.byteLength(text);
  return { most: bytes + BLOCK_TOKENS, likely: Math.ceil(bytes / 4) };
};

export const totalSize = (sizes: PromptSize[]): PromptSize =>
  sizes.reduce((sum, size) => ({ most: sum.most + size.most, likely: sum.likely + size.likely }), {
    most: 0,
    likely: 0,
  });

/** To be cited, a text is split into sentences, and each gets a number. */
const CITABLE_FACTOR = 8;

function sizeOfDocument({ source, title, citations }: Block): PromptSize {
  const { type, data } = Object(source);
  if (type !== "text") return { most: DOCUMENT_TOKENS, likely: 5000 };
  const { most, likely } = sizeOfText(`${title}${data}`);
  return { most: citations ? most * CITABLE_FACTOR + PROMPT_TOKENS : most + BLOCK_TOKENS, likely };
}

export function sizeOfBlock(block: Block): PromptSize {
  if (block.type === "image") return { most: IMAGE_TOKENS, likely: 1500 };
  if (block.type === "document") return sizeOfDocument(block);
  if (block.type === "text" && !block.citations) return sizeOfText(String(block.text));
  if (block.type !== "tool_result") return sizeOfText(JSON.stringify(block));
  const { content, tool_use_id: id } = block;
  const parts = Array.isArray(content)
    ? (content as Block[]).map(sizeOfBlock)
    : [sizeOfText(String(content))];
  return totalSize([sizeOfText(String(id)), ...parts]);
}

export const sizeOfMessages = (messages: Message[]) =>
  totalSize(messages.map(({ content }) => totalSize(content.map(sizeOfBlock))));

/** What reserving.lua needs to grant a call. Money is in nano-dollars. */
export interface CallPlan {
  /** An upper bound. */
  inputTokens: number;
  /** How far above the truth that bound probably is. */
  slackTokens: number;
  maxTokens: number;
  minTokens: number;
  minTokensIfShared: number;
  /** For a token. Absent if the model has no price. */
  rates?: { input: number; output: number };
  maxTotalTokens?: number;
  maxCost?: number;
  /** The run's own model may fit a shared cap that this one does not, so it does not wait at the cap. */
  isStandIn?: boolean;
  /** With server tools, the provider calls the model in a loop. This is all of it, and has no `calls` if it has no bound. */
  loop?: {
    calls?: number;
    inputTokens: number;
    fee: number;
    rates?: CallPlan["rates"];
    mayOvershoot?: boolean;
  };
}

export interface CallTerms {
  price?: Price;
  lane?: "batch";
  isStandIn?: boolean;
  contextTokens?: number;
  /** The most `max_tokens` that the provider has said it takes. */
  providerMaxTokens?: number;
  /** The `max_tokens` that a shared cap last left, and that proved too few. */
  cutByCapAt?: number;
  serverTools?: ServerTool[];
  /** The provider first runs a call that an earlier reply left open, so even the first prompt has no bound. */
  resumesServerCall?: boolean;
}

/** Nothing bounds what a server tool brings in, so each call after the first may fill the context. */
function loopOf(
  firstTokens: number,
  { serverTools, price, lane, contextTokens = DOCUMENT_TOKENS }: CallTerms,
  mayOvershoot?: boolean,
): CallPlan["loop"] {
  if (!serverTools) return undefined;
  // A batch's reply cannot be broken off at the last call that was reserved.
  const { calls, searches = 0 } = (!lane && innerCallsOf(serverTools)) || {};
  const inputTokens = firstTokens + ((calls ?? 1) - 1) * contextTokens;
  const rates = price && worstRatesNanoUsd(price, inputTokens);
  return { calls, inputTokens, fee: searches * SEARCH_FEE_NANO_USD, rates, mayOvershoot };
}

export function planCall(size: PromptSize, limits: EffectiveLimits, terms: CallTerms = {}): CallPlan {
  const { price, contextTokens = Infinity, providerMaxTokens = Infinity, cutByCapAt = 0 } = terms;
  const { maxTotalTokens, maxCostUsd } = limits;
  const maxTokens = Math.min(limits.maxOutputTokens, providerMaxTokens);
  const inputTokens = Math.min(size.most, contextTokens);
  return {
    inputTokens,
    slackTokens: Math.max(0, inputTokens - size.likely),
    maxTokens,
    minTokens: Math.min(MIN_OUTPUT_TOKENS, maxTokens),
    minTokensIfShared: Math.max(MIN_OUTPUT_TOKENS_IF_SHARED, cutByCapAt * 2),
    rates: price && worstRatesNanoUsd(priceIn(terms.lane, price), inputTokens, terms.lane === "batch"),
    maxTotalTokens,
    maxCost: maxCostUsd === undefined ? undefined : toNanoUsd(maxCostUsd),
    isStandIn: terms.isStandIn || undefined,
    loop: loopOf(
      terms.resumesServerCall ? Math.min(contextTokens, DOCUMENT_TOKENS) : inputTokens,
      terms,
      limits.allowOvershoot,
    ),
  };
}

/** The provider calls its count an estimate, so a margin goes on top. */
export function recounted(size: PromptSize, count: number | undefined, uncounted: PromptSize): PromptSize {
  const most =
    count === undefined
      ? size.most
      : Math.min(size.most, Math.ceil(count * 1.02) + BLOCK_TOKENS + uncounted.most);
  return { most, likely: most };
}
