import type { Json, JsonSchema } from "@runlease/contract";
import { checkLossless, isJsonObject, messageOf, shorten } from "@runlease/contract";

export type Answer = { ok: true; value: Json } | { ok: false; faults: string[] };

const MAX_DEPTH = 100;
const ANNOTATIONS = new Set([
  ...["$schema", "$id", "$comment", "title", "description", "default", "examples"],
  ...["deprecated", "readOnly", "writeOnly"],
]);

const fault = (sentence: string): Answer => ({ ok: false, faults: [sentence] });
export const wantsString = (schema: JsonSchema) => isJsonObject(schema) && schema.type === "string";

/** Whether the model's text is the result as it stands. */
export const isTextSchema = (schema: JsonSchema): boolean =>
  wantsString(schema) && Object.keys(schema).every((key) => key === "type" || ANNOTATIONS.has(key));

function withoutFence(text: string) {
  const opening = /^```(?:[\w-]*[ \t]*\r?\n|json\b)?/.exec(text)?.[0];
  if (opening === undefined || text.length < opening.length + 3 || !text.endsWith("```")) return text;
  const body = text.slice(opening.length, -3);
  return body.includes("\n```") ? text : body.trim();
}

function whyUnstorable(value: Json, depth: number): string | undefined {
  if (typeof value === "number" && !Number.isFinite(value)) return "A number is too large to represent.";
  if (typeof value !== "object" || value === null) return undefined;
  if (depth >= MAX_DEPTH) return `The answer is nested more than ${MAX_DEPTH} levels deep.`;
  for (const child of Object.values(value)) {
    const problem = whyUnstorable(child, depth + 1);
    if (problem) return problem;
  }
  return undefined;
}

/** Reads an answer without validating it. Records derive their result with this, so its values must never change. */
export function parseAnswer(text: string, schema: JsonSchema): Answer {
  if (isTextSchema(schema)) return { ok: true, value: text };
  const body = withoutFence(text.trim());
  let value: Json;
  try {
    value = JSON.parse(body);
  } catch (error) {
    if (wantsString(schema)) return { ok: true, value: body };
    return fault(
      `The answer is not JSON (${shorten(messageOf(error), 200)}). Send one JSON value and no other text.`,
    );
  }
  if (wantsString(schema) && typeof value !== "string") return { ok: true, value: body };
  const problem = whyUnstorable(value, 0);
  return problem ? fault(problem) : { ok: true, value };
}

/** Reads a new answer, which must also lose nothing by being read. Its schema is still to judge it. */
export function checkAnswer(text: string, schema: JsonSchema): Answer {
  if (text.trim() === "") return fault("The answer is empty.");
  const answer = parseAnswer(text, schema);
  if (!answer.ok || isTextSchema(schema)) return answer;
  try {
    if (typeof answer.value !== "string") checkLossless(withoutFence(text.trim()));
  } catch (error) {
    return fault(messageOf(error));
  }
  return answer;
}
