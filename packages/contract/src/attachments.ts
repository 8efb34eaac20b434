import { z } from "zod";
import { nameSchema } from "./input.js";
import { labelSchema } from "./label.js";

const MEDIA_TYPES = [
  ...(["application/pdf", "image/png", "image/jpeg", "image/gif", "image/webp"] as const),
  ...(["text/plain", "text/csv", "text/markdown"] as const),
] as const;
export type MediaType = (typeof MEDIA_TYPES)[number];

export const MAX_ATTACHMENTS = 20;
export const MAX_ATTACHMENT_BYTES = 16 * 1024 * 1024;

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
  citations: z
    .boolean()
    .optional()
    .describe("The model cites passages of it, and of the run's other documents."),
};

/** Only the one standard spelling of any bytes passes, so that equal files have equal hashes. */
const isBase64 = (text: string) =>
  text.length % 4 === 0 &&
  !/[^A-Za-z0-9+/]/.test(text.slice(0, -4)) &&
  /^[A-Za-z0-9+/]([AQgw]==|[A-Za-z0-9+/][AEIMQUYcgkosw048]=|[A-Za-z0-9+/]{3})$/.test(text.slice(-4));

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
  .refine(({ data, url }) => (data === undefined) !== (url === undefined), "give either data or url")
  .refine(({ url, mediaType }) => !url || !mediaType.startsWith("text/"), {
    path: ["url"],
    message: "the provider fetches only PDFs and images. Send a text file as data",
  })
  .refine(({ citations, mediaType }) => !citations || !mediaType.startsWith("image/"), {
    path: ["citations"],
    message: "an image cannot be cited. Remove this",
  });

export const attachmentSummarySchema = z.object({
  ...described,
  size: z.int().optional().describe("In bytes."),
  digest: z.string().optional().describe("The SHA-256 of the bytes, in hex."),
});

export type Attachment = z.infer<typeof attachmentSchema>;
export type AttachmentSummary = z.infer<typeof attachmentSummarySchema>;
