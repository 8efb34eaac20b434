import { z } from "zod";
import type { RunEventLine } from "../journal/event-lines.js";
import type { Transcript } from "../journal/transcript.js";
import { parseInput, poolSchema } from "../run/input.js";
import type { Json } from "../run/json.js";
import type { RunRecord } from "../run/record.js";
import type { RunRequest } from "../run/request.js";
import { type RunView, viewOf } from "../run/view.js";
import { cancelRun, eraseRun } from "../store/control-runs.js";
import { type GateState, readGates } from "../store/gates.js";
import { readRun, WHOLE_RUN } from "../store/read-runs.js";
import { Store, type StoreOptions } from "../store/store.js";
import { readTotals } from "../store/totals.js";
import { listWorkers, type WorkerInfo } from "../store/workers.js";
import { type Approval, type Decision, decide, listApprovals, type Steering, steer } from "./deciding.js";
import { waitForRun } from "./following.js";
import { GroupsClient } from "./groups.js";
import { type JournalQuery, readJournal } from "./journal.js";
import { KeysClient } from "./keys.js";
import { type Overview, type OverviewQuery, readOverview } from "./overview.js";
import { type ListQuery, list, type PageQuery, type RunPage } from "./queries.js";
import { runEvents } from "./run-events.js";
import { runStream, type StreamEvent } from "./run-stream.js";
import { SessionsClient } from "./sessions.js";
import { SpacesClient } from "./spaces.js";
import { type BulkResult, type RetryOptions, retry, submit, submitBulk } from "./submitting.js";
import { TasksClient } from "./tasks.js";
import { transcriptOf } from "./transcripts.js";

/** A run's id. One that `submit` gave remembers the type of its result. */
export type RunRef<Result = Json> = string & { readonly "~result"?: Result };

export type Run<Result = Json> = Omit<RunRecord<Result>, "runRef"> & { runRef: RunRef<Result> };

/** The result is validated, not parsed, so it has the type that a zod schema takes in. */
export type ResultOf<Schema> = Schema extends { "~standard": { types?: { input: infer Input } | undefined } }
  ? Input
  : [Schema] extends [undefined]
    ? string
    : Json;

export type TypedRequest<Schema> = Omit<RunRequest, "resultSchema"> & { resultSchema?: Schema };

export type ClientOptions = Omit<StoreOptions, "webhookSecret">;

export const scaleSchema = z.strictObject({ pool: poolSchema.default("default") });

/** A method for each route of the producer, straight on Redis. Failures are RunleaseErrors. */
export class Client {
  readonly groups: GroupsClient;
  readonly keys: KeysClient;
  readonly sessions: SessionsClient;
  readonly spaces: SpacesClient;
  readonly tasks: TasksClient;
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
    this.groups = new GroupsClient(store);
    this.keys = new KeysClient(store);
    this.sessions = new SessionsClient(store);
    this.spaces = new SpacesClient(store);
    this.tasks = new TasksClient(store);
  }

  /** Stores a run, or returns the retained run of an equal request. */
  async submit<Schema = undefined>(request: TypedRequest<Schema>): Promise<Run<ResultOf<Schema>>> {
    return (await submit(this.#store, request)).run as Run<ResultOf<Schema>>;
  }

  /** Up to 1,000 requests, with an answer for each. Their priority is `low` unless they say otherwise. */
  async submitBulk(requests: RunRequest[]): Promise<{ results: BulkResult[] }> {
    return { results: await submitBulk(this.#store, requests) };
  }

  /** The record now, or with `waitMs` as soon as it is terminal or that time is up. */
  async get<Result = Json>(runRef: RunRef<Result>, options: { waitMs?: number; signal?: AbortSignal } = {}) {
    const { waitMs: timeoutMs, signal } = options;
    const record = timeoutMs
      ? await waitForRun(this.#store, runRef, { timeoutMs, signal })
      : (await readRun(this.#store, runRef)).record;
    return record as Run<Result>;
  }

  /** The terminal record, however the run ended. It outlasts a Redis outage; a signal ends the wait. */
  async wait<Result = Json>(runRef: RunRef<Result>, options: { signal?: AbortSignal } = {}) {
    return (await waitForRun(this.#store, runRef, { signal: options.signal })) as Run<Result>;
  }

  list(query?: ListQuery): Promise<RunPage> {
    return list(this.#store, query);
  }

  async view(runRef: string, options: { nowMs?: number } = {}): Promise<RunView> {
    return viewOf(await this.get(runRef), options.nowMs ?? Date.now());
  }

  cancel(runRef: string): Promise<RunRecord> {
    return cancelRun(this.#store, runRef);
  }

  /** A new run that goes on from the old one's journal. Asking twice gives the same successor. */
  async retry<Result = Json>(runRef: RunRef<Result>, options?: RetryOptions) {
    return (await retry(this.#store, runRef, options)).run as Run<Result>;
  }

  /** Erases a terminal run with its descendants. */
  delete(runRef: string): Promise<void> {
    return eraseRun(this.#store, runRef);
  }

  async messages(runRef: string): Promise<Transcript> {
    return transcriptOf(await readRun(this.#store, runRef, WHOLE_RUN));
  }

  journal(runRef: string, query?: JournalQuery) {
    return readJournal(this.#store, runRef, query);
  }

  /** Adds user messages that a live run reads at its next turn. */
  steer(runRef: string, steering: Steering): Promise<RunRecord> {
    return steer(this.#store, runRef, steering);
  }

  events(runRef: string, options?: { follow?: boolean; signal?: AbortSignal }): AsyncGenerator<RunEventLine> {
    return runEvents(this.#store, runRef, options);
  }

  stream(
    runRef: string,
    options?: { lastEventId?: string; signal?: AbortSignal },
  ): AsyncGenerator<StreamEvent> {
    return runStream(this.#store, runRef, options);
  }

  approvals(query?: PageQuery): Promise<{ approvals: Approval[]; nextCursor?: string }> {
    return listApprovals(this.#store, query);
  }

  decide(runRef: string, callId: string, decision: Decision): Promise<RunRecord> {
    return decide(this.#store, runRef, callId, decision);
  }

  overview(query?: OverviewQuery): Promise<Overview> {
    return readOverview(this.#store, query);
  }

  async workers(): Promise<{ workers: WorkerInfo[] }> {
    return { workers: await listWorkers(this.#store) };
  }

  /** Each model's gate: whether it is paused, how many calls wait at it, and the limits that it has learnt. */
  async gates(): Promise<{ gates: GateState[] }> {
    return { gates: await readGates(this.#store) };
  }

  /** Running plus runnable runs of a pool, for an autoscaler. Parked runs are left out. */
  async scale(options: { pool?: string } = {}): Promise<{ demand: number }> {
    const { pools } = await readTotals(this.#store, parseInput(scaleSchema, options).pool);
    return { demand: pools.reduce((sum, { running, runnable }) => sum + running + runnable, 0) };
  }

  close(): Promise<void> {
    return this.#store.close();
  }
}

export const createClient = (options: ClientOptions = {}) => new Client(new Store(options));
