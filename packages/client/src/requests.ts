import type { JsonObject } from "@runlease/contract";
import { isJsonObject, RunleaseError, standardToJsonSchema, toPlainJson } from "@runlease/contract";

/** An agent from `defineAgent` is sent as its name, and a zod or other Standard Schema as its JSON Schema. */
export function plainRequest(request: unknown): unknown {
  if (!isJsonObject(request)) return request;
  const { agent, resultSchema } = request;
  return {
    ...request,
    agent: isJsonObject(agent) ? (agent.name ?? null) : agent,
    resultSchema: standardToJsonSchema(resultSchema),
  };
}

/** An item of a bulk call, or the error that is its answer. */
export function plainItem(request: unknown) {
  try {
    return toPlainJson(plainRequest(request));
  } catch (error) {
    if (error instanceof RunleaseError) return error;
    throw error;
  }
}

/** Whether a resend finds the first one's run, also once that has finished. */
export function isDeduplicated(request: unknown): boolean {
  const { reuse, sessionId, dedupeKey }: JsonObject = Object(request);
  return reuse === undefined ? sessionId === undefined || dedupeKey !== undefined : reuse === "any";
}
