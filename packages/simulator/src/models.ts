import { plainModel } from "@runlease/contract";

/** Where models differ in what they accept. */
export interface ModelRules {
  contextTokens: number;
  /** Shorter prompts are not cached. */
  minCacheTokens: number;
  forcedToolChoice: boolean;
  prefill: boolean;
  thinkingTypes: string[];
  efforts: string[];
  maxOutputTokens: number;
  /** Whether a message may have the role `system`. */
  systemMessages: boolean;
}

const NEWEST: ModelRules = {
  contextTokens: 1_000_000,
  minCacheTokens: 512,
  forcedToolChoice: false,
  prefill: false,
  thinkingTypes: ["adaptive"],
  efforts: ["low", "medium", "high", "xhigh", "max"],
  maxOutputTokens: 128_000,
  systemMessages: true,
};
const V5 = { ...NEWEST, forcedToolChoice: true, thinkingTypes: ["adaptive", "disabled"] };
const V4_6 = {
  ...V5,
  thinkingTypes: ["adaptive", "disabled", "enabled"],
  efforts: ["low", "medium", "high", "max"],
  systemMessages: false,
};
const V4_5 = {
  ...V4_6,
  contextTokens: 200_000,
  minCacheTokens: 4096,
  prefill: true,
  maxOutputTokens: 64_000,
};
const RETIRED = { ...V4_5, minCacheTokens: 1024 };

const OLDER = new Map<string, ModelRules>([
  ["claude-sonnet-5-5", { ...NEWEST, thinkingTypes: ["adaptive", "between_tools"] }],
  ["claude-haiku-5-5", V5],
  ["claude-fable-5", { ...NEWEST, forcedToolChoice: true }],
  ["claude-opus-5", V5],
  ["claude-sonnet-5", { ...V5, minCacheTokens: 1024, systemMessages: false }],
  ["claude-opus-4-8", { ...V5, minCacheTokens: 1024 }],
  ["claude-opus-4-7", { ...V5, minCacheTokens: 2048 }],
  ["claude-opus-4-6", { ...V4_6, minCacheTokens: 4096 }],
  ["claude-sonnet-4-6", { ...V4_6, minCacheTokens: 1024 }],
  ["claude-opus-4-5", V4_5],
  ["claude-haiku-4-5", V4_5],
  ["claude-sonnet-4-5", RETIRED],
  ["claude-sonnet-4-0", RETIRED],
  ["claude-3-opus-latest", RETIRED],
]);

/** Any other name gets the newest models' rules, which are the strictest. */
export const rulesOf = (model: string) => OLDER.get(plainModel(model)) ?? NEWEST;
