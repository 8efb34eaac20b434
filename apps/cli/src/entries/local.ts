export { findLocalModel, startLocalModel } from "../local/local-model.js";
export { startLocalRedis } from "../local/local-redis.js";
export { DEFAULTS } from "../processes/flags.js";
