import { randomBytes } from "node:crypto";
import type { Joining } from "../../agent/batch-lane.js";
import type { Codec } from "../../redis/codec.js";
import type { Content } from "../../redis/content.js";
import { shaped } from "../../redis/field-types.js";
import { sharedValue } from "../state/shared-parts.js";
import { batchBodyPlace } from "../state/stored-run.js";

/** What a request takes in a batch beside its own two parts. */
const ENVELOPE_BYTES = 100;

/** What joining.lua is given. Its `id` is the reservation's, and the request's at the provider. */
export function joiningArgs(
  codec: Codec,
  content: Content,
  space: string,
  { request, call, settings, isRedisFull }: Joining,
) {
  const id = `rl_${randomBytes(16).toString("hex")}`;
  const { digest, encoded, json } = sharedValue(codec, space, request.shared);
  const ownBytes = Buffer.byteLength(JSON.stringify(request.own));
  return {
    ...{ id, call, settings, isRedisFull, ownBytes, betas: request.betas },
    prefix: { digest, content: content.add(encoded) },
    body: content.add(codec.encode(request.own, batchBodyPlace(id))),
    bytes: Buffer.byteLength(json) + ownBytes + ENVELOPE_BYTES,
  };
}

export const JOINING = shaped<ReturnType<typeof joiningArgs>>(
  ...([
    "id",
    "call",
    "betas",
    "prefix",
    "digest",
    "content",
    "body",
    "bytes",
    "ownBytes",
    "isRedisFull",
  ] as const),
  ...(["settings", "gatherMs", "liveBeforeDeadlineMs", "maxRequests", "maxBytes"] as const),
);
