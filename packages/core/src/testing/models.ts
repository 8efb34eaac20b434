/** Where models differ in what they accept. */
export interface ModelRules {
  contextTokens: number;
  /** Shorter prompts are not cached. */
  minCacheTokens: number;
  forcedToolChoice: boolean;
  prefill: boolean;
  thinkingTypes: string[];
}

const NEWEST: ModelRules = {
  contextTokens: 1_000_000,
  minCacheTokens: 512,
  forcedToolChoice: false,
  prefill: false,
  thinkingTypes: ["adaptive"],
};
const V5 = { ...NEWEST, forcedToolChoice: true, thinkingTypes: ["adaptive", "disabled"] };
const V4_6 = { ...V5, thinkingTypes: ["adaptive", "disabled", "enabled"] };
const V4_5 = { ...V4_6, contextTokens: 200_000, minCacheTokens: 4096, prefill: true };

const OLDER = new Map<string, ModelRules>([
  ["claude-sonnet-5-5", { ...NEWEST, thinkingTypes: ["adaptive", "between_tools"] }],
  ["claude-haiku-5-5", V5],
  ["claude-fable-5", { ...NEWEST, forcedToolChoice: true }],
  ["claude-opus-5", V5],
  ["claude-sonnet-5", { ...V5, minCacheTokens: 1024 }],
  ["claude-opus-4-8", { ...V5, minCacheTokens: 1024 }],
  ["claude-opus-4-7", { ...V5, minCacheTokens: 2048 }],
  ["claude-opus-4-6", { ...V4_6, minCacheTokens: 4096 }],
  ["claude-sonnet-4-6", { ...V4_6, minCacheTokens: 1024 }],
  ["claude-opus-4-5", V4_5],
  ["claude-haiku-4-5", V4_5],
]);

/** Any other name gets the newest models' rules, which are the strictest. */
export const rulesOf = (model: string) => OLDER.get(model.replace(/-\d{8}$/, "")) ?? NEWEST;
