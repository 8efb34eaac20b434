import type { Block, Message } from "@runlease/contract";
import { isJsonObject } from "@runlease/contract";
import { sha256 } from "../request/request-hash.js";

export const isMedia = ({ type }: Block) => type === "image" || type === "document";

/** The provider fetches such a file itself, on every call. */
export const isLinked = (block: Block) =>
  isMedia(block) && isJsonObject(block.source) && block.source.type === "url";

const partsOf = (block: Block) =>
  block.type === "tool_result" && Array.isArray(block.content) ? (block.content as Block[]) : undefined;

/** The images and documents among these blocks, those in tools' results included. */
export const mediaIn = (blocks: Block[]) =>
  blocks.flatMap((block) => partsOf(block) ?? block).filter(isMedia);

export function replaceMedia<Kind extends Message>(message: Kind, replace: (media: Block) => Block): Kind {
  const visit = (block: Block): Block => {
    const parts = partsOf(block);
    return parts ? { ...block, content: parts.map(visit) } : isMedia(block) ? replace(block) : block;
  };
  return { ...message, content: message.content.map(visit) };
}

const digests = new WeakMap<Block, string>();

export function mediaDigest(media: Block): string {
  const digest = digests.get(media) ?? sha256(JSON.stringify(media.source ?? null)).slice(0, 16);
  digests.set(media, digest);
  return digest;
}
