import { createHash } from "node:crypto";
import { z } from "zod";
import type { DocumentBlock, ImageBlock, MediaSource } from "../journal/messages.js";
import { labelSchema } from "../policy/confidentiality.js";
import { RunleaseError } from "./errors.js";
import { nameSchema } from "./input.js";

const MEDIA_TYPES = ["application/pdf", "image/png", "image/jpeg", "image/gif", "image/webp"] as const;
export type MediaType = (typeof MEDIA_TYPES)[number];

export const MAX_ATTACHMENTS = 20;
/** The provider takes 5 MiB of base64 for an image, and 32 MB for a whole request. */
const MAX_IMAGE_BYTES = 3.75 * 1024 * 1024;
export const MAX_ATTACHMENT_BYTES = 16 * 1024 * 1024;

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

const described = {
  name: nameSchema,
  mediaType: z.enum(MEDIA_TYPES, {
    error: ({ input }) => `${JSON.stringify(input)} is not supported. Use one of ${MEDIA_TYPES.join(", ")}`,
  }),
  url: z
    .url({ protocol: /^https?$/ })
    .max(4096)
    .optional(),
  label: labelSchema.optional(),
};

const isBase64 = (text: string) => text !== "" && Buffer.from(text, "base64").toString("base64") === text;

export const attachmentSchema = z
  .strictObject({
    ...described,
    data: z
      .string()
      // The base64 command wraps its lines.
      .overwrite((text) => text.replace(/\s+/g, ""))
      .refine(isBase64, "must be the file's bytes in standard base64, without a data: prefix")
      .optional(),
  })
  .refine(({ data, url }) => (data === undefined) !== (url === undefined), "give either data or url");

export const attachmentSummarySchema = z.object({
  ...described,
  size: z.number().optional().describe("In bytes."),
  digest: z.string().optional().describe("The SHA-256 of the bytes, in hex."),
});

export type Attachment = z.infer<typeof attachmentSchema>;
export type AttachmentSummary = z.infer<typeof attachmentSummarySchema>;

/** What records show of the attachments. Throws if they are past a size limit. */
export function summarizeAttachments(attachments: Attachment[]): AttachmentSummary[] {
  let total = 0;
  return attachments.map(({ data, ...summary }, index) => {
    if (data === undefined) return summary;
    const bytes = Buffer.from(data, "base64");
    total += bytes.length;
    const tooLarge = (why: string) =>
      new RunleaseError("INVALID_INPUT", `attachments[${index}]: ${why} bytes. Shrink it, or give a url.`, {
        status: 413,
      });
    if (summary.mediaType !== "application/pdf" && bytes.length > MAX_IMAGE_BYTES) {
      throw tooLarge(`an image may have at most ${MAX_IMAGE_BYTES}`);
    }
    if (total > MAX_ATTACHMENT_BYTES)
      throw tooLarge(`together they may have at most ${MAX_ATTACHMENT_BYTES}`);
    return { ...summary, size: bytes.length, digest: createHash("sha256").update(bytes).digest("hex") };
  });
}

export function attachmentBlock({ name, mediaType, data, url = "" }: Attachment): DocumentBlock | ImageBlock {
  const source = (type: string): MediaSource =>
    data ? { type: "base64", media_type: type, data } : { type: "url", url };
  if (mediaType === "application/pdf") return { type: "document", source: source(mediaType), title: name };
  const head = Buffer.from(data?.slice(0, 16) ?? "", "base64");
  return { type: "image", source: source(imageTypeOf(head) ?? mediaType) };
}
