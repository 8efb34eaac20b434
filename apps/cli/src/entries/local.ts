export { findLocalModel, startLocalModel } from "../local/local-model.js";
export { DEFAULTS } from "../processes/flags.js";
