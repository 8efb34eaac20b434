import { z } from "zod";
import { nameSchema } from "./input.js";
import { isJsonObject } from "./json.js";

const MAX_TAGS = 10;
/** The two marks that filters and `groupBy` put between names. */
export const TAG_NAME = String.raw`[^:,\x00-\x1f\x7f-\x9f]{1,64}`;
const NAME = new RegExp(`^${TAG_NAME}$`, "u");

export type Tags = Record<string, string>;
export type Tag = [name: string, value: string];

function problemOf(tags: unknown): string | undefined {
  if (!isJsonObject(tags)) return 'must be an object, such as {"order": "1234"}';
  const entries = Object.entries(tags);
  if (entries.length > MAX_TAGS) return `must be at most ${MAX_TAGS}`;
  for (const [name, value] of entries) {
    const shown = JSON.stringify(name.slice(0, 70));
    if (!NAME.test(name))
      return `the name ${shown} must have 1 to 64 characters, and no colon, comma or control character`;
    if (!nameSchema.safeParse(value).success)
      return `the value of ${shown} must be a string of 1 to 200 characters, with no control character`;
  }
}

// Not z.record, which would drop a tag named __proto__.
export const tagsSchema = z
  .unknown()
  .superRefine((tags, context) => {
    const message = problemOf(tags);
    if (message) context.addIssue({ code: "custom", message });
  })
  .meta({ type: "object", additionalProperties: { type: "string" } }) as z.ZodType<Tags, Tags>;

const pairSchema = z
  .string()
  .regex(
    new RegExp(String.raw`^${TAG_NAME}:[^\x00-\x1f\x7f-\x9f]{1,200}$`, "u"),
    "must be name:value, such as order:1234",
  );

export const tagFilterSchema = z.union(
  [pairSchema, z.array(pairSchema).max(MAX_TAGS)],
  "must be name:value, such as order:1234, up to 10 times",
);

/** Only the first colon separates. */
export function parseTag(pair: string): Tag {
  const colon = pair.indexOf(":");
  return [pair.slice(0, colon), pair.slice(colon + 1)];
}
