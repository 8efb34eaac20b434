import type { Completed, Json } from "@runlease/contract";
import {
  canonicalJson,
  completionSchema,
  invalid,
  MAX_SMALL_BODY_BYTES,
  parseInput,
  RunleaseError,
  withinSize,
} from "@runlease/contract";
import type { StoredCompletion } from "../../agent/ports.js";
import { isLiveRun } from "../../engine/runs/read-runs.js";
import { outcomePlace, tokenPlace } from "../../engine/state/stored-run.js";
import { Content } from "../../redis/content.js";
import { CONTENT_INDEX, shaped, TEXT } from "../../redis/field-types.js";
import { defineScript } from "../../redis/script.js";
import type { Store } from "../../redis/store.js";
import {
  newCompletionToken,
  shardOfToken,
  tokenDigest,
  withoutToken,
} from "../../request/completion-token.js";
import { sha256 } from "../../request/request-hash.js";
import completeLua from "./complete.lua";

const keep = defineScript(completeLua, {
  args: { digest: TEXT, sum: TEXT, outcome: CONTENT_INDEX },
  reply: shaped<"completed" | "repeated" | keyof typeof CONFLICTS | null>(),
});

const CONFLICTS = {
  different: "This call has been given another outcome already, which stands.",
  late: "This call no longer takes an outcome: it has timed out, failed to start, or been decided by a person.",
  ended: "The run of this call has ended. If it is retried, the same token works again.",
};

/** It does not repeat the token, which is a credential. */
const unknownToken = () =>
  new RunleaseError(
    "NOT_FOUND",
    "token: no deferred call has this token. It may be mistyped, or its run may have been erased.",
  );

/** `runRef` is the run that asks. A token that is still another's, as after a retry by an older release, counts as missed. */
export async function readCompletion(
  store: Store,
  shard: number,
  digest: string,
  runRef: string,
): Promise<StoredCompletion | undefined> {
  const { codec } = store;
  const { run, expiresAt, outcome, missed } = await store.command(shard, (redis) =>
    redis.hgetall(store.key(shard, `completion:${digest}`)),
  );
  if (!run) return undefined;
  return {
    expiresAtMs: expiresAt ? Number(expiresAt) : undefined,
    outcome: outcome ? codec.decode(outcome, outcomePlace(digest)) : undefined,
    isMissed: Boolean(missed) || run !== runRef,
  };
}

async function storedToken(store: Store, shard: number, digest: string): Promise<string | undefined> {
  const sealed = await store.command(shard, (redis) =>
    redis.hget(store.key(shard, `completion:${digest}`), "token"),
  );
  return sealed === null ? undefined : store.codec.decode<string>(sealed, tokenPlace(digest));
}

export async function tokenFor(store: Store, shard: number, idempotencyKey: string): Promise<string> {
  const digest = await digestFor(store, shard, idempotencyKey);
  return (digest && (await storedToken(store, shard, digest))) || newCompletionToken(shard);
}

/** The live run that has the token of this key, if any. */
export async function awaitedBy(store: Store, shard: number, idempotencyKey: string) {
  const digest = await digestFor(store, shard, idempotencyKey);
  if (!digest) return undefined;
  const key = store.key(shard, `completion:${digest}`);
  const [id, isClosed] = await store.command(shard, (redis) => redis.hmget(key, "run", "closed"));
  return id && !isClosed && (await isLiveRun(store, id)) ? id : undefined;
}

const digestFor = (store: Store, shard: number, idempotencyKey: string) =>
  store.command(shard, (redis) => redis.get(store.key(shard, `completion-for:${idempotencyKey}`)));

function outcomeOf({
  result,
  error,
}: {
  result?: Json;
  error?: Json;
}): NonNullable<StoredCompletion["outcome"]> {
  if (error === undefined || error === null) {
    if (result !== undefined) return { result };
    throw invalid("result: give either result, with what the tool returns, or error, with why it failed.");
  }
  if (result === undefined || result === null) return { error };
  throw invalid("error: give either result or error, and not both.");
}

export async function complete(store: Store, input: unknown): Promise<Completed> {
  const { token, ...given } = parseInput(
    completionSchema,
    withinSize(input, MAX_SMALL_BODY_BYTES, "The completion"),
  );
  const outcome = outcomeOf(given);
  const shard = shardOfToken(token);
  if (shard === undefined || shard >= (await store.open())) throw unknownToken();
  const digest = tokenDigest(token);
  // Reading first keeps a stranger's body out of Redis, and shows that this process has the run's key.
  if ((await storedToken(store, shard, digest)) !== token) throw unknownToken();

  const content = new Content();
  const args = {
    digest,
    // With the token in it, the sum tells nothing of the outcome.
    sum: sha256(token + canonicalJson(outcome)),
    outcome: content.add(store.codec.encode(withoutToken(outcome, token), outcomePlace(digest))),
  };
  const status = await store.run(shard, keep, args, content);
  if (!status) throw unknownToken();
  if (status === "completed" || status === "repeated") return { isRepeat: status === "repeated" };
  throw new RunleaseError("CONFLICT", CONFLICTS[status]);
}
