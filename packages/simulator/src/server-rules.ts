import type { BodyMessage, PromptBody } from "./body.js";
import { blocksOf, isServerCall, isServerResult } from "./body.js";
import { mediaOf } from "./media.js";
import { Rejection } from "./rejection.js";

/** The definition behind a call. Code execution has several names, and comes with any tool that code may call. */
export const toolBehind = ({ tools = [] }: PromptBody, name: string) =>
  tools.find((tool) => !tool.input_schema && name.endsWith(tool.name)) ??
  tools.find(
    (tool) =>
      name.endsWith("code_execution") && (tool.allowed_callers || /^web_\w+_2026/.test(tool.type ?? "")),
  );

/** The server tools' calls that the next reply must begin by answering. Throws if one was passed over. */
export function openServerCalls(messages: BodyMessage[]): { id: string; name: string }[] {
  const open = new Map<string, string>();
  for (const [index, { role, content }] of messages.entries()) {
    for (const block of blocksOf(content)) {
      if (isServerCall(block)) open.set(block.id, block.name);
      else if (isServerResult(block) && !open.delete(block.tool_use_id)) {
        throw new Rejection(
          `messages.${index}: unexpected \`tool_use_id\` found in \`${block.type}\` blocks: ${block.tool_use_id}`,
        );
      }
      const [[id, name] = []] = role === "user" && block.type !== "tool_result" ? open : [];
      if (id) {
        throw new Rejection(
          `messages.${index}: \`${name}\` tool use with id \`${id}\` was found without a corresponding \`${name}_tool_result\` block`,
        );
      }
    }
  }
  return [...open].map(([id, name]) => ({ id, name }));
}

export function checkServerCalls(body: PromptBody): void {
  const orphan = openServerCalls(body.messages).find(
    ({ name }) => !toolBehind(body, name) && !body.mcp_servers,
  );
  if (orphan)
    throw new Rejection(
      `messages.${body.messages.length - 1}: the open call ${orphan.id} needs the tool \`${orphan.name}\``,
    );
}

export function checkCitations({ messages, output_config: config }: PromptBody): void {
  const cited = mediaOf(messages).flatMap((media) =>
    media.type === "document" ? media.citations?.enabled === true : [],
  );
  if (!cited.includes(true)) return;
  if (cited.includes(false))
    throw new Rejection("messages.0: Citations must be enabled on all of the documents or on none");
  if (config?.format) throw new Rejection("Citations cannot be enabled when output_config.format is set");
}
