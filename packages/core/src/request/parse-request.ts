import type { AcceptedRequest, JsonObject, JsonSchema, Label, ValidRequest } from "@runlease/contract";
import {
  AGENTS_OWN,
  agentRequestSchema,
  invalid,
  isJsonObject,
  leastBytes,
  MAX_BODY_BYTES,
  MAX_REQUEST_BYTES,
  parseInput,
  requestSchema,
  requestTooLarge,
  tooLarge,
  withinSize,
} from "@runlease/contract";
import { joinLabels } from "../confidentiality/labels.js";
import { schemaProblem } from "../schema/schema-check.js";
import { toJsonSchema } from "../schema/zod-schema.js";

export function checkResultSchema(schema: JsonSchema, field: string): void {
  const problem = schemaProblem(schema);
  if (problem) throw invalid(`${field}: ${problem}`);
}

function checkSize(request: unknown) {
  if (leastBytes(request, MAX_REQUEST_BYTES) <= MAX_REQUEST_BYTES) return;
  const { attachments, ...rest } = isJsonObject(request) ? request : { attachments: undefined, request };
  if (leastBytes(rest, MAX_REQUEST_BYTES) > MAX_REQUEST_BYTES) throw requestTooLarge();
  withinSize(attachments, MAX_BODY_BYTES, "attachments: their base64");
}

/** An agent from `defineAgent` stands for its name. `field` is where the request is, for an error. */
export function plainRequest(input: JsonObject, field = ""): object {
  const { agent } = input;
  if (agent === undefined) {
    if (input.agentVersion !== undefined)
      throw invalid(`${field}agentVersion: goes only with agent. Add that, or remove this.`);
    return { ...input, resultSchema: toJsonSchema(input.resultSchema) };
  }
  const own = Object.keys(AGENTS_OWN).find((name) => input[name] !== undefined);
  if (own)
    throw invalid(`${field}${own}: an agent has its own. Remove this, or change the agent's definition.`);
  return { ...input, agent: isJsonObject(agent) ? (agent.name ?? null) : agent };
}

/** A request to an agent has an empty task, if it brings none, and any result schema, until `withAgent` fills them in. */
export function parseRequest(input: unknown): ValidRequest {
  const plain = isJsonObject(input) ? plainRequest(input) : input;
  checkSize(plain);
  const request =
    Object(plain).agent === undefined
      ? parseInput(requestSchema, plain)
      : { task: "", resultSchema: true, ...parseInput(agentRequestSchema, plain) };
  checkResultSchema(request.resultSchema, "resultSchema");
  const { startAt, deadline } = request;
  if (startAt && deadline && Date.parse(startAt) >= Date.parse(deadline)) {
    throw invalid("startAt: is not before the deadline, so the run could never start. Change one of them.");
  }
  const bytes = Buffer.byteLength(
    JSON.stringify(request.attachments ? { ...request, attachments: undefined } : request),
  );
  if (bytes > MAX_REQUEST_BYTES) {
    const message = `The request has ${bytes} bytes without its attachments, and the limit is ${MAX_REQUEST_BYTES}. Let a tool fetch large data.`;
    throw tooLarge(message);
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
