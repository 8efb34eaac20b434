import { z } from "zod";
import { joinLabels, type Label, labelSchema } from "../policy/confidentiality.js";
import { schemaProblem } from "../policy/schema-check.js";
import { toJsonSchema } from "../policy/zod-schema.js";
import { attachmentSchema, attachmentSummarySchema, MAX_ATTACHMENTS } from "./attachments.js";
import { invalid, RunleaseError } from "./errors.js";
import { anyJson, jsonObject, nameSchema, parseInput, poolSchema, textSchema, timeSchema } from "./input.js";
import { isJsonObject, type JsonSchema } from "./json.js";
import { limitsSchema } from "./limits.js";

/** As JSON, without the attachments. */
export const MAX_REQUEST_BYTES = 4 * 1024 * 1024;
export const PRIORITIES = ["high", "normal", "low"] as const;
export type Priority = (typeof PRIORITIES)[number];

const resultSchemaSchema = z.unknown().superRefine((schema, context) => {
  const problem = schemaProblem(schema);
  if (problem) context.addIssue({ code: "custom", message: problem });
}) as z.ZodType<JsonSchema, unknown>;

/** The fields that make two requests the same work. */
export const hashedFields = {
  task: textSchema.describe("What the agent is to do."),
  inputs: jsonObject.default(() => ({})).describe("Data for the task, shown to the model as JSON."),
  resultSchema: resultSchemaSchema.default(() => ({ type: "string" })).describe("The result's JSON Schema."),
  tools: z
    .array(z.string().regex(/^[\w-]{1,64}$/, "a tool name has 1 to 64 letters, digits, _ or -"))
    .max(256)
    .optional()
    .describe("The tools allowed. Absent means the worker's defaults, and [] means none."),
  attachments: z.array(attachmentSchema).max(MAX_ATTACHMENTS).optional(),
  space: nameSchema.default("default").describe("The tenant."),
  piece: nameSchema.default("default").describe("The calling component."),
  userId: nameSchema.optional(),
  context: jsonObject.optional().describe("Given to tools, and never to the model."),
  model: nameSchema.optional(),
  system: textSchema.optional().describe("Replaces the worker's system prompt."),
  effort: z.enum(["low", "medium", "high", "xhigh", "max"]).optional(),
  sessionId: nameSchema.optional().describe("The conversation that this run continues."),
  maxConfidentiality: labelSchema.optional(),
  inputLabels: z.record(z.string(), labelSchema).optional(),
  dedupeKey: z.string().max(1024).optional().describe("Makes otherwise equal requests distinct."),
};

export const requestSchema = z.strictObject(
  {
    ...hashedFields,
    limits: limitsSchema.optional(),
    deadline: timeSchema.optional().describe("The run fails with LIMIT_REACHED at this time."),
    priority: z.enum(PRIORITIES).optional(),
    pool: poolSchema.optional(),
    group: nameSchema.optional(),
    callbackUrl: z
      .url({ protocol: /^https?$/ })
      .max(2048)
      .optional(),
    metadata: anyJson.optional().describe("The caller's own, echoed in records and callbacks."),
    reuse: z.enum(["any", "completed", "live"]).optional(),
  },
  {
    error: (issue) =>
      issue.code === "invalid_type" ? 'A request is a JSON object, such as {"task": "…"}.' : undefined,
  },
);

/** A request as it is stored and shown: defaults filled in, and attachments without their data. */
export const acceptedRequestSchema = requestSchema.extend({
  attachments: z.array(attachmentSummarySchema).optional(),
});

export type RunRequest = z.input<typeof requestSchema>;
export type ValidRequest = z.output<typeof requestSchema>;
export type AcceptedRequest = z.output<typeof acceptedRequestSchema>;

export function parseRequest(input: unknown): ValidRequest {
  const plain = isJsonObject(input) ? { ...input, resultSchema: toJsonSchema(input.resultSchema) } : input;
  const request = parseInput(requestSchema, plain);
  const bytes = Buffer.byteLength(JSON.stringify({ ...request, attachments: undefined }));
  if (bytes > MAX_REQUEST_BYTES) {
    const message = `The request has ${bytes} bytes without its attachments, and the limit is ${MAX_REQUEST_BYTES}. Let a tool fetch large data.`;
    throw new RunleaseError("INVALID_INPUT", message, { status: 413 });
  }
  const stray = Object.keys(request.inputLabels ?? {}).find((name) => !Object.hasOwn(request.inputs, name));
  if (stray !== undefined) {
    throw invalid(`inputLabels: there is no input named ${JSON.stringify(stray)}. Correct or remove it.`);
  }
  return request;
}

/** In a conversation a second "yes" is new work, unless the caller's key says that it is a resend. */
export const reuseOf = ({ reuse, sessionId, dedupeKey }: AcceptedRequest) =>
  reuse ?? (sessionId !== undefined && dedupeKey === undefined ? "live" : "any");

/** The request's labelled data, each with the name that an error calls it by. */
export function labelledParts({ inputLabels = {}, attachments = [] }: AcceptedRequest): [string, Label][] {
  return [
    ...Object.entries(inputLabels).map(([name, label]): [string, Label] => [`input "${name}"`, label]),
    ...attachments.map(({ name, label = [] }): [string, Label] => [`attachment "${name}"`, label]),
  ];
}

export const requestLabel = (request: AcceptedRequest) =>
  joinLabels(...labelledParts(request).map(([, label]) => label));
