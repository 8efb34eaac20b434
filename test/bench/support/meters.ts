import { readdirSync, readFileSync } from "node:fs";
import type { TestRedis } from "../../support/redis.js";
import { startRedis } from "../../support/redis.js";

const MS_PER_TICK = 10;

function statOf(pid: string) {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat
      .slice(stat.lastIndexOf(")") + 2)
      .split(" ")
      .map(Number);
    // User and system time, its own and that of its children that have ended.
    return [
      { pid: Number(pid), parent: fields[1], ticks: fields[11] + fields[12] + fields[13] + fields[14] },
    ];
  } catch {
    return [];
  }
}

/** The CPU time so far of each process, with its threads and children. Linux only. */
function cpuMs(pids: (number | undefined)[]) {
  const all = readdirSync("/proc").filter(Number).flatMap(statOf);
  return pids.map((root) => {
    const family = all.filter(({ pid, parent }) => pid === root || parent === root);
    return MS_PER_TICK * family.reduce((sum, { ticks }) => sum + ticks, 0);
  });
}

/** Starts a stopwatch, which gives the milliseconds of CPU that each named process has used since. */
export function meterCpu<Name extends string>(pids: Record<Name, number | undefined>) {
  const before = cpuMs(Object.values(pids));
  return () => {
    const after = cpuMs(Object.values(pids));
    const used = Object.keys(pids).map((name, at) => [name, after[at] - before[at]]);
    return Object.fromEntries(used) as Record<Name, number>;
  };
}

/** The most resident memory that the process has had, or undefined once it has ended. */
export function peakRssMb(pid: number) {
  try {
    const kib = readFileSync(`/proc/${pid}/status`, "utf8").match(/^VmHWM:\s+(\d+)/m)?.[1];
    return kib ? (Number(kib) * 1024) / 1e6 : undefined;
  } catch {
    return undefined;
  }
}

export async function redisInfo(redis: TestRedis, field: string) {
  return Number((await redis.client.info()).match(new RegExp(`^${field}:(.*)`, "m"))![1]);
}

export const startDurableRedis = (appendfsync = "everysec") =>
  startRedis({ args: ["--appendonly", "yes", "--appendfsync", appendfsync] });

/** What Redis holds, without its buffers. */
export async function usedBytes(redis: TestRedis) {
  const [used, ...buffers] = await Promise.all(
    ["used_memory", "mem_clients_normal", "mem_aof_buffer"].map((field) => redisInfo(redis, field)),
  );
  return used - buffers[0] - buffers[1];
}
