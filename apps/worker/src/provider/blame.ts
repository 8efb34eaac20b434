import type { Blame, ModelFault } from "@runlease/core/agent";

/** With less room than this the prompt is simply too long. */
const MIN_ROOM_TOKENS = 1024;

const BLOCK_PATH = /messages\.(\d+)(?:\.content\.(\d+)(?:\.(?:tool_result\.)?content\.(\d+))?)?/;
const THINKING =
  /bound to a different conversation|invalid `?(signature|data)`? in `?(redacted_)?thinking|thinking`? blocks .*cannot be modified|\.thinking\.signature/i;
const MEDIA =
  /\b(images?|pdfs?)\b|\.document\.|too much media|unable to (download|fetch) the file|robots\.txt/i;
const CONTAINER = /^container\b|\bcontainer\b.{0,100}(expired|not found)/i;
const UNKNOWN_MODEL =
  /^model: |invalid model name|model identifier is invalid|model\b.{0,200}(not found|does not exist)/i;

function maxTokensBlame(message: string): Blame | undefined {
  const [, input, window] = /exceed context limit: (\d+) \+ \d+ > (\d+)/.exec(message) ?? [];
  if (window) {
    const limit = Number(window) - Number(input);
    return limit >= MIN_ROOM_TOKENS ? { part: "max-tokens", limit } : undefined;
  }
  if (!/max_(\w+_)?tokens|maximum tokens you requested/.test(message)) return undefined;
  const [, limit] =
    /(?:\d+ > |at most |model limit of |less than or equal to |<= ?)`?(\d+)/.exec(message) ?? [];
  return { part: "max-tokens", limit: limit === undefined ? undefined : Number(limit) };
}

/** The provider's, llama.cpp's and those of the OpenAI-style servers behind gateways. */
const SIZES = [
  /(?<tokens>\d+) tokens > (?<window>\d+) maximum/,
  /exceed context limit: (?<tokens>\d+) \+ \d+ > (?<window>\d+)/,
  /request \((?<tokens>\d+) tokens\) exceeds the available context size \((?<window>\d+) tokens/,
  /maximum context length is (?<window>\d+) tokens/,
];

/** The figures in a refusal as too long, if it has any. */
export function sizeIn(message: string): ModelFault["size"] {
  const { tokens, window } = SIZES.map((pattern) => pattern.exec(message)?.groups).find(Boolean) ?? {};
  return Number(window) > 0 ? { tokens: Number(tokens) || undefined, window: Number(window) } : undefined;
}

/** What a refusal's wording points to. With nothing, the trouble may as well be the account's. */
export function blameOf(message: string, errorType: unknown): Blame | undefined {
  if (CONTAINER.test(message)) return { part: "container" };
  if (errorType === "not_found_error" || UNKNOWN_MODEL.test(message)) return { part: "model" };
  if (THINKING.test(message)) return { part: "thinking" };
  if (/\btools\.\d+/.test(message)) return { part: "other-content" };
  if (/schema|output[_ ](config|format)|grammar/i.test(message)) return { part: "output-schema" };
  const path = BLOCK_PATH.exec(message)?.slice(1).filter(Boolean).map(Number);
  if (MEDIA.test(message))
    return { part: "media", path: path ?? [], isDownload: /download|fetch|robots/i.test(message) };
  return path ? { part: "other-content" } : maxTokensBlame(message);
}
