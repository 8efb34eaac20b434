import type {
  AgentRef,
  AnyRequest,
  AnyResult,
  Client,
  Finding,
  ForkOptions,
  Json,
  KeySettings,
  RetryOptions,
  Run,
  RunRef,
} from "@runlease/contract";
import type { CallOptions } from "./sender.js";

type Abortable<Methods> = {
  [Name in keyof Methods]: Methods[Name] extends (...args: infer Args) => infer Result
    ? (...args: [...Args, call?: CallOptions]) => Result
    : Abortable<Methods[Name]>;
};

type HasOwnSignal = "get" | "wait" | "events" | "stream" | "close";

/** The `Client`, with a last argument for a signal on each method whose options have none. */
export interface HttpClient
  extends Pick<Client, HasOwnSignal>,
    Abortable<Omit<Client, HasOwnSignal | "submit" | "retry" | "fork" | "chat">> {
  readonly chat: Pick<Client["chat"], "send" | "stream"> & Abortable<Omit<Client["chat"], "send" | "stream">>;
  submit<Schema = undefined, Agent extends AgentRef = never>(
    request: AnyRequest<Schema, Agent>,
    call?: CallOptions,
  ): Promise<Run<AnyResult<Schema, Agent>>>;
  retry<Result = Json>(
    runRef: RunRef<Result>,
    options?: RetryOptions,
    call?: CallOptions,
  ): Promise<Run<Result>>;
  fork<Result = Json>(runRef: RunRef<Result>, options: ForkOptions, call?: CallOptions): Promise<Run<Result>>;
  /** What this client's key may do. */
  caller(call?: CallOptions): Promise<KeySettings>;
  /** What `runlease doctor` shows. */
  diagnosis(call?: CallOptions): Promise<{ findings: Finding[] }>;
}
