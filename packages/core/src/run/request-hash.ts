import { createHash } from "node:crypto";
import canonicalize from "canonicalize";
import { hashedFields, type ValidRequest } from "./request.js";

export const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

/** The RFC 8785 form. */
export const canonicalJson = (value: unknown) => canonicalize(value) ?? "null";

export function requestHash(request: ValidRequest): string {
  const hashed = Object.entries({ ...request, tools: request.tools?.toSorted() }).filter(
    ([name, value]) => name in hashedFields && value !== undefined,
  );
  return sha256(canonicalJson(Object.fromEntries(hashed)));
}
