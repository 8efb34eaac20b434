import type { JsonObject } from "@runlease/contract";
import { isJsonObject } from "@runlease/contract";
import { z } from "zod";
import { Rejection } from "./rejection.js";

export const jsonObject = z.custom<JsonObject>(isJsonObject, "Input should be an object");
const prose = z.string().regex(/\S/, "text content blocks must contain non-whitespace text");
const toolUseId = z.string().regex(/^[a-zA-Z0-9_-]+$/);
const cacheControl = z.strictObject({ type: z.literal("ephemeral"), ttl: z.enum(["5m", "1h"]).optional() });
const cacheable = { cache_control: cacheControl.nullish() };

const source = (mediaTypes: [string, ...string[]]) =>
  [
    z.strictObject({ type: z.literal("base64"), media_type: z.enum(mediaTypes), data: z.string().min(1) }),
    z.strictObject({ type: z.literal("url"), url: z.url() }),
    z.strictObject({ type: z.literal("file"), file_id: z.string() }),
  ] as const;

const text = z.strictObject({
  type: z.literal("text"),
  text: prose,
  citations: z.array(jsonObject).nullish(),
  ...cacheable,
});
const image = z.strictObject({
  type: z.literal("image"),
  source: z.discriminatedUnion("type", source(["image/jpeg", "image/png", "image/gif", "image/webp"])),
  ...cacheable,
});
const document = z.strictObject({
  type: z.literal("document"),
  source: z.discriminatedUnion("type", [
    ...source(["application/pdf"]),
    z.strictObject({ type: z.literal("text"), media_type: z.literal("text/plain"), data: z.string() }),
  ]),
  title: z.string().nullish(),
  context: z.string().nullish(),
  citations: jsonObject.nullish(),
  ...cacheable,
});
const searchResult = z.strictObject({
  type: z.literal("search_result"),
  source: z.string(),
  title: z.string(),
  content: z.array(text),
  citations: jsonObject.nullish(),
  ...cacheable,
});
const toolReference = z.strictObject({
  type: z.literal("tool_reference"),
  tool_name: z.string(),
  ...cacheable,
});
const toolResult = z.strictObject({
  type: z.literal("tool_result"),
  tool_use_id: toolUseId,
  content: z
    .union([
      z.string(),
      z.array(z.discriminatedUnion("type", [text, image, document, searchResult, toolReference])),
    ])
    .optional(),
  is_error: z.boolean().optional(),
  ...cacheable,
});
const toolUse = z.strictObject({
  type: z.literal("tool_use"),
  id: toolUseId,
  name: z.string().min(1),
  input: jsonObject,
  caller: jsonObject.optional(),
  toolset_name: z.string().nullish(),
  ...cacheable,
});
const serverCall = z.looseObject({
  type: z.enum(["server_tool_use", "mcp_tool_use"]),
  id: toolUseId,
  name: z.string().min(1),
  input: jsonObject,
  ...cacheable,
});
const serverResult = z.looseObject({
  type: z.enum([
    ...(["web_search_tool_result", "web_fetch_tool_result", "tool_search_tool_result"] as const),
    ...(["code_execution_tool_result", "bash_code_execution_tool_result"] as const),
    ...(["text_editor_code_execution_tool_result", "advisor_tool_result", "mcp_tool_result"] as const),
  ]),
  tool_use_id: toolUseId,
  ...cacheable,
});
const block = z.discriminatedUnion("type", [
  text,
  image,
  document,
  toolResult,
  toolUse,
  searchResult,
  serverCall,
  serverResult,
  // These are taken and counted, and have no effect.
  z.object({
    type: z.enum(["compaction", "tool_addition", "tool_removal", "container_upload"]),
    ...cacheable,
  }),
  z.strictObject({ type: z.literal("thinking"), thinking: z.string(), signature: z.string() }),
  z.strictObject({ type: z.literal("redacted_thinking"), data: z.string() }),
]);

const tool = z.strictObject({
  type: z.literal("custom").nullish(),
  name: z.string().regex(/^[a-zA-Z0-9_-]{1,64}$/),
  description: z.string().optional(),
  input_schema: jsonObject,
  input_examples: z.array(jsonObject).optional(),
  strict: z.boolean().optional(),
  defer_loading: z.boolean().optional(),
  eager_input_streaming: z.boolean().nullish(),
  allowed_callers: z.array(z.string()).optional(),
  ...cacheable,
});

/** One that the provider defines. Each kind has settings of its own, and only those that matter here are checked. */
const providerTool = z.looseObject({
  type: z
    .string()
    .regex(/^(web_search|web_fetch|code_execution|tool_search_tool_(bm25|regex)|advisor|memory)_\d{8}$/),
  name: z.string(),
  max_uses: z.int().min(1).nullish(),
  defer_loading: z.boolean().optional(),
  input_schema: z.undefined().optional(),
  ...cacheable,
});

const promptShape = z.strictObject({
  model: z.string().min(1).max(256),
  messages: z
    .array(
      z.strictObject({
        role: z.enum(["user", "assistant", "system"]),
        content: z.union([prose, z.array(block)]),
      }),
    )
    .min(1, "at least one message is required")
    .max(100_000),
  system: z.union([prose, z.array(text)]).optional(),
  tools: z.array(z.union([tool, providerTool])).optional(),
  tool_choice: z
    .looseObject({ type: z.enum(["auto", "any", "tool", "none"]), name: z.string().optional() })
    .optional(),
  thinking: z
    .looseObject({
      type: z.enum(["enabled", "disabled", "adaptive", "between_tools"]),
      block_binding: z.looseObject({ prefix_mismatch_behavior: z.string().optional() }).optional(),
    })
    .optional(),
  output_config: z
    .strictObject({
      effort: z.enum(["low", "medium", "high", "xhigh", "max"]).nullish(),
      format: z.strictObject({ type: z.literal("json_schema"), schema: jsonObject }).nullish(),
      task_budget: jsonObject.nullish(),
    })
    .optional(),
  context_management: jsonObject.nullish(),
  mcp_servers: z.array(jsonObject).optional(),
  ...cacheable,
});

const callShape = promptShape.extend({
  max_tokens: z.int().min(0),
  stream: z.boolean().optional(),
  stop_sequences: z.array(z.string()).optional(),
  metadata: jsonObject.optional(),
  service_tier: z.enum(["auto", "standard_only"]).optional(),
  speed: z.enum(["standard", "fast"]).nullish(),
  inference_geo: z.string().nullish(),
  container: z.union([z.string(), jsonObject]).nullish(),
});

export type PromptBody = z.infer<typeof promptShape>;
export type RequestBody = z.infer<typeof callShape>;
export type BodyMessage = PromptBody["messages"][number];
export type BodyBlock = z.infer<typeof block | typeof toolReference>;
export type CacheControl = z.infer<typeof cacheControl>;

export const isServerCall = (each: BodyBlock): each is z.infer<typeof serverCall> =>
  each.type === "server_tool_use" || each.type === "mcp_tool_use";
export const isServerResult = (each: BodyBlock): each is z.infer<typeof serverResult> =>
  each.type.endsWith("_tool_result");

export const blocksOf = <T>(content: string | T[] | undefined): (T | z.infer<typeof text>)[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);

export function parseJson(raw: string): unknown {
  // Only an escape can carry a lone surrogate, so most bodies skip the slow reviver.
  const hasEscapedSurrogate = /\\ud[89a-f]/i.test(raw);
  try {
    return JSON.parse(raw, hasEscapedSurrogate ? refuseLoneSurrogates : undefined);
  } catch (error) {
    const reason = error instanceof Rejection ? error.message : "it cannot be parsed";
    throw new Rejection(`The request body is not valid JSON: ${reason}`);
  }
}

function refuseLoneSurrogates(key: string, value: unknown): unknown {
  if (key.isWellFormed() && (typeof value !== "string" || value.isWellFormed())) return value;
  throw new Rejection("a string holds a lone surrogate");
}

/** Follows a union into the branch that matched deepest, which is the one that the sender meant. */
function explain(issue: z.core.$ZodIssue, outerPath: PropertyKey[]): string {
  const path = [...outerPath, ...issue.path];
  if (issue.code === "unrecognized_keys") {
    return `${[...path, issue.keys[0]].join(".")}: Extra inputs are not permitted`;
  }
  const inner = issue.code === "invalid_union" && issue.errors.flat().find((each) => each.path.length > 0);
  return inner ? explain(inner, path) : `${path.join(".") || "body"}: ${issue.message}`;
}

// The body itself is returned, not zod's copy, because the prefix hash depends on its key order.
const checker =
  <T>(shape: z.ZodType<T>) =>
  (body: unknown): T => {
    const issue = shape.safeParse(body).error?.issues[0];
    if (issue) throw new Rejection(explain(issue, []));
    return body as T;
  };

export const asPromptBody = checker(promptShape);
export const asRequestBody = checker(callShape);
