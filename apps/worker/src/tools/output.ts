import { isDeepStrictEqual } from "node:util";
import type { ImageBlock, JsonObject, TextBlock, ToolContent } from "@runlease/contract";
import { isJsonObject, mayBeRounded, textBlock } from "@runlease/contract";
import type { ToolOutcome } from "@runlease/core/agent";
import { imageAdmitter } from "./images.js";
import { describeError, toJson } from "./to-json.js";

type Part = string | ImageBlock;

const NO_OUTPUT = "The tool ran and returned nothing.";
const NO_MESSAGE = "The tool failed and gave no message.";
const MCP_RESULT_KEYS = new Set(["content", "isError", "structuredContent", "_meta"]);
const MCP_BLOCK_TYPES = new Set<unknown>(["image", "audio", "resource", "resource_link"]);

/** What an MCP server answered. Unlike a tool's own value, it is a list of blocks whatever they are. */
export class ServerResult {
  readonly content: unknown[];
  readonly structuredContent: unknown;
  readonly isError: unknown;

  constructor({ content, structuredContent, toolResult, isError }: Record<string, unknown>) {
    const blocks = [content ?? []].flat();
    this.content = blocks.map((block) => (typeof block === "string" ? textBlock(block) : block));
    // The protocol's first revision had `toolResult`.
    this.structuredContent = structuredContent ?? toolResult;
    this.isError = isError;
  }
}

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

const isTextBlock = (block: unknown): block is TextBlock =>
  isJsonObject(block) && block.type === "text" && typeof block.text === "string";
const isImageBlock = (block: unknown): block is JsonObject =>
  isJsonObject(block) && block.type === "image" && ("data" in block || isJsonObject(block.source));

// Strict, so that data which happens to have a `content` list is still sent whole, as JSON.
const isMcpResult = (value: unknown): value is JsonObject & { content: unknown[] } =>
  value instanceof ServerResult ||
  (isJsonObject(value) &&
    Array.isArray(value.content) &&
    value.content.length > 0 &&
    Object.keys(value).every((key) => MCP_RESULT_KEYS.has(key)) &&
    value.content.every(
      (block) => isTextBlock(block) || (isJsonObject(block) && MCP_BLOCK_TYPES.has(block.type)),
    ));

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
    const { type, resource } = Object(block);
    if (type === "audio") return "[Audio was left out: the model cannot hear it.]";
    if (!isJsonObject(resource)) return JSON.stringify(block, markRounded);
    if (typeof resource.text === "string") return resource.text;
    const isImage = String(resource.mimeType).startsWith("image/");
    return isImage ? image(resource.blob) : `[The binary resource ${resource.uri} was left out.]`;
  });
}

/** Structured content is often repeated as text, and as often it is the only place where the data is. */
function unsaid({ content, structuredContent }: JsonObject & { content: unknown[] }): string[] {
  if (structuredContent === undefined || structuredContent === null) return [];
  const texts = content.filter(isTextBlock).map(({ text }) => text);
  const values = isJsonObject(structuredContent) ? Object.values(structuredContent) : [];
  // Servers wrap a lone value in an object, since the protocol long asked for one.
  const forms = values.length === 1 ? [structuredContent, values[0]] : [structuredContent];
  const isSaid = (form: unknown) =>
    isDeepStrictEqual(form, content) || texts.some((text) => text === form || spells(text, form));
  return forms.some(isSaid) ? [] : [JSON.stringify(structuredContent, markRounded)];
}

function spells(text: string, value: unknown) {
  try {
    return isDeepStrictEqual(JSON.parse(text), value);
  } catch {
    return false;
  }
}

/** The MCP client has parsed the message already, so a long id has lost its last digits. */
const markRounded = (_key: string, value: unknown) =>
  mayBeRounded(value)
    ? `[a number near ${Number(value).toPrecision(6)}, too long to be read exactly]`
    : value;

type Result = Extract<ToolOutcome, { kind: "result" }>;

const result = (parts: Part[], isError: boolean, maxBytes: number): Result => ({
  kind: "result",
  content: bound(parts, maxBytes, isError ? NO_MESSAGE : NO_OUTPUT),
  isError,
});

/** A thrown value as an error result. */
export const errorOutcome = (error: unknown, maxBytes: number) =>
  result([describeError(error)], true, maxBytes);

/** What a tool returned, as the model will see it. Never throws. */
export function valueOutcome(value: unknown, maxBytes: number): Result {
  try {
    if (value === undefined || typeof value === "string") return result([value ?? ""], false, maxBytes);
    if (isBlockList(value)) return result(partsOf(value, false), false, maxBytes);
    if (!isMcpResult(value)) return result([toJson(value)], false, maxBytes);
    const isError = value.isError === true;
    return result([...partsOf(value.content, isError), ...unsaid(value)], isError, maxBytes);
  } catch (error) {
    // Not an error result, which would invite the model to repeat an effect that has happened.
    const note = `The tool did run, but its result could not be written as JSON: ${describeError(error).split("\n")[0]}`;
    return result([note], false, maxBytes);
  }
}
