import type { Finding } from "@runlease/contract";
import { counted, messageOf, ok, serious, warning } from "@runlease/contract";
import type { Archived } from "@runlease/core/features";
import { readBacklog } from "@runlease/core/features";

const SLOW_MS = 60_000;
const STUCK_MS = 900_000;
const WAITS = "Until then, finished runs stay in Redis past their retention.";

export async function archiveFindings(store: Archived): Promise<Finding[]> {
  const backlog = await readBacklog(store);
  const { db } = store.archive ?? {};
  const failure = await db?.ping().catch(messageOf);
  if (failure)
    return [serious("archive", failure, `Start PostgreSQL, or correct RUNLEASE_ARCHIVE_URL. ${WAITS}`)];
  if (!backlog) {
    const fix = "Start the workers and producers with RUNLEASE_ARCHIVE_URL.";
    return db ? [warning("archive", "No worker or producer copies runs to it.", fix)] : [];
  }
  const { trees, lagMs } = backlog;
  const findings: Finding[] = [];
  if (!db) {
    const fix = 'Set RUNLEASE_ARCHIVE_URL for every process, or to "off" to do without.';
    findings.push(warning("archive", "The deployment has one, and this process was not given it.", fix));
  }
  const waiting = `${counted(trees, "finished run")} to copy, and the first has waited ${Math.round(lagMs / 1000)} s.`;
  const fix = `Look for the activity "archive" in the workers' and producers' logs. ${WAITS}`;
  if (lagMs >= SLOW_MS)
    findings.push((lagMs >= STUCK_MS ? serious : warning)("archive", `It has ${waiting}`, fix));
  return findings.length > 0 ? findings : [ok("archive", `It answers, and has ${waiting}`)];
}
