import { type Client, type ClientOptions, createClient as connect } from "@runlease/core/client/client.js";
import { withStoreSettings } from "./settings.js";

/** A client straight on Redis. What the options leave out comes from the environment. */
export const createClient = (options: ClientOptions = {}): Client => connect(withStoreSettings(options));

export type { OnCrash, ToolCaller, ToolContext } from "@runlease/core/agent/tools.js";
export type { CallbackEvent } from "@runlease/core/callbacks/event.js";
export type {
  Client,
  ClientOptions,
  ResultOf,
  Run,
  RunRef,
  TypedRequest,
} from "@runlease/core/client/client.js";
export type { Approval, Decision, Steering } from "@runlease/core/client/deciding.js";
export type { JournalQuery } from "@runlease/core/client/journal.js";
export type { Overview, OverviewQuery } from "@runlease/core/client/overview.js";
export type { ListQuery, PageQuery, RunPage } from "@runlease/core/client/queries.js";
export type { StreamEvent } from "@runlease/core/client/run-stream.js";
export type { Session, SessionImport } from "@runlease/core/client/sessions.js";
export type { BulkResult, RetryOptions } from "@runlease/core/client/submitting.js";
export type { TaskPage, TaskQuery, TriggerOptions } from "@runlease/core/client/tasks.js";
export type { JournalLine } from "@runlease/core/client/transcripts.js";
export type { RunEvent, RunEventLine } from "@runlease/core/journal/event-lines.js";
export { decodeRunEventLine, encodeRunEventLine } from "@runlease/core/journal/event-lines.js";
export type { Message } from "@runlease/core/journal/messages.js";
export type { Transcript } from "@runlease/core/journal/transcript.js";
export type { Label } from "@runlease/core/policy/confidentiality.js";
export type { Attachment } from "@runlease/core/run/attachments.js";
export { type ErrorCode, RunleaseError } from "@runlease/core/run/errors.js";
export type { Json, JsonObject } from "@runlease/core/run/json.js";
export type { Limits } from "@runlease/core/run/limits.js";
export type {
  PendingCall,
  RunErrorCode,
  RunOutcome,
  RunRecord,
  RunState,
  Usage,
  WaitingFor,
} from "@runlease/core/run/record.js";
export { isTerminal } from "@runlease/core/run/record.js";
export type { Priority, RunRequest } from "@runlease/core/run/request.js";
export type { RunView } from "@runlease/core/run/view.js";
export type { ApiKey, KeySettings, NewApiKey, Scope } from "@runlease/core/store/api-keys.js";
export type { GateState } from "@runlease/core/store/gates.js";
export type { Group } from "@runlease/core/store/groups.js";
export type { Space, SpaceSettings } from "@runlease/core/store/spaces.js";
export type { WorkerInfo } from "@runlease/core/store/workers.js";
export type { Task, TaskDefinition } from "@runlease/core/tasks/definition.js";
export type { Producer, ProducerOptions } from "@runlease/producer/producer.js";
export type { McpServerConfig, Tool, WorkerConfig } from "@runlease/worker/config/config.js";
export { defineConfig, defineTool } from "@runlease/worker/config/config.js";
export { type ToolBlock, toolContent } from "@runlease/worker/tools/content.js";
export type { Worker, WorkerOptions } from "@runlease/worker/worker.js";
export { createProducer, createWorker } from "./apps.js";
