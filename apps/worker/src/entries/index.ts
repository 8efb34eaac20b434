export { FleetGate } from "../gate/fleet-gate.js";
export type { Worker, WorkerOptions } from "../options.js";
export { traceClaim } from "../tracing.js";
export { createWorker } from "../worker.js";
