import type { Json, JsonObject } from "@runlease/contract";
import type { BilledTokens } from "./bill.js";
import type { SimulatedRequest } from "./request.js";

export interface ScriptedCall {
  name: string;
  input?: object;
  /** Sent as the call's JSON in place of `input`, valid or not. */
  rawInput?: string;
  /** A unique one is made if this is left out. */
  id?: string;
}

/** The server signs thinking and gives tool calls their ids. */
export type ScriptedBlock =
  | { type: "text"; text: string; citations?: JsonObject[] }
  | { type: "thinking"; thinking: string }
  | { type: "redacted_thinking" }
  | ({ type: "tool_use"; cut?: boolean } & ScriptedCall)
  /** Without a result after it, the next reply begins with one. */
  | ({ type: "server_tool_use" } & ScriptedCall)
  /** Answers the oldest open call of a server tool. */
  | { type: "server_tool_result"; content?: Json };

export interface ReplyOptions {
  /** The opening thinking block: `true` for a signature and no text, a string for its text, `false` for none. */
  thinking?: boolean | string | { redacted: true };
  /** By default `tool_use` if the reply calls a tool, `pause_turn` if it ends with a server tool's call, else `end_turn`. */
  stopReason?: string;
  /** Replaces the counted tokens. Naming one of the prompt's three counts sets the other two to 0. */
  usage?: Partial<BilledTokens>;
  /** How many deltas each block is split into, if it is long enough. */
  deltas?: number;
  /** The pause before each delta. */
  deltaMs?: number;
  /** The stream stops half-way through its last block until this resolves. */
  hold?: PromiseLike<unknown>;
  /** The model that the reply names, if not the one asked for. */
  model?: string;
  /** Reported as `usage.inference_geo`. */
  inferenceGeo?: string;
  /** How a stream ends in place of `message_stop`, as some gateways' do. */
  ending?: "[DONE]" | "nothing";
  headers?: Record<string, string>;
}

/** What happens half-way through the last block, instead of the rest. */
export type Interruption =
  | { kind: "stall" | "end" | "destroy" }
  | { kind: "pings"; everyMs: number }
  | { kind: "error"; type: string; message: string };

export interface ReplyStep extends ReplyOptions {
  kind: "reply";
  /** Absent for the unscripted reply. */
  content?: ScriptedBlock[];
  refusal?: { category?: string; explanation?: string };
  interruption?: Interruption;
}

export interface HttpFaultOptions {
  /** By default the service's type for the status. */
  type?: string;
  message?: string;
  errorCode?: string;
  retryAfterSeconds?: number;
  headers?: Record<string, string>;
}

/** A string is a text reply. */
export type Step =
  | string
  | ReplyStep
  | ({ kind: "http"; status: number } & HttpFaultOptions)
  | { kind: "html" | "no-response" | "hang-up" };

export type ScriptFunction = (request: SimulatedRequest) => Step | undefined | PromiseLike<Step | undefined>;
type ScriptEntry = Step | ScriptFunction | undefined;

/** A list is indexed by turn, and has nothing for a summary. Wherever a script gives `undefined`, the unscripted reply is sent. */
export type Script = ScriptEntry | readonly ScriptEntry[];

const isList = (script: Script): script is readonly ScriptEntry[] => Array.isArray(script);

export function stepOf(script: Script, request: SimulatedRequest): ReturnType<ScriptFunction> {
  const entry = isList(script) ? (request.isSummary ? undefined : script[request.turn - 1]) : script;
  return typeof entry === "function" ? entry(request) : entry;
}

/** Uses each entry for one call, then keeps to the last: `inOrder(fault.http(500), "done")` fails once. */
export function inOrder(...entries: Script[]): ScriptFunction {
  let calls = 0;
  return (request) => stepOf(entries[Math.min(calls++, entries.length - 1)], request);
}

const blocks = (content: ScriptedBlock[], options?: ReplyOptions): ReplyStep => ({
  ...options,
  kind: "reply",
  content,
});
const text = (value: string, options?: ReplyOptions) => blocks([{ type: "text", text: value }], options);
const toolCalls = (calls: ScriptedCall[], options?: ReplyOptions) =>
  blocks(
    calls.map((call) => ({ ...call, type: "tool_use" })),
    options,
  );
const unscripted = (options?: ReplyOptions): ReplyStep => ({ ...options, kind: "reply" });

export const reply = {
  text,
  json: (value: unknown, options?: ReplyOptions) => text(JSON.stringify(value), options),
  toolCall: (name: string, input: object = {}, options?: ReplyOptions) =>
    toolCalls([{ name, input }], options),
  /** Several calls in one turn. */
  toolCalls,
  blocks,
  /** What the server would say by itself, with these options. */
  unscripted,
  /** Refuses before any output, or after `content`. */
  refusal: (
    details: { category?: string; explanation?: string; content?: ScriptedBlock[] } = {},
    options?: ReplyOptions,
  ): ReplyStep => ({
    ...blocks(details.content ?? [], { thinking: false, stopReason: "refusal", ...options }),
    refusal: details,
  }),
};

const interrupt = (interruption: Interruption, during = unscripted()): ReplyStep => ({
  ...during,
  interruption,
});

/** Those that take `during` break that reply half-way, or the unscripted one. */
export const fault = {
  http: (status: number, options?: HttpFaultOptions): Step => ({ ...options, kind: "http", status }),
  /** HTTP 200 with a web page, as from a captive portal. */
  html: (): Step => ({ kind: "html" }),
  /** Never sends the headers. */
  noResponse: (): Step => ({ kind: "no-response" }),
  /** Destroys the socket before the headers. */
  hangUp: (): Step => ({ kind: "hang-up" }),
  stall: (during?: ReplyStep) => interrupt({ kind: "stall" }, during),
  endlessPings: (everyMs = 50, during?: ReplyStep) => interrupt({ kind: "pings", everyMs }, during),
  /** Ends the response cleanly, without `message_stop`. */
  earlyEnd: (during?: ReplyStep) => interrupt({ kind: "end" }, during),
  destroySocket: (during?: ReplyStep) => interrupt({ kind: "destroy" }, during),
  /** An `error` event inside HTTP 200. */
  streamError: (type = "api_error", during?: ReplyStep) =>
    interrupt({ kind: "error", type, message: `Simulated ${type}` }, during),
  /** A complete stream whose tool call has only the first half of its JSON. */
  cutToolJson: (name: string, input: object, options?: ReplyOptions) =>
    blocks([{ type: "tool_use", name, input, cut: true }], options),
};
