export { FleetGate } from "../gate/fleet-gate.js";
export type { WorkerOptions } from "../options.js";
export { traceClaim } from "../tracing.js";
export { createWorker, type Worker } from "../worker.js";
