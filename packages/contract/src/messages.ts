import type { Json, JsonObject } from "./json.js";

// The Messages API's own shapes, so that history is resent exactly as it was received.

export type TextBlock = { type: "text"; text: string };
export type MediaSource = { type: "base64"; media_type: string; data: string } | { type: "url"; url: string };
export type ImageBlock = { type: "image"; source: MediaSource };
export type DocumentBlock = {
  type: "document";
  source: MediaSource | { type: "text"; media_type: "text/plain"; data: string };
  title?: string;
  citations?: { enabled: boolean };
};
export type ToolUseBlock = { type: "tool_use"; id: string; name: string; input: Json };
export type ToolContent = string | (TextBlock | ImageBlock)[];
export type ToolResultBlock = {
  type: "tool_result";
  tool_use_id: string;
  content: ToolContent;
  is_error?: boolean;
};

/** Replies may hold blocks that are not named here, such as thinking. They are kept untouched. */
export type Block = { type: string } & JsonObject;

export interface Message {
  role: "user" | "assistant";
  content: Block[];
}

export interface ToolDefinition {
  name: string;
  description?: string;
  input_schema: JsonObject;
}

export const isText = (block: Block): block is TextBlock => block.type === "text";
export const isToolUse = (block: Block): block is ToolUseBlock => block.type === "tool_use";
export const isThinking = (block: Block) => block.type === "thinking" || block.type === "redacted_thinking";
export const isServerCall = (block: Block): block is Block & Omit<ToolUseBlock, "type"> =>
  block.type === "server_tool_use" || block.type === "mcp_tool_use";
export const isServerResult = (block: Block) => block.type.endsWith("_tool_result");
export const textBlock = (text: string): TextBlock => ({ type: "text", text });
