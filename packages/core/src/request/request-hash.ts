import { createHash } from "node:crypto";
import type { ValidRequest } from "@runlease/contract";
import { canonicalJson, hashedFields } from "@runlease/contract";

export const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

/** Without what stands in for the agent's own, so that a resend finds its run whatever has been deployed since. */
const asSent = (request: ValidRequest) => ({
  ...request,
  task: request.task || undefined,
  resultSchema: undefined,
});

export function requestHash(request: ValidRequest): string {
  const hashed = Object.entries(
    request.agent === undefined ? { ...request, tools: request.tools?.toSorted() } : asSent(request),
  ).filter(([name, value]) => name in hashedFields && value !== undefined);
  return sha256(canonicalJson(Object.fromEntries(hashed)));
}
