import type { JsonObject } from "../run/json.js";
import { type BodyBlock, type BodyMessage, blocksOf, type PromptBody } from "./body.js";
import type { ModelRules } from "./models.js";
import { Rejection } from "./rejection.js";
import { checkSchemaSubset } from "./schema-subset.js";

const MAX_STRICT_TOOLS = 20;
const ROLE_BLOCKS = {
  user: new Set(["text", "image", "document", "tool_result"]),
  assistant: new Set(["text", "tool_use", "thinking", "redacted_thinking"]),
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
  checkTools(body);
  checkMessages(body.messages);
}

function checkTools(body: PromptBody): void {
  const names = new Set<string>();
  const constrained = new Map<string, JsonObject>();
  for (const [index, { name, input_schema: schema, strict }] of (body.tools ?? []).entries()) {
    const path = `tools.${index}.input_schema`;
    if (names.has(name)) throw new Rejection(`tools.${index}.name: Tool names must be unique`);
    names.add(name);
    if (schema.oneOf || schema.anyOf || schema.allOf) {
      throw new Rejection(`${path}: oneOf, allOf and anyOf are not supported at the top level`);
    }
    if (schema.type !== "object") throw new Rejection(`${path}.type: Input should be 'object'`);
    if (strict) constrained.set(path, schema);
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
