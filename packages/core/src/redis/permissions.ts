import { RunleaseError } from "@runlease/contract";

/** What the scripts send, and what BullMQ's send. A test holds this to their sources. */
const SCRIPTED = `DEL EXISTS EXPIRE GET GETRANGE HDEL HEXISTS HGET HGETALL HINCRBY HKEYS HMGET HMSET HSET HSETNX HVALS INCR INFO
LINDEX LLEN LPOP LPOS LPUSH LRANGE LREM LTRIM PERSIST PEXPIRE PTTL PUBLISH RENAME RPOPLPUSH RPUSH SADD SCAN SCARD SET SETRANGE SISMEMBER SMEMBERS SPOP SRANDMEMBER
SREM STRLEN TIME UNLINK XADD XTRIM ZADD ZCARD ZCOUNT ZPOPMIN ZRANGE ZRANGEBYLEX ZRANGEBYSCORE ZREM ZREMRANGEBYRANK
ZREMRANGEBYSCORE ZREVRANGE ZREVRANGEBYSCORE ZSCORE`;

export const NEEDED_COMMANDS = [...SCRIPTED.split(/\s+/), "BZPOPMIN", "HLEN", "SUBSCRIBE"];

/** Redis does not undo a script that fails, so one that could be refused half-way is never begun. */
export function deniedError(denied: string[], prefix: string): RunleaseError {
  const what = denied.map((name) =>
    name === "PUBLISH" || name === "SUBSCRIBE" ? `${name} on the channels ${prefix}:*` : name,
  );
  return new RunleaseError(
    "FORBIDDEN",
    `The Redis user may not run ${what.join(", ")}. Allow it with: ACL SETUSER <user> ~${prefix}:* &${prefix}:* +@all -@dangerous +info`,
  );
}
