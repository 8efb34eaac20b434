export { STALL_SWEEP_MS, sweepStalled } from "../engine/dispatch/stall-sweep.js";
export { reconcileShard } from "../engine/due/reconciler.js";
export { claimRun, LeaseWriter, type LockedJob, renewLeases } from "../engine/leases/lease-writer.js";
export { announceWorker, listWorkers, withdrawWorker } from "../engine/leases/workers.js";
export { listRunRefs } from "../engine/runs/list-runs.js";
export { findRun, readField } from "../engine/runs/read-runs.js";
export { parseTraceparent, submitterTrace } from "../engine/runs/traceparent.js";
export { publishDelta, subscribeAsRunner, WATCH_MS } from "../engine/runs/watching.js";
