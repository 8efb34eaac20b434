export type { BatchOptions, SimulatedBatch } from "../batches.js";
export type { Bill, BilledTokens, BillLine } from "../bill.js";
export type { RequestBody } from "../body.js";
export type { SimulatedQuota } from "../quota.js";
export type { SimulatedRequest, SimulatedToolResult } from "../request.js";
export type {
  HttpFaultOptions,
  ReplyOptions,
  Script,
  ScriptedBlock,
  ScriptedCall,
  ScriptFunction,
  Step,
} from "../script.js";
export { fault, inOrder, reply } from "../script.js";
export type { SimulatedApi, SimulatedApiOptions } from "../server.js";
export { startSimulatedApi } from "../server.js";
export type { SimulatedPage } from "../server-tools.js";
export { serverTool } from "../server-tools.js";
