import type { ImageBlock } from "@runlease/contract";
import { imageTypeOf } from "@runlease/core/agent";
import { imageSize } from "image-size";

const MAX_IMAGE_CHARS = 5_000_000;
const MAX_TOTAL_CHARS = 10_000_000;
const MAX_IMAGES = 20;
const MAX_SIDE_PIXELS = 8000;

function sidesOf(bytes: Buffer) {
  try {
    // A copy, since the library reads past the end of a short Buffer into the pool that it shares.
    return imageSize(new Uint8Array(bytes));
  } catch {
    // The provider judges an image that we cannot measure, and the run goes on without it if need be.
    return { width: 0, height: 0 };
  }
}

const omitted = (reason: string) => `[An image was left out: ${reason}.]`;

/** Admits the images of one result in turn. Each gives a block, or a note to stand in its place. */
export function imageAdmitter() {
  let count = 0;
  let totalChars = 0;
  return (given: unknown): ImageBlock | string => {
    if (typeof given !== "string" && !(given instanceof Uint8Array)) {
      return omitted("it must be given as base64 or bytes");
    }
    const bytes =
      typeof given === "string"
        ? Buffer.from(given.replace(/^data:[^,]*,/, ""), "base64")
        : Buffer.from(given);
    const mediaType = imageTypeOf(bytes);
    if (!mediaType) return omitted("it is not a PNG, JPEG, GIF or WebP");
    const { width, height } = sidesOf(bytes);
    if (Math.max(width, height) > MAX_SIDE_PIXELS) {
      return omitted(`it has ${width}×${height} pixels, and the limit is ${MAX_SIDE_PIXELS} a side`);
    }
    const chars = Math.ceil(bytes.length / 3) * 4;
    if (chars > MAX_IMAGE_CHARS)
      return omitted(`its ${chars} bytes of base64 exceed the limit of ${MAX_IMAGE_CHARS}`);
    if (count >= MAX_IMAGES || totalChars + chars > MAX_TOTAL_CHARS) {
      return omitted(`one result holds at most ${MAX_IMAGES} images and ${MAX_TOTAL_CHARS} bytes of base64`);
    }
    count += 1;
    totalChars += chars;
    return {
      type: "image",
      source: { type: "base64", media_type: mediaType, data: bytes.toString("base64") },
    };
  };
}
