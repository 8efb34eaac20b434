import type { DecisionKind, DescendantCall, IntentEntry, ResultEntry } from "@runlease/contract";
import type { CallState } from "../journal/agent-state.js";
import type { Activation } from "./activation.js";
import type { Child } from "./ports.js";
import type { AgentTool, Share } from "./tools.js";

/** What is to be done about one unanswered call. */
export type ToolPlan = { call: CallState } & (
  | { type: "answer"; result: ResultEntry }
  | { type: "run"; tool: AgentTool; idempotencyKey: string /** If the tool is deferred. */; token?: string }
  | { type: "spawn"; child: Child }
  | { type: "ask"; kind: DecisionKind; doubts?: DescendantCall[] }
  | { type: "crowded"; share: Share }
  /** `intent` is given when the wait begins with this step. */
  | { type: "await"; kind: "result" | "timer"; untilMs?: number; intent?: IntentEntry }
  | { type: "await-child" | "lacking" }
);

export const notice = (callId: string, content: string, unresolved?: boolean): ResultEntry => ({
  type: "result",
  callId,
  content,
  isError: true,
  notice: true,
  unresolved,
});

export const refuse = (call: CallState, why: string, unresolved?: boolean): ToolPlan => ({
  type: "answer",
  call,
  result: notice(call.callId, why.toWellFormed(), unresolved),
});

/** The idempotency key of a call that repeats none. */
export const newKey = ({ run, state }: Activation, call: CallState) =>
  `${run.runRef}-${state.turns}-${state.calls.indexOf(call)}`;

export type PlanOf<Type> = Extract<ToolPlan, { type: Type }>;
