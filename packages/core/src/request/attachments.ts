import { createHash } from "node:crypto";
import type {
  Attachment,
  AttachmentSummary,
  DocumentBlock,
  ImageBlock,
  MediaSource,
} from "@runlease/contract";
import { invalid, MAX_ATTACHMENT_BYTES, messageOf, tooLarge, utf8Text } from "@runlease/contract";

/** The provider takes 5 MiB of base64 for an image, and 32 MB for a whole request. */
const MAX_IMAGE_BYTES = 3.75 * 1024 * 1024;
// By first bytes, in hex.
const IMAGE_SIGNATURES = Object.entries({
  "image/png": /^89504e470d0a1a0a/,
  "image/jpeg": /^ffd8ff/,
  "image/gif": /^47494638/,
  "image/webp": /^52494646.{8}57454250/,
});

/** The provider refuses the whole request when an image's declared type is wrong, as for a JPEG named .png. */
export const imageTypeOf = (bytes: Buffer) =>
  IMAGE_SIGNATURES.find(([, signature]) => signature.test(bytes.toString("hex", 0, 12)))?.[0];

/** What records show of the attachments. Throws if they are past a size limit. */
export function summarizeAttachments(attachments: Attachment[]): AttachmentSummary[] {
  let total = 0;
  return attachments.map(({ data, ...summary }, index) => {
    if (data === undefined) return summary;
    const bytes = Buffer.from(data, "base64");
    total += bytes.length;
    const refuse = (why: string) =>
      tooLarge(`attachments[${index}]: ${why} bytes. Shrink it, or give a url.`);
    if (summary.mediaType.startsWith("image/") && bytes.length > MAX_IMAGE_BYTES) {
      throw refuse(`an image may have at most ${MAX_IMAGE_BYTES}`);
    }
    if (total > MAX_ATTACHMENT_BYTES) throw refuse(`together they may have at most ${MAX_ATTACHMENT_BYTES}`);
    return { ...summary, size: bytes.length, digest: createHash("sha256").update(bytes).digest("hex") };
  });
}

function textOf(base64: string, index: number): string {
  try {
    const text = utf8Text(Buffer.from(base64, "base64"));
    if (text.trim() === "") throw invalid("It is blank.");
    return text;
  } catch (error) {
    throw invalid(`attachments[${index}]: ${messageOf(error)}`);
  }
}

export function attachmentBlock(
  { name, mediaType, data, url = "", citations }: Attachment,
  index: number,
): DocumentBlock | ImageBlock {
  const source = (type: string): MediaSource =>
    data ? { type: "base64", media_type: type, data } : { type: "url", url };
  const described = { title: name, ...(citations && { citations: { enabled: true } }) };
  if (mediaType === "application/pdf") return { type: "document", source: source(mediaType), ...described };
  // The provider knows one kind of text.
  if (mediaType.startsWith("text/"))
    return {
      type: "document",
      source: { type: "text", media_type: "text/plain", data: textOf(data ?? "", index) },
      ...described,
    };
  const head = Buffer.from(data?.slice(0, 16) ?? "", "base64");
  return { type: "image", source: source(imageTypeOf(head) ?? mediaType) };
}
