export { Callers } from "../auth/callers.js";
export { guardRoutes, needs } from "../auth/guard.js";
export { isLoopback } from "../auth/loopback.js";
export { perItem } from "../auth/space-rules.js";
export { createProducer, type Producer, type ProducerOptions } from "../producer.js";
