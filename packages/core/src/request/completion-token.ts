import { randomBytes } from "node:crypto";
import { sha256 } from "./request-hash.js";

/** `rlc_`, the shard in two hex digits, and 256 random bits. */
export const newCompletionToken = (shard: number) =>
  `rlc_${shard.toString(16).padStart(2, "0")}${randomBytes(32).toString("hex")}`;

/** The shard that a token names, or undefined if the text is not shaped like one. */
export const shardOfToken = (token: string) =>
  /^rlc_[0-9a-f]{66}$/.test(token) ? Number.parseInt(token.slice(4, 6), 16) : undefined;

/** What the journal and Redis's keys have in a token's place. */
export const tokenDigest = (token: string) => sha256(token).slice(0, 32);

/** A service may echo the token in its answer or its error, and whoever can read the run must not learn it. */
export const withoutToken = <Value>(value: Value, token: string): Value =>
  JSON.parse(JSON.stringify(value).replaceAll(token, "[completionToken]"));
