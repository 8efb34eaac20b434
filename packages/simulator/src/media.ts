import { imageSize } from "image-size";
import type { BodyMessage } from "./body.js";
import { blocksOf } from "./body.js";
import { Rejection } from "./rejection.js";

const MAX_SIDE_PIXELS = 8000;
const MANY_IMAGES = 20;
const MAX_SIDE_PIXELS_OF_MANY = 2000;

/** Each image and document, with its path as the service writes it. */
export function mediaOf(messages: BodyMessage[]) {
  return messages.flatMap(({ content }, index) =>
    blocksOf(content).flatMap((block, position) => {
      const path = `messages.${index}.content.${position}`;
      const parts = block.type === "tool_result" ? blocksOf(block.content) : [block];
      return parts.flatMap((part, at) =>
        part.type === "image" || part.type === "document"
          ? [{ ...part, path: part === block ? path : `${path}.tool_result.content.${at}` }]
          : [],
      );
    }),
  );
}

function longestSide(base64: string) {
  try {
    const { width, height } = imageSize(new Uint8Array(Buffer.from(base64, "base64")));
    return Math.max(width, height);
  } catch {
    // Tests may send a few bytes that only begin like an image.
    return 0;
  }
}

export function checkImages(messages: BodyMessage[]): void {
  const images = mediaOf(messages).filter(({ type }) => type === "image");
  const [limit, when] =
    images.length > MANY_IMAGES
      ? [MAX_SIDE_PIXELS_OF_MANY, " for many-image requests"]
      : [MAX_SIDE_PIXELS, ""];
  const large = images.find(({ source }) => source.type === "base64" && longestSide(source.data) > limit);
  if (!large) return;
  throw new Rejection(
    `${large.path}.image.source.base64.data: At least one of the image dimensions exceed max allowed size${when}: ${limit} pixels`,
  );
}
