import { MAX_TIMER_MS } from "@runlease/core/agent";
import { z } from "zod";

export const durationMs = z.int("must be a whole number of milliseconds").min(1).max(MAX_TIMER_MS);

/** An object whose answer to an unknown key lists the known ones, since it is most often a misspelling. */
export const fields = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `unknown field "${issue.keys.join('", "')}"; the fields are ${Object.keys(shape).join(", ")}`
        : undefined,
  });

export const nonBlank = z.string().regex(/\S/, "must not be blank; leave it out instead");
