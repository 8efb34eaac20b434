export * from "@runlease/simulator";
export type { TestFleet, TestFleetOptions } from "./test-fleet.js";
export { startTestFleet } from "./test-fleet.js";
