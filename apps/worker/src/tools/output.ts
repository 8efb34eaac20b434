import type { ToolOutcome } from "@runlease/core/agent/tools.js";
import {
  type ImageBlock,
  type TextBlock,
  type ToolContent,
  textBlock,
} from "@runlease/core/journal/messages.js";
import { isJsonObject, type JsonObject } from "@runlease/core/run/json.js";
import { imageAdmitter } from "./images.js";

type Part = string | ImageBlock;

const NO_OUTPUT = "The tool ran and returned nothing.";
const NO_MESSAGE = "The tool failed and gave no message.";
const MCP_RESULT_KEYS = new Set(["content", "isError", "structuredContent", "_meta"]);
const MCP_BLOCK_TYPES = new Set<unknown>(["image", "audio", "resource", "resource_link"]);

const isBlank = (text: string) => !/\S/.test(text);

/** Cuts the text to `maxBytes` of UTF-8 in all, between characters. The provider refuses blank blocks. */
function bound(parts: Part[], maxBytes: number, whenEmpty: string): ToolContent {
  const blocks: (TextBlock | ImageBlock)[] = [];
  const addText = (text: string) => {
    const last = blocks.at(-1);
    if (last?.type === "text") last.text += `\n${text}`;
    else if (!isBlank(text)) blocks.push(textBlock(text));
  };
  let room = maxBytes;
  let cutBytes = 0;
  for (const part of parts) {
    if (typeof part !== "string") {
      blocks.push(part);
      continue;
    }
    const size = Buffer.byteLength(part);
    if (size <= room) {
      if (size > 0) addText(part.toWellFormed());
    } else {
      const buffer = Buffer.allocUnsafe(room);
      const kept = buffer.write(part);
      if (kept > 0) addText(buffer.toString("utf8", 0, kept));
      cutBytes += size - kept;
    }
    // One byte more, for the line break that joins parts.
    room = Math.max(0, room - size - 1);
  }
  if (cutBytes > 0)
    addText(`[Output truncated: ${cutBytes} more bytes were cut, past the limit of ${maxBytes}.]`);
  const [first = textBlock(whenEmpty)] = blocks;
  return blocks.length <= 1 && first.type === "text" ? first.text : blocks;
}

/** JSON has no form for these, and would throw or write `{}`. */
function toJsonValue(_key: string, value: unknown) {
  if (typeof value === "bigint") return value.toString();
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  return value instanceof Error ? { name: value.name, message: value.message } : value;
}

function toJson(value: unknown) {
  const text: string | undefined = JSON.stringify(value, toJsonValue);
  if (text === undefined) throw new TypeError(`it is a ${typeof value}`);
  return text;
}

const isTextBlock = (block: unknown): block is TextBlock =>
  isJsonObject(block) && block.type === "text" && typeof block.text === "string";
const isImageBlock = (block: unknown): block is JsonObject =>
  isJsonObject(block) && block.type === "image" && ("data" in block || isJsonObject(block.source));

// Strict, so that data which happens to have a `content` list is still sent whole, as JSON.
const isMcpResult = (value: unknown): value is JsonObject & { content: unknown[] } =>
  isJsonObject(value) &&
  Array.isArray(value.content) &&
  value.content.length > 0 &&
  Object.keys(value).every((key) => MCP_RESULT_KEYS.has(key)) &&
  value.content.every(
    (block) => isTextBlock(block) || (isJsonObject(block) && MCP_BLOCK_TYPES.has(block.type)),
  );

const isBlockList = (value: unknown): value is unknown[] =>
  Array.isArray(value) &&
  value.some(isImageBlock) &&
  value.every((one) => isTextBlock(one) || isImageBlock(one));

function partsOf(blocks: unknown[], isError: boolean): Part[] {
  const admit = imageAdmitter();
  const image = (data: unknown) =>
    isError ? "[An image was left out: an error holds only text.]" : admit(data);
  return blocks.map((block) => {
    if (isTextBlock(block)) return block.text;
    if (isImageBlock(block)) return image(isJsonObject(block.source) ? block.source.data : block.data);
    const { type, resource } = block as JsonObject;
    if (type === "audio") return "[Audio was left out: the model cannot hear it.]";
    if (!isJsonObject(resource)) return toJson(block);
    if (typeof resource.text === "string") return resource.text;
    const isImage = String(resource.mimeType).startsWith("image/");
    return isImage ? image(resource.blob) : `[The binary resource ${resource.uri} was left out.]`;
  });
}

function describe(error: unknown): string {
  try {
    if (typeof error === "string") return error;
    const message = (error as Partial<Error> | undefined)?.message;
    if (typeof message !== "string") return error === undefined || error === null ? "" : toJson(error);
    return message || (error instanceof AggregateError ? error.errors.map(String).join("; ") : "");
  } catch {
    return "";
  }
}

const result = (parts: Part[], isError: boolean, maxBytes: number): ToolOutcome => ({
  kind: "result",
  content: bound(parts, maxBytes, isError ? NO_MESSAGE : NO_OUTPUT),
  isError,
});

/** A thrown value as an error result: its message, never its stack. */
export const errorOutcome = (error: unknown, maxBytes: number) => result([describe(error)], true, maxBytes);

/** What a tool returned, as the model will see it. Never throws. */
export function valueOutcome(value: unknown, maxBytes: number): ToolOutcome {
  try {
    if (value === undefined || typeof value === "string") return result([value ?? ""], false, maxBytes);
    if (isBlockList(value)) return result(partsOf(value, false), false, maxBytes);
    if (!isMcpResult(value)) return result([toJson(value)], false, maxBytes);
    const isError = value.isError === true;
    return result(partsOf(value.content, isError), isError, maxBytes);
  } catch (error) {
    // Not an error result, which would invite the model to repeat an effect that has happened.
    const note = `The tool did run, but its result could not be written as JSON: ${describe(error).split("\n")[0]}`;
    return result([note], false, maxBytes);
  }
}
