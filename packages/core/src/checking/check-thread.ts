// Runs in a thread of its own: see scripts/thread.mjs.
import { parentPort } from "node:worker_threads";
import { findFaults } from "../schema/validate.js";

parentPort?.on("message", ([schema, value, limitMs]: [string, string, number]) => {
  parentPort?.postMessage(findFaults(JSON.parse(schema), JSON.parse(value), limitMs));
});
