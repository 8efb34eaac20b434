import type {
  AcceptedRequest,
  Block,
  DecisionKind,
  Entry,
  Json,
  JsonObject,
  Label,
  RunErrorCode,
  RunState,
  Setup,
  TimedEntry,
  TriggerSource,
  WaitingKind,
  WithheldReason,
} from "@runlease/contract";
import type { StopCause } from "../../journal/events.js";
import type { Codec } from "../../redis/codec.js";
import { owned } from "../../redis/keys.js";

/** Usage as a run's or a group's hash keeps it. `cost` is in nano-dollars. */
export interface UsageFields {
  input?: number;
  cacheRead?: number;
  cacheWrite?: number;
  output?: number;
  reasoning?: number;
  cost?: number;
  basis?: "priced" | WithheldReason;
  unmetered?: number;
}

/** What a run is created with. None of it is content. */
export interface CreationFields {
  hash: string;
  space: string;
  piece: string;
  pool: string;
  /** An index into PRIORITIES. */
  priority: number;
  group?: string;
  /** Someone asked for this run outside any group. */
  direct?: 1;
  session?: string;
  deadline?: number;
  maxAttempts?: number;
  parent?: string;
  depth?: number;
  task?: string;
  taskVersion?: number;
  source?: TriggerSource;
  /** The submitter's `traceparent`. */
  trace?: string;
  encrypted?: 1;
  hasFiles?: 1;
}

/** A run's hash, as far as code outside the scripts reads it. Times are epoch milliseconds. */
export interface RunFields extends CreationFields, UsageFields {
  state: RunState;
  since: number;
  submitted: number;
  started?: number;
  cancelAt?: number;
  waiting?: WaitingKind;
  wakeAt?: number;
  /** The error code that the run is to end with, or ended with. */
  stop?: RunErrorCode;
  cause?: StopCause;
  runner?: string;
  epoch?: number;
  attempts?: number;
  allowedAttempts?: number;
  failures?: number;
  losses?: number;
  queuedMs?: number;
  workedMs?: number;
  watchedUntil?: number;
  /** The journal's length. */
  entries?: number;
  turns?: number;
  toolCalls?: number;
  model?: string;
  setup?: string;
  simulated?: 1;
  spawned?: 1;
  retryOf?: string;
  successor?: string;
}

/** The content that a run is created with. */
export interface RequestBody {
  request: AcceptedRequest;
  triggerParameters?: JsonObject;
  /** What a parent had seen when it wrote this child's task. */
  inheritedLabel?: Label;
}

export interface StoredAsk {
  kind: DecisionKind;
  askedAt: number;
  expiresAt?: number;
  /** The journal's length when it was asked, which tells two asks about one call apart. */
  entry: number;
  decision?: string;
}

// Each pair below agrees on the place that its content is bound to.

export const encodeBody = (codec: Codec, id: string, body: RequestBody) =>
  codec.encode(body, `${id}:request`);
export const decodeBody = (codec: Codec, id: string, stored: string) =>
  codec.decode<RequestBody>(stored, `${id}:request`);

export const encodeFiles = (codec: Codec, id: string, files: Block[]) => codec.encode(files, `${id}:files`);
export const decodeFiles = (codec: Codec, id: string, stored: string | null) =>
  stored ? codec.decode<Block[]>(stored, `${id}:files`) : [];

export const encodeSetup = (codec: Codec, digest: string, setup: Setup) =>
  codec.encode(setup, `${digest}:setup`);
export const decodeSetup = (codec: Codec, digest: string | undefined, stored: string | null) =>
  stored ? codec.decode<Setup>(stored, `${digest}:setup`) : undefined;

export const encodeEntry = (codec: Codec, id: string, entry: Entry) => codec.encode(entry, `${id}:journal`);

/** A journal line is the time that Redis gave it, a space, and the entry. */
export function decodeJournal(codec: Codec, id: string, lines: string[]): TimedEntry[] {
  return lines.map((line) => {
    const space = line.indexOf(" ");
    const entry = codec.decode<Entry>(line.slice(space + 1), `${id}:journal`);
    return Object.assign(entry, { atMs: Number(line.slice(0, space)) });
  });
}

/** Where a callback goes, and what it echoes. */
export type CallbackTarget = { url: string; metadata?: Json };

// Bound to no run, since scripts pass a callback on to an equal run and to a successor.
export const encodeCallback = (codec: Codec, digest: string, target: CallbackTarget) =>
  codec.encode(target, `${digest}:callback`);
export const decodeCallback = (codec: Codec, digest: string, stored: string) =>
  codec.decode<CallbackTarget>(stored, `${digest}:callback`);

export const inboxPlace = (id: string) => `${id}:inbox`;

export interface SessionName {
  space: string;
  session: string;
}

export const labelPlace = ({ space, session }: SessionName) => owned("session:label", space, session);

export const encodeSessionLabel = (codec: Codec, name: SessionName, label: Label) =>
  codec.encode(label, labelPlace(name));
