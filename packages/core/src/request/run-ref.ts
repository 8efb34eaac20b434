import { randomUUID } from "node:crypto";

/** `run_`, the shard in two hex digits, and 80 random bits. */
export function newRunRef(shard: number): string {
  const random = randomUUID();
  return `run_${shard.toString(16).padStart(2, "0")}${random.slice(0, 8)}${random.slice(-12)}`;
}

/** The shard that an id names, or undefined if it is not a run's id. */
export function shardOfRef(runRef: string): number | undefined {
  return /^run_[0-9a-f]{22}$/.test(runRef) ? Number.parseInt(runRef.slice(4, 6), 16) : undefined;
}
