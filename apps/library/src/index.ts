import type { Client } from "@runlease/contract";
import type { ClientOptions } from "@runlease/core/features";
import { Deployment, RedisClient } from "@runlease/core/features";
import { processWarnings, warnHost } from "./process-warnings.js";
import { withStoreSettings } from "./settings.js";

/** A client straight on Redis. What the options leave out comes from the environment. */
export const createClient = (options: ClientOptions = {}): Client =>
  new RedisClient(new Deployment(withStoreSettings(options), { log: processWarnings, onWarning: warnHost }));

export { decodeRunEventLine, encodeRunEventLine, isTerminal, RunleaseError } from "@runlease/contract";
export type * from "@runlease/contract/public-types";
export type { OnCrash, ToolCaller, ToolContext } from "@runlease/core/agent";
export type { ClientOptions } from "@runlease/core/features";
export type { Producer, ProducerOptions } from "@runlease/producer";
export type { Worker, WorkerOptions } from "@runlease/worker";
export type { Agent, McpServerConfig, Tool, ToolBlock, WorkerConfig } from "@runlease/worker/config";
export { defineAgent, defineConfig, defineTool, toolContent } from "@runlease/worker/config";
export { createProducer, createWorker } from "./apps.js";
