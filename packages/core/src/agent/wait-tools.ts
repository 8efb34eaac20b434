import type { Json, JsonSchema, ToolDefinition } from "@runlease/contract";
import { anyJson, invalid, parseInput, TEN_YEARS_MS, textSchema, timeSchema } from "@runlease/contract";
import { z } from "zod";
import { checkResultSchema } from "../request/parse-request.js";
import { readArguments } from "../schema/arguments.js";

export const ASK_USER: ToolDefinition = {
  name: "ask_user",
  description:
    "Asks the person that you are working for a question, and returns their answer. That can take hours, so ask for all that you need at once.",
  input_schema: {
    type: "object",
    properties: {
      question: { type: "string", description: "As the person is to read it." },
      schema: {
        type: "object",
        description: "A JSON Schema that the answer must fit. Without one, it is free.",
      },
    },
    required: ["question"],
    additionalProperties: false,
  },
};

export const SLEEP: ToolDefinition = {
  name: "sleep",
  description:
    "Waits, at no cost, and then returns the time. Give either seconds or until. With 0 seconds it only tells the time.",
  input_schema: {
    type: "object",
    properties: {
      seconds: { type: "number", description: "How long to wait." },
      until: { type: "string", description: "An ISO 8601 time with a zone, such as 2030-01-31T09:00:00Z." },
    },
    additionalProperties: false,
  },
};

export const WAIT_TOOLS = new Map([ASK_USER, SLEEP].map((tool) => [tool.name, tool]));

const questionSchema = z.strictObject({ question: textSchema, schema: anyJson.optional() });

const sleepSchema = z
  .strictObject({ seconds: z.number().min(0).optional(), until: timeSchema.optional() })
  .refine(
    ({ seconds, until }) => (seconds === undefined) !== (until === undefined),
    "give either seconds or until",
  );

/** Throws if the model's arguments are invalid. */
export function questionOf(args: Json): { question: string; schema?: JsonSchema } {
  const { question, schema } = parseInput(questionSchema, readArguments(ASK_USER.input_schema, args));
  if (schema !== undefined) checkResultSchema(schema as JsonSchema, "schema");
  return { question, schema: schema as JsonSchema | undefined };
}

/** Throws if the model's arguments are invalid. */
export function wakingTimeMs(args: Json, nowMs: number): number {
  const { seconds = 0, until } = parseInput(sleepSchema, readArguments(SLEEP.input_schema, args));
  const untilMs = until === undefined ? nowMs + Math.ceil(seconds * 1000) : Date.parse(until);
  if (untilMs > nowMs + TEN_YEARS_MS) throw invalid("a sleep can last at most ten years");
  return untilMs;
}
