import type { Client } from "@runlease/contract";
import type { ClientOptions } from "@runlease/core/features";
import { Deployment, RedisClient } from "@runlease/core/features";
import { processWarnings, warnHost } from "./process-warnings.js";
import { withStoreSettings } from "./settings.js";

/** A client straight on Redis. What the options leave out comes from the environment. */
export const createClient = (options: ClientOptions = {}): Client =>
  new RedisClient(new Deployment(withStoreSettings(options), { log: processWarnings, onWarning: warnHost }));

export type {
  AgentDetails,
  AgentInfo,
  AgentRequest,
  AgentTaskDefinition,
  ApiKey,
  Approval,
  Attachment,
  BulkResult,
  CallbackEvent,
  Citation,
  Client,
  CompactionOptions,
  Completed,
  Completion,
  Decision,
  ErrorCode,
  GateState,
  Group,
  GroupSettings,
  JournalLine,
  JournalQuery,
  Json,
  JsonObject,
  KeySettings,
  Label,
  Lane,
  Limits,
  ListQuery,
  Message,
  NewApiKey,
  Overview,
  OverviewQuery,
  PageQuery,
  PendingCall,
  Priority,
  ResultOf,
  RetryOptions,
  Run,
  RunErrorCode,
  RunEvent,
  RunEventLine,
  RunOptions,
  RunOutcome,
  RunPage,
  RunRecord,
  RunRef,
  RunRequest,
  RunState,
  RunView,
  Scope,
  ServerTool,
  Session,
  SessionImport,
  Space,
  SpaceSettings,
  Steering,
  StreamEvent,
  Task,
  TaskDefinition,
  TaskPage,
  TaskQuery,
  Transcript,
  TriggerOptions,
  TypedRequest,
  Usage,
  UsageQuery,
  UsageRow,
  WaitingFor,
  WorkerInfo,
} from "@runlease/contract";
export { decodeRunEventLine, encodeRunEventLine, isTerminal, RunleaseError } from "@runlease/contract";
export type { OnCrash, ToolCaller, ToolContext } from "@runlease/core/agent";
export type { ClientOptions } from "@runlease/core/features";
export type { Producer, ProducerOptions } from "@runlease/producer";
export type { Worker, WorkerOptions } from "@runlease/worker";
export type { Agent, McpServerConfig, Tool, ToolBlock, WorkerConfig } from "@runlease/worker/config";
export { defineAgent, defineConfig, defineTool, toolContent } from "@runlease/worker/config";
export { createProducer, createWorker } from "./apps.js";
