import type { Finding } from "@runlease/contract";
import { ok, serious, warning } from "@runlease/contract";
import type { ServerInfo } from "@runlease/core/redis";
import { FULL_AT, memoryShare } from "@runlease/core/redis";

const NEARLY_FULL_AT = 0.7;
const UPGRADE = "Upgrade to Redis 7 or newer.";

const mebibytes = (bytes: string | undefined) => `${(Number(bytes) / 2 ** 20).toFixed(1)} MiB`;
const percent = (share: number) => `${Math.round(share * 100)}%`;

function version({ redis_version: number = "0", valkey_version: valkey }: ServerInfo): Finding {
  const name = valkey ? `Valkey ${valkey}` : `Redis ${number}`;
  const isBefore = (other: string) => number.localeCompare(other, "en", { numeric: true }) < 0;
  if (isBefore("6.2")) return serious("version", `${name} is too old.`, UPGRADE);
  return isBefore("7") ? warning("version", `${name} is not tested.`, UPGRADE) : ok("version", `${name}.`);
}

function eviction({ maxmemory_policy: policy, evicted_keys: evicted }: ServerInfo): Finding {
  if (policy === "noeviction") return ok("eviction", "The policy is noeviction.");
  return serious(
    "eviction",
    `The policy is ${policy}, so Redis may drop runs and locks. Keys evicted so far: ${evicted}.`,
    "Set maxmemory-policy to noeviction, in Redis's config file too.",
  );
}

function persistence(info: ServerInfo): Finding {
  if ([info.aof_last_write_status, info.rdb_last_bgsave_status].includes("err")) {
    const fix = "Read Redis's log. Free its disk, or let it write to its directory.";
    return serious("persistence", "Redis's last write to disk failed, so it may refuse writes.", fix);
  }
  if (info.aof_enabled === "1") return ok("persistence", "The append-only file is on.");
  return warning(
    "persistence",
    "The append-only file is off, so a restart loses runs and can repeat their tools.",
    "Set appendonly to yes with CONFIG SET, then in Redis's config file.",
  );
}

function memory(info: ServerInfo): Finding {
  if (!Number(info.maxmemory))
    return ok("memory", `${mebibytes(info.used_memory)} in use, with no maxmemory.`);
  const share = memoryShare(info);
  const used = `${percent(share)} of ${mebibytes(info.maxmemory)} is in use.`;
  const fix =
    'Raise maxmemory, or keep runs for less time with "runlease spaces set SPACE --retention-ms MS".';
  if (share > FULL_AT) return serious("memory", `${used} New runs are refused.`, fix);
  if (share < NEARLY_FULL_AT) return ok("memory", used);
  return warning("memory", `${used} Above ${percent(FULL_AT)}, new runs are refused.`, fix);
}

const role = ({ role }: ServerInfo) =>
  role === "slave"
    ? [serious("redis", "It is a replica, which takes no writes.", "Point REDIS_URL at the primary.")]
    : [];

export const redisFindings = (info: ServerInfo): Finding[] => [
  ...role(info),
  ...[version, eviction, persistence, memory].map((check) => check(info)),
];
