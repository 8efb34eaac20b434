import type { Finding, GateState, WaitingKind, WorkerInfo } from "@runlease/contract";
import { CURRENT_FORM, counted, ok, serious, warning } from "@runlease/contract";
import type { PoolLoad, Total } from "@runlease/core/features";

const LONG_WAIT_MS = 5 * 60_000;

const QUEUED = '"runlease list --state queued" lists the runs';

/** The waits that need somebody. The others end by themselves. */
const WAITS: Partial<Record<WaitingKind, [level: typeof warning, what: string, fix: string]>> = {
  worker: [
    serious,
    "tools that no live worker has",
    `Start a worker that has them. ${QUEUED}, and "runlease get RUN" names the tools. If a version is gone for good: "runlease retry RUN --tool-versions current", or for a sub-agent the same on its root, after cancelling that.`,
  ],
  "tool-outcome": [
    warning,
    "a decision on an interrupted tool call",
    '"runlease approvals" lists the calls. Find out whether each had its effect, then resolve, approve or deny it.',
  ],
  approval: [warning, "approval", '"runlease approvals" lists the calls. Approve or deny them.'],
  budget: [
    warning,
    "room in a budget",
    'Wait for the next UTC day, or raise it with "runlease spaces set SPACE --max-cost-usd-per-day USD".',
  ],
  space: [
    warning,
    "a space that is paused or at its maxConcurrent",
    `${QUEUED}. If the limit is not meant, change it with "runlease spaces set".`,
  ],
  provider: [
    warning,
    "the provider",
    'If a model is throttled or overloaded, they go on by themselves. Otherwise check the key and its credit: "runlease workers" gives the reason.',
  ],
  capacity: [
    warning,
    "a busy MCP server, a slow check, or the fetching of large runs",
    "They go on in turn. If it lasts, look at the server, raise its maxConcurrent, or simplify the schema's patterns.",
  ],
  retry: [warning, "another attempt after a failure", "The workers' logs and the inspector give the cause."],
};

function poolFindings(pool: string, workers: WorkerInfo[]): Finding[] {
  const older = workers.filter(({ form = 1 }) => form < CURRENT_FORM).length;
  const ready = workers.filter(({ status }) => status === "ready");
  const slots = ready.reduce((sum, { concurrency }) => sum + concurrency, 0);
  const tools = [...new Set(ready.flatMap((worker) => worker.tools))].sort();
  const uneven = tools.filter((tool) => !ready.every((worker) => worker.tools.includes(tool)));
  const reasons = workers.filter(({ status }) => status === "unready").map(({ reason }) => reason);
  const toolList = tools.length > 0 ? `Tools: ${tools.join(", ")}.` : "No tools.";
  return [
    ready.length > 0 &&
      ok(
        "workers",
        `Pool ${pool} has ${counted(ready.length, "ready worker")} and ${counted(slots, "slot")}. ${toolList}`,
      ),
    reasons.length > 0 &&
      (ready.length > 0 ? warning : serious)(
        "workers",
        `Pool ${pool} has ${counted(reasons.length, "unready worker")}: ${[...new Set(reasons)].join(" ")}`,
        "Mend the key, its credit or its spend cap. A worker resumes by itself, and needs a restart only for a new key.",
      ),
    uneven.length > 0 &&
      warning(
        "workers",
        `Only some workers of pool ${pool} have ${uneven.join(", ")}.`,
        "Unless a deploy is under way, give a pool's workers the same config.",
      ),
    older > 0 &&
      (older === workers.length ? serious : warning)(
        "workers",
        `Pool ${pool} has ${counted(older, "worker")} of an older release, which cannot take the runs that this release submits.`,
        "Upgrade them. Such runs wait, unharmed, for an upgraded worker.",
      ),
  ].filter((finding) => finding !== false);
}

export function workerFindings(workers: WorkerInfo[]): Finding[] {
  const pools = [...new Set(workers.map(({ pool }) => pool))].sort();
  const inPool = (name: string) => workers.filter(({ pool }) => pool === name);
  const findings = pools.flatMap((pool) => poolFindings(pool, inPool(pool)));
  if (findings.length > 0) return findings;
  const fix = 'Unless the fleet scales to zero, start one with "runlease worker".';
  return [warning("workers", "No worker is taking runs.", fix)];
}

function loadFindings(
  { pool, running, runnable, oldestRunnableMs }: PoolLoad,
  workers: WorkerInfo[],
): Finding[] {
  const own = workers.filter((worker) => worker.pool === pool);
  // A draining worker still answers for the runs that it holds.
  const stranded = own.length === 0 ? running + runnable : runnable;
  if (stranded > 0 && !own.some(({ status }) => status === "ready")) {
    const message = `Pool ${pool} has ${counted(stranded, "run")} and no ready worker.`;
    return [serious("runs", message, `Start one with "runlease worker --pool ${pool}".`)];
  }
  if (oldestRunnableMs < LONG_WAIT_MS) return [];
  const message = `Pool ${pool} has ${counted(runnable, "run")} queued, the oldest for ${Math.floor(oldestRunnableMs / 60_000)} minutes.`;
  return [
    warning(
      "runs",
      message,
      "Unless the provider's quota is what holds them, add workers or raise --concurrency.",
    ),
  ];
}

export function runFindings(
  { totals, pools }: { totals: Total[]; pools: PoolLoad[] },
  workers: WorkerInfo[],
) {
  const waits = Object.entries(WAITS).flatMap(([kind, [level, what, fix]]) => {
    const count = totals
      .filter(({ name, labels }) => name === "runs" && labels.waiting_for === kind)
      .reduce((sum, { value }) => sum + value, 0);
    return count > 0 ? [level("runs", `${counted(count, "run")} waiting for ${what}.`, fix)] : [];
  });
  const findings = [...pools.flatMap((load) => loadFindings(load, workers)), ...waits];
  return findings.length > 0 ? findings : [ok("runs", "No run is stuck.")];
}

export const providerFindings = (gates: GateState[]): Finding[] =>
  gates
    .filter(({ cause, waiting, pausedUntil }) => cause && (waiting > 0 || pausedUntil))
    .map(({ model, cause, waiting }) =>
      warning(
        "provider",
        `${model} is ${cause}, with ${counted(waiting, "call")} waiting in a slot.`,
        "The fleet resumes by itself, and more workers will not help. If it lasts, raise the quota or use another model.",
      ),
    );
