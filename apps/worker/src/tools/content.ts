import type { ImageBlock, TextBlock } from "@runlease/contract";

/** Text, or an image whose `data` is bytes or base64. */
export type ToolBlock =
  string | TextBlock | ImageBlock | { type: "image"; data: string | Uint8Array; mimeType: string };

/** A result of several parts, in the form that MCP uses. */
export interface ToolBlocks {
  content: Exclude<ToolBlock, string>[];
}

/** Return this from `execute` to show the model images. */
export const toolContent = (blocks: ToolBlock[]): ToolBlocks => ({
  content: blocks.map((block) => (typeof block === "string" ? { type: "text", text: block } : block)),
});
