import type { JsonObject } from "@runlease/contract";
import type { BodyBlock, BodyMessage, PromptBody, RequestBody } from "./body.js";
import { blocksOf, isServerCall, isServerResult } from "./body.js";
import { checkImages } from "./media.js";
import type { ModelRules } from "./models.js";
import { Rejection } from "./rejection.js";
import { checkSchemaSubset } from "./schema-subset.js";
import { checkCitations, checkServerCalls } from "./server-rules.js";
import { checkToolSchema } from "./tool-schemas.js";

const MAX_STRICT_TOOLS = 20;
const ROLE_BLOCKS = {
  user: new Set([
    "text",
    "image",
    "document",
    "tool_result",
    "search_result",
    "compaction",
    "container_upload",
  ]),
  assistant: new Set(["text", "tool_use", "thinking", "redacted_thinking", "compaction"]),
  system: new Set(["text", "tool_addition", "tool_removal"]),
};

/** The rules that hold between the parts of a well-shaped body. */
export function checkRules(body: PromptBody, rules: ModelRules): void {
  const choice = body.tool_choice?.type;
  if ((choice === "any" || choice === "tool") && !rules.forcedToolChoice) {
    throw new Rejection(`tool_choice: type "${choice}" is not supported for this model`);
  }
  if (body.thinking && !rules.thinkingTypes.includes(body.thinking.type)) {
    throw new Rejection(`thinking.type: "${body.thinking.type}" is not supported for this model`);
  }
  const effort = body.output_config?.effort;
  if (effort && !rules.efforts.includes(effort)) {
    throw new Rejection(
      `This model does not support effort level '${effort}'. Supported levels: ${rules.efforts.join(", ")}.`,
    );
  }
  for (const [index, { role }] of body.messages.entries()) {
    if (
      role !== "system" ||
      (rules.systemMessages && body.messages[index - 1]?.role !== "assistant" && index > 0)
    )
      continue;
    throw new Rejection(
      `messages.${index}: a system message must follow a user message, on a model that takes one`,
    );
  }
  checkTools(body);
  checkMessages(body.messages);
  checkImages(body.messages);
  checkServerCalls(body);
  checkCitations(body);
}

export function checkMaxTokens(
  { max_tokens: asked, model, stream, output_config: config, thinking }: RequestBody,
  rules: ModelRules,
): void {
  if (asked > rules.maxOutputTokens) {
    throw new Rejection(
      `max_tokens: ${asked} > ${rules.maxOutputTokens}, which is the maximum allowed number of output tokens for ${model}`,
    );
  }
  if (Number(thinking?.budget_tokens) >= asked)
    throw new Rejection("`max_tokens` must be greater than `thinking.budget_tokens`");
  // 0 only warms the cache.
  if (asked === 0 && (stream || config?.format))
    throw new Rejection("max_tokens: 0 cannot be used with stream or an output format");
}

function checkTools(body: PromptBody): void {
  const names = new Set<string>();
  const constrained = new Map<string, JsonObject>();
  for (const [index, { name, input_schema: schema, strict }] of (body.tools ?? []).entries()) {
    const path = `tools.${index}.input_schema`;
    if (names.has(name)) throw new Rejection(`tools.${index}.name: Tool names must be unique`);
    names.add(name);
    if (!schema) continue;
    checkToolSchema(schema, path);
    if (strict) constrained.set(path, schema);
  }
  const deferred = (body.tools ?? []).filter((tool) => tool.defer_loading);
  if (
    deferred.length > 0 &&
    (deferred.length === names.size || deferred.some((tool) => tool.cache_control))
  ) {
    throw new Rejection(
      "tools: at least one tool must not be deferred, and a deferred one cannot have cache_control",
    );
  }
  if (constrained.size > MAX_STRICT_TOOLS) {
    throw new Rejection(`tools: Too many strict tools: ${constrained.size} > ${MAX_STRICT_TOOLS}`);
  }
  const format = body.output_config?.format;
  if (format) constrained.set("output_config.format.schema", format.schema);
  if (constrained.size > 0) checkSchemaSubset(constrained);
}

/** Consecutive messages of one role count as one, as they do in the service. */
function checkMessages(messages: BodyMessage[]): void {
  const seenIds = new Set<string>();
  const unanswered = new Set<string>();
  const requireAnswers = (index: number) => {
    if (unanswered.size === 0) return;
    throw new Rejection(
      `messages.${index}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${[...unanswered].join(", ")}`,
    );
  };

  for (const [index, { role, content }] of messages.entries()) {
    const blocks = blocksOf(content);
    if (blocks.length === 0)
      throw new Rejection(`messages.${index}: all messages must have non-empty content`);
    for (const [position, block] of blocks.entries()) {
      const fault = blockFault(block, role);
      const reject = (reason: string) => new Rejection(`messages.${index}.content.${position}: ${reason}`);
      if (fault) throw reject(fault);
      if (block.type === "tool_use") {
        if (seenIds.has(block.id)) throw reject("`tool_use` ids must be unique");
        seenIds.add(block.id);
        unanswered.add(block.id);
      } else if (block.type === "tool_result") {
        if (!unanswered.delete(block.tool_use_id)) {
          throw reject(`unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${block.tool_use_id}`);
        }
      } else if (role === "user") requireAnswers(index);
    }
    const nextRole = messages[index + 1]?.role;
    if (nextRole === role) continue;
    if (blocks.at(-1)?.type.endsWith("thinking")) {
      throw new Rejection(
        `messages.${index}: The final block in an assistant message cannot be \`thinking\``,
      );
    }
    if (role === "user" || nextRole === undefined) requireAnswers(index);
  }
}

function blockFault(block: BodyBlock, role: BodyMessage["role"]): string | undefined {
  if (role === "assistant" && (isServerCall(block) || isServerResult(block))) return undefined;
  if (!ROLE_BLOCKS[role].has(block.type))
    return `\`${block.type}\` blocks are not permitted in ${role} messages`;
  if (block.type === "text" && role === "user" && block.citations?.length) {
    return "citations are not permitted on user text";
  }
  if (block.type !== "tool_result") return undefined;
  const parts = blocksOf(block.content);
  if (parts.some((part) => part.cache_control))
    return "cache_control is not permitted inside `tool_result` content";
  if (!block.is_error) return undefined;
  if (!block.content?.length) return "content cannot be empty if `is_error` is true";
  if (parts.some((part) => part.type !== "text")) return "all content must be text if `is_error` is true";
  return undefined;
}
