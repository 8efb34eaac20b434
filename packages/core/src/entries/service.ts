export { DELIVERIES_PER_HOST, MAX_DELIVERY_ATTEMPTS } from "../features/callbacks/deliveries.js";
export { defaultLogger } from "../service/default-logger.js";
export { fleetMetrics, METRICS_CONTENT_TYPE } from "../service/fleet-metrics.js";
export { startMaintenance } from "../service/maintenance.js";
export { ProcessRegistry } from "../service/process-registry.js";
