import type { Finding } from "@runlease/contract";
import { counted, messageOf, ok, warning } from "@runlease/contract";
import { listRunRefs } from "@runlease/core/engine";
import type { ConnectionOptions, Store } from "@runlease/core/redis";
import { connect } from "@runlease/core/redis";

/** A piece of content, a script's text and their arguments, with room to spare. */
const LARGEST_COMMAND_BYTES = 512 * 1024;
const PROBE_MS = 3000;
const TOLERATED_SKEW_MS = 5000;
const RUNS_SAMPLED = 100;

/** Managed services limit the size of a request, and some answer a larger one by hanging up. */
export async function requestSizeFinding(settings: ConnectionOptions, key: string): Promise<Finding> {
  // A connection of its own, which does not resend, since a refusal may cost it.
  const redisOptions = {
    ...settings.redisOptions,
    maxRetriesPerRequest: 0,
    autoResendUnfulfilledCommands: false,
    commandTimeout: PROBE_MS,
  };
  const connection = connect({ ...settings, redisOptions });
  const kib = LARGEST_COMMAND_BYTES / 1024;
  connection.on("error", () => connection.disconnect());
  try {
    await connection.sismember(key, Buffer.alloc(LARGEST_COMMAND_BYTES));
    return ok("size", `It takes a command of ${kib} KiB.`);
  } catch (error) {
    const fix = `Raise its limit on a request to ${kib} KiB or more. Until then, large inputs and results fail.`;
    return warning("size", `It did not take a command of ${kib} KiB: ${messageOf(error)}`, fix);
  } finally {
    connection.disconnect();
  }
}

export function clockFindings({ agreement }: Store): Finding[] {
  const skewMs = Date.now() - agreement.nowMs;
  if (Math.abs(skewMs) < TOLERATED_SKEW_MS) return [];
  const message = `Redis's clock is ${Math.round(Math.abs(skewMs) / 1000)} s ${skewMs > 0 ? "behind" : "ahead of"} this machine's.`;
  return [
    warning("clock", message, "Deadlines, schedules and signatures go by Redis's. Set whichever is wrong."),
  ];
}

/** By the newest runs themselves, since a client of an older release says nothing of its keys. */
export async function encryptionFindings(store: Store): Promise<Finding[]> {
  const { agreement, codec } = store;
  if (!codec.keyId && !agreement.lacksKeys) return [];
  const { refs } = await listRunRefs(store, {}, { limit: RUNS_SAMPLED });
  const isInClear = async ({ runRef }: { runRef: string }) => {
    const shard = await store.shardOfRun(runRef);
    const [state, encrypted] = await store.command(shard, (redis) =>
      redis.hmget(store.key(shard, `run:${runRef}`), "state", "encrypted"),
    );
    return state && !encrypted ? runRef : [];
  };
  const clear = (await Promise.all(refs.map(isInClear))).flat();
  const { requiresEncryption } = agreement;
  if (clear.length === 0)
    return [
      ok(
        "encryption",
        requiresEncryption ? "It is required." : "The newest runs are encrypted. It is not required.",
      ),
    ];
  const message = `${clear.length} of the newest ${counted(refs.length, "run")} are stored in the clear, such as ${clear[0]}.`;
  const fix = requiresEncryption
    ? "Unless they are from before it was required, a process of an older release has no keys. Give it RUNLEASE_ENCRYPTION_KEYS."
    : "Give every process RUNLEASE_ENCRYPTION_KEYS, library clients too, and set RUNLEASE_REQUIRE_ENCRYPTION=true.";
  return [warning("encryption", message, fix)];
}
