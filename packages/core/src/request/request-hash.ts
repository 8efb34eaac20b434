import { createHash } from "node:crypto";
import type { ValidRequest } from "@runlease/contract";
import { canonicalJson, hashedFields } from "@runlease/contract";

export const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

export function requestHash(request: ValidRequest): string {
  const hashed = Object.entries({ ...request, tools: request.tools?.toSorted() }).filter(
    ([name, value]) => name in hashedFields && value !== undefined,
  );
  return sha256(canonicalJson(Object.fromEntries(hashed)));
}
